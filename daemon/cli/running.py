"""Commands that run the daemon, or a worker for it."""

import gc
import sys
import tempfile
from pathlib import Path
from typing import Any

import click

from formgrove.daemon.cli import kafka_options, options
from formgrove.daemon.cli.config import setting
from formgrove.daemon.errors import UserError
from formgrove.daemon.settings import Settings

_SWITCH_SECONDS = 0.0005


@click.command()
@options.port
@options.model
def demo(port: int, model: str) -> None:
    """Serve a generated sample crawl, from a temporary store.

    Example: formgrove demo --port 8421
    """
    import asyncio

    from formgrove.daemon.cli.tour import give_tour

    with tempfile.TemporaryDirectory(prefix="formgrove-demo-") as folder:
        asyncio.run(give_tour(Settings(data=Path(folder), port=port, model=model)))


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
    if settings.features_topic and not settings.kafka:
        raise UserError("--features-topic needs --kafka, the brokers to read it from")
    topics = (settings.topic, settings.features_topic, settings.changes_topic)
    if bool(settings.kafka) != any(topics):
        raise UserError(
            "--kafka and --topic go together; give both, or --features-topic or --changes-topic"
        )
    _check_topics_differ(settings)
    asyncio.run(_serve(settings))


@click.command()
@kafka_options.worker
@options.fields
@setting(
    "--forward-html/--no-forward-html",
    default=False,
    help="Send each page's compressed HTML on to the daemon, and each rejected record.",
)
@options.workers
@options.page_timeout
@options.model
@setting(
    "--health-port",
    type=click.IntRange(0, 65535),
    metavar="PORT",
    help="Answer /healthz, /readyz and /metrics on this port. 0 takes any free one.",
)
@setting(
    "--health-host", default=Settings.host, metavar="ADDRESS", help="The address to answer them on."
)
def worker(
    worker_group: str, forward_html: bool, health_host: str, health_port: int | None, **given: Any
) -> None:
    """Parse and encode a share of the crawl topic, for a daemon that reads the features topic.

    Example: formgrove worker --kafka 127.0.0.1:9092 --topic crawl --features-topic features
    """
    import asyncio

    if missing := [name for name in ("kafka", "topic", "features_topic") if not given[name]]:
        raise UserError(f"a worker needs --{' and --'.join(missing).replace('_', '-')}")
    with tempfile.TemporaryDirectory(prefix="formgrove-worker-") as folder:
        settings = Settings(data=Path(folder), group=worker_group, keep_html=forward_html, **given)
        _check_topics_differ(settings)
        from formgrove.daemon.worker.running import work

        asyncio.run(work(settings, None if health_port is None else (health_host, health_port)))


def _check_topics_differ(settings: Settings) -> None:
    if settings.topic and settings.topic == settings.features_topic:
        raise UserError("--features-topic must differ from --topic, which the crawler writes")


async def _serve(settings: Settings) -> None:
    from formgrove.daemon.server import serving, stop_signal

    stop = stop_signal()
    # A thread takes Python's lock again after each SQL statement, and would wait 5 ms for it.
    sys.setswitchinterval(_SWITCH_SECONDS)
    async with serving(settings):
        gc.freeze()  # Collections then pass over all that the imports made.
        await stop.wait()


COMMANDS = (demo, serve, worker)
