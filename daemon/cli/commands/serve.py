"""`formgrove serve`: run the daemon."""

import gc
import sys
from typing import Any

import click

from formgrove.daemon.cli import kafka_options, options
from formgrove.daemon.errors import UserError
from formgrove.daemon.settings import Settings


@click.command()
@options.data(required=True)
@options.port
@options.access
@options.watch
@kafka_options.kafka
@options.fields
@options.crawl
@options.engine
@options.schedule
@options.retain
def serve(**given: Any) -> None:
    """Run the daemon.

    Example: formgrove serve --data crawl-store --kafka 127.0.0.1:9092 --topic crawl
    """
    import asyncio

    settings = Settings(**given)
    if settings.changes_topic and not settings.kafka:
        raise UserError("--changes-topic needs --kafka, the brokers to send changes to")
    if settings.features_topic and not settings.kafka:
        raise UserError("--features-topic needs --kafka, the brokers to read it from")
    topics = (settings.topic, settings.features_topic, settings.changes_topic)
    if bool(settings.kafka) != any(topics):
        raise UserError(
            "--kafka and --topic go together; give both, or --features-topic or --changes-topic"
        )
    kafka_options.check_topics_differ(settings)
    asyncio.run(_serve(settings))


async def _serve(settings: Settings) -> None:
    from formgrove.daemon.processes.loops import stop_signal
    from formgrove.daemon.server import serving

    # A thread takes Python's lock again after each SQL statement. With the usual wait of 5 ms,
    # the slowest lookups beside a large post take twice as long.
    sys.setswitchinterval(0.001)
    stop = stop_signal()
    async with serving(settings):
        gc.freeze()  # Collections then pass over all that the imports made.
        await stop.wait()
