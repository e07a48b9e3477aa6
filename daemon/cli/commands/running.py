"""The commands that start a process, and the one that fetches its model beforehand."""

import gc
import shutil
import sys
import tempfile
from pathlib import Path
from typing import Any

import click

from formgrove.daemon.cli import kafka_options, options
from formgrove.daemon.cli.config import setting
from formgrove.daemon.errors import UserError
from formgrove.daemon.settings import Settings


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
@options.data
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
    _check_topics_differ(settings)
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


@click.command()
@kafka_options.worker
@options.fields
@setting(
    "--forward-html/--no-forward-html",
    "Send each page's compressed HTML on to the daemon, and each rejected record.",
    default=False,
)
@options.workers
@options.page_timeout
@options.model
@setting(
    "--health-port",
    "Answer /healthz, /readyz and /metrics on this port. 0 takes any free one.",
    type=click.IntRange(0, 65535),
    metavar="PORT",
)
@setting(
    "--health-host", "The address to answer them on.", default=Settings.host, metavar="ADDRESS"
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


@click.command("fetch-model")
@options.model
@click.option(
    "--to",
    type=click.Path(file_okay=False, path_type=Path),
    metavar="DIR",
    help="Also copy the prepared model here, for --model DIR in an image or on an offline machine.",
)
def fetch_model(model: str, to: Path | None) -> None:
    """Fetch and prepare the sentence encoder, so that no later command needs the network.

    Example: formgrove fetch-model --to encoder
    """
    from formgrove.models.meaning.model_files import prepare_model

    if model.lower() == "none":
        raise UserError("there is nothing to fetch for --model none")
    try:
        folder = prepare_model(model, lambda step: click.echo(step, err=True))
    except ValueError as error:
        raise UserError(str(error)) from error
    if to and to.resolve() != folder.resolve():
        folder = shutil.copytree(folder, to, dirs_exist_ok=True)
    click.echo(f"The model is ready in {folder}")
