"""The options that several commands share."""

import math
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from formgrove.daemon.cli.config import F, options, setting
from formgrove.daemon.settings import DEFAULT_PORT, Settings


class _Positive(click.FloatRange):
    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        number = super().convert(value, param, ctx)
        if not math.isfinite(number):
            self.fail(f"{value} is not a finite number.", param, ctx)
        return number


class _Folder(click.Path):
    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        if value == "":  # An unset shell variable would put the store in the current folder.
            self.fail("the folder's name is empty.", param, ctx)
        # No shell expands a `~` that comes from a file.
        return super().convert(os.path.expanduser(value), param, ctx)  # noqa: PTH111


_POSITIVE = _Positive(min=0, min_open=True)


def data(**attributes: Any) -> Callable[[F], F]:
    attributes.setdefault("help", "The folder that holds the store.")
    return setting(
        "--data", type=_Folder(file_okay=False, path_type=Path), metavar="DIR", **attributes
    )


port = setting(
    "--port",
    type=click.IntRange(0, 65535),
    default=DEFAULT_PORT,
    help="The port to listen on. 0 takes any free one.",
)
daemon_url = setting(
    "--url", default=f"http://127.0.0.1:{DEFAULT_PORT}", metavar="URL", help="The daemon's address."
)
as_json = click.option("--json", "as_json", is_flag=True, help="Print JSON, for programs.")
engine = options(
    setting(
        "--domains",
        type=click.IntRange(min=1),
        metavar="K",
        help="Make exactly K domains. Without it, the number is found from the data.",
    ),
    setting(
        "--workers",
        type=click.IntRange(1, 256),
        default=Settings.workers,
        show_default="one a core, up to 8",
        help="Processes that parse HTML.",
    ),
    setting(
        "--keep-html/--no-keep-html",
        default=Settings.keep_html,
        help="Store each page's compressed HTML, so that a later release can read it again.",
    ),
    setting(
        "--page-timeout",
        type=_POSITIVE,
        default=Settings.page_timeout,
        metavar="SECONDS",
        help="Reject a page that takes longer than this to parse.",
    ),
)
schedule = options(
    setting(
        "--auto-rebuild/--no-auto-rebuild",
        default=Settings.auto_rebuild,
        help="Start rebuilds without being asked.",
    ),
    setting(
        "--rebuild-every",
        type=_POSITIVE,
        default=Settings.rebuild_every,
        metavar="SECONDS",
        help="Rebuild whatever has changed, this often.",
    ),
    setting(
        "--rebuild-growth",
        type=_POSITIVE,
        default=Settings.rebuild_growth,
        metavar="SHARE",
        help="Rebuild sooner once this share of the sources, or of a site's pages, has changed.",
    ),
)
kafka = options(
    setting("--kafka", metavar="BROKERS", help="Kafka brokers, as host:port with commas between."),
    setting("--topic", help="The Kafka topic that the crawler writes."),
    setting("--group", default=Settings.group, help="The Kafka consumer group."),
)
