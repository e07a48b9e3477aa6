"""The options that several commands share."""

import functools
import math
import os
import re
from collections.abc import Callable
from importlib.util import find_spec
from pathlib import Path
from typing import Any, get_args

import click

from formgrove.daemon.answers.filters import language_code
from formgrove.daemon.cli.config import F, options, setting
from formgrove.daemon.cli.durations import Duration
from formgrove.daemon.cli.tokens import token_setting
from formgrove.daemon.client.http import DEFAULT_URL, Client
from formgrove.daemon.errors import UserError
from formgrove.daemon.settings import DEFAULT_PORT, DEFAULT_SECTION_METHOD, SectionMethod, Settings


class _Positive(click.FloatRange):
    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        number = super().convert(value, param, ctx)
        if not math.isfinite(number):
            self.fail(f"{value} is not a finite number.", param, ctx)
        return number


class _Path(click.Path):
    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        if value == "":  # An unset shell variable would put the store in the current folder.
            self.fail(f"the {'file' if self.file_okay else 'folder'}'s name is empty.", param, ctx)
        # No shell expands a `~` that comes from a file.
        return super().convert(os.path.expanduser(value), param, ctx)  # noqa: PTH111


class _Fields(click.ParamType):
    name = "mapping"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        from formgrove.streams import parse_fields

        try:
            return parse_fields(value)
        except ValueError as error:
            self.fail(f"{error}.", param, ctx)


class _Model(click.ParamType):
    name = "model"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        if not value.strip():
            self.fail("it is empty; to work by words alone, give none.", param, ctx)
        # The store records the name, and may be read from another folder.
        folder = Path(os.path.expanduser(value))  # noqa: PTH111
        return str(folder.resolve()) if value.lower() != "none" and folder.is_dir() else value


class _Taxonomy(_Path):
    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        from formgrove.daemon.edits.taxonomy_file import read_taxonomy

        path = super().convert(value, param, ctx)
        read_taxonomy(path)  # A mistake is reported before any store is made.
        return path


class Language(click.ParamType):
    name = "code"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        try:
            return language_code(value)
        except ValueError as error:
            self.fail(f"{error}.", param, ctx)


class _Scheduler(click.ParamType):
    name = "address"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        address = re.fullmatch(r"(?:tcp://|tls://)?(?:[\w.-]+|\[[\da-fA-F:.]+\]):(\d{1,5})", value)
        if not address or not 0 < int(address[1]) < 65536:
            self.fail(f"{value!r} is neither tcp://HOST:PORT nor tls://HOST:PORT.", param, ctx)
        if not find_spec("distributed"):
            raise UserError("--dask needs Dask; install Formgrove with its extra, formgrove[dask]")
        return value


_POSITIVE = _Positive(min=0, min_open=True)
_TOKEN_HELP = "The daemon's token. With one set, every request but a health check needs it."


def data(**attributes: Any) -> Callable[[F], F]:
    attributes.setdefault("help", "The folder that holds the store.")
    return setting(
        "--data", type=_Path(file_okay=False, path_type=Path), metavar="DIR", **attributes
    )


def daemon(command: Callable[..., None]) -> Callable[..., None]:
    """Give the command a `client` of the daemon that the options name."""

    @setting(
        "--url",
        default=DEFAULT_URL,
        show_default=DEFAULT_URL,  # Never what a TOML file says.
        metavar="URL",
        help="The daemon's address.",
    )
    @token_setting("--token", _TOKEN_HELP)
    @functools.wraps(command)
    def run(url: str, token: str | None, **arguments: Any) -> None:
        command(client=Client(url, token), **arguments)

    return run


port = setting(
    "--port",
    type=click.IntRange(0, 65535),
    default=DEFAULT_PORT,
    help="The port to listen on. 0 takes any free one.",
)
fields = setting(
    "--fields",
    type=_Fields(),
    metavar="FIELD=PATH,...",
    help="Where JSON of your own shape holds each field, as in url=link,html=page.body.",
)


def _crawl_name(text: str) -> str:
    from formgrove.streams.records import crawl_name

    return crawl_name(text)


crawl = setting(
    "--crawl", type=_crawl_name, metavar="NAME", help="The crawl of the records that name none."
)
retain = setting(
    "--retain",
    type=Duration(),
    help="Delete pages that were last fetched longer ago than this, as in 90d or 12h.",
)
access = options(
    setting(
        "--host",
        default=Settings.host,
        metavar="ADDRESS",
        help="The address to listen on. Any but a loopback address needs a token.",
    ),
    token_setting("--token", _TOKEN_HELP),
    token_setting("--read-token", "A second token, which can only query and classify."),
)
ID = click.IntRange(1, 2**53)
files = click.argument(
    "files", nargs=-1, metavar="FILE...", type=click.Path(allow_dash=True, path_type=Path)
)
as_json = click.option("--json", "as_json", is_flag=True, help="Print JSON, for programs.")
workers = setting(
    "--workers",
    type=click.IntRange(1, 256),
    default=Settings.workers,
    show_default="one a core, up to 8",
    help="Processes that parse HTML.",
)
page_timeout = setting(
    "--page-timeout",
    type=_POSITIVE,
    default=Settings.page_timeout,
    metavar="SECONDS",
    help="Reject a page that takes longer than this to parse.",
)
model = setting(
    "--model",
    type=_Model(),
    default=Settings.model,
    metavar="NAME|FOLDER|none",
    help="The sentence encoder: a name on the Hugging Face hub, or a folder. "
    "With none, sources are compared by their words alone.",
)
engine = options(
    model,
    setting(
        "--taxonomy",
        type=_Taxonomy(dir_okay=False, path_type=Path),
        metavar="FILE",
        help="Declare a domain for each topic in this file: a name or `name: description` on each "
        "line, or CSV with the columns name, description and examples.",
    ),
    setting(
        "--label-language",
        type=Language(),
        default=Settings.label_language,
        help="Label domains in this language, where their sources use it.",
    ),
    setting(
        "--domains",
        type=click.IntRange(min=1),
        metavar="K",
        help="Make exactly K domains. Without it, the number is found from the data.",
    ),
    setting(
        "--domain-method",
        type=click.Choice(["cafc-ch", "cafc-c", "hac"], case_sensitive=False),
        default=Settings.domain_method,
        help="k-means from hubs, k-means from random seeds, or average linkage.",
    ),
    setting(
        "--domain-text",
        type=click.Choice(["both", "form", "page"], case_sensitive=False),
        default=Settings.domain_text,
        help="Which of a source's two texts to compare.",
    ),
    setting(
        "--uniform-weights/--no-uniform-weights",
        default=Settings.uniform_weights,
        help="Weigh a word the same wherever it stands.",
    ),
    setting(
        "--paper/--no-paper",
        default=Settings.paper,
        help="Find domains with the CAFC paper's own weights, seeds and stopping rule.",
    ),
    setting(
        "--section-method",
        type=click.Choice(get_args(SectionMethod), case_sensitive=False),
        show_default=DEFAULT_SECTION_METHOD,
        help="Split sites by their own outline, by modularity, or by the HSClus paper's SCAN.",
    ),
    workers,
    setting(
        "--keep-html/--no-keep-html",
        default=Settings.keep_html,
        help="Store each page's compressed HTML, so that a later release can read it again.",
    ),
    page_timeout,
    setting(
        "--dask",
        type=_Scheduler(),
        metavar="ADDRESS",
        help="Rebuild on the Dask cluster with this scheduler, as in tcp://10.0.0.5:8786.",
    ),
)
watch = options(
    setting(
        "--watch",
        type=_Path(file_okay=False, readable=False, path_type=Path),
        multiple=True,
        metavar="DIR",
        help="Read the files in this folder as they are written. Repeat it for more folders.",
    ),
    setting(
        "--watch-patience",
        type=_POSITIVE,
        default=Settings.watch_patience,
        metavar="SECONDS",
        help="Report a half-written record once its file has not changed for this long.",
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
