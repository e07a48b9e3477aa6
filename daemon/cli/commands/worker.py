"""`formgrove worker`."""

import tempfile
from pathlib import Path
from typing import Any

import click

from formgrove.daemon.cli import kafka_options, options
from formgrove.daemon.cli.config import setting
from formgrove.daemon.errors import UserError
from formgrove.daemon.settings import Settings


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
        kafka_options.check_topics_differ(settings)
        from formgrove.daemon.worker.running import work

        asyncio.run(work(settings, None if health_port is None else (health_host, health_port)))
