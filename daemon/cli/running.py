"""Commands that run the daemon."""

import tempfile
from pathlib import Path
from typing import Any

import click

from formgrove.daemon.cli import kafka_options, options
from formgrove.daemon.errors import UserError
from formgrove.daemon.settings import Settings


@click.command()
@options.port
def demo(port: int) -> None:
    """Serve a generated sample crawl, from a temporary store.

    Example: formgrove demo --port 8421
    """
    import asyncio

    from formgrove.daemon.cli.tour import give_tour

    with tempfile.TemporaryDirectory(prefix="formgrove-demo-") as folder:
        asyncio.run(give_tour(Settings(data=Path(folder), port=port)))


@click.command()
@options.data(required=True)
@options.port
@options.access
@options.watch
@kafka_options.kafka
@options.fields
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
    if bool(settings.kafka) != bool(settings.topic or settings.changes_topic):
        raise UserError("--kafka and --topic go together; give both, or --changes-topic")
    asyncio.run(_serve(settings))


async def _serve(settings: Settings) -> None:
    from formgrove.daemon.server import serving, stop_signal

    stop = stop_signal()
    async with serving(settings):
        await stop.wait()


COMMANDS = (demo, serve)
