"""The options that several commands share."""

import functools
from collections.abc import Callable
from pathlib import Path
from typing import Any, get_args

import click

from formgrove.daemon.cli import values
from formgrove.daemon.cli.config import F, options, setting
from formgrove.daemon.cli.tokens import token_setting
from formgrove.daemon.cli.values import ID, Language, NamedPath, one_of
from formgrove.daemon.client.http import DEFAULT_URL, Client
from formgrove.daemon.kinds import Access, Kind
from formgrove.daemon.settings import DEFAULT_SECTION_METHOD, SectionMethod

_POSITIVE = values.FiniteRange(min=0, min_open=True)
_FOLDER = NamedPath(file_okay=False, path_type=Path)
_TOKEN_HELP = "The daemon's token. With one set, every request but a health check needs it."


def most(flag: str, meaning: str, default: int, up_to: int = 1000) -> Callable[[F], F]:
    """An option that says how many of something to give."""
    count = click.IntRange(1, up_to)
    return click.option(flag, type=count, default=default, show_default=True, help=meaning)


def daemon(command: Callable[..., None]) -> Callable[..., None]:
    """Give the command a `client` of the daemon that the options name."""

    # The default that is shown is never what a TOML file says.
    @setting(
        "--url",
        "The daemon's address.",
        default=DEFAULT_URL,
        show_default=DEFAULT_URL,
        metavar="URL",
    )
    @token_setting("--token", _TOKEN_HELP)
    @functools.wraps(command)
    def run(url: str, token: str | None, **arguments: Any) -> None:
        command(client=Client(url, token), **arguments)

    return run


data = setting(
    "--data", "The folder that holds the store.", type=_FOLDER, metavar="DIR", required=True
)
daemon_or_store = options(
    daemon, setting("--data", "Read this store, with no daemon.", type=_FOLDER, metavar="DIR")
)
port = setting(
    "--port", "The port to listen on. 0 takes any free one.", type=click.IntRange(0, 65535)
)
fields = setting(
    "--fields",
    "Where JSON of your own shape holds each field, as in url=link,html=page.body.",
    type=values.field_mapping,
    metavar="FIELD=PATH,...",
)
crawl = setting(
    "--crawl", "The crawl of the records that name none.", type=values.crawl, metavar="NAME"
)
retain = setting(
    "--retain",
    "Delete pages that were last fetched longer ago than this, as in 90d or 12h.",
    type=values.duration,
)
access = options(
    setting(
        "--host",
        "The address to listen on. Any but a loopback address needs a token.",
        metavar="ADDRESS",
    ),
    token_setting("--token", _TOKEN_HELP),
    token_setting("--read-token", "A second token, which can only query and classify."),
)
files = click.argument(
    "files", nargs=-1, metavar="FILE...", type=click.Path(allow_dash=True, path_type=Path)
)
as_json = click.option(
    "--json",
    "as_json",
    is_flag=True,
    expose_value=False,
    callback=lambda context, _option, given: context.meta.update(as_json=given),
    help="Print JSON, for programs.",
)
"""A command learns of it from `output.wants_json` or `output.exit_if_json`."""
filters = options(
    click.option("--domain", type=ID, metavar="ID", help="Only this domain's."),
    click.option("--topic", type=ID, metavar="ID", help="Only this topic's, at any level."),
    click.option("--site", type=values.site, metavar="SITE", help="Only this site's."),
    click.option("--crawl", metavar="NAME", help="Only what this crawl has fetched."),
    click.option(
        "--kind",
        type=one_of(*get_args(Kind)),
        help="Only keyword boxes, or only forms that narrow records by their attributes.",
    ),
    click.option(
        "--access",
        type=one_of(*get_args(Access)),
        help="Only those that take a GET, a POST, a visit to their page first, or a browser.",
    ),
    click.option("--language", type=Language(), help="Only in this language, as in de."),
    click.option(
        "--min-score", type=values.score, metavar="SCORE", help="Only with this score or more."
    ),
    click.option(
        "--max-score", type=values.score, metavar="SCORE", help="Only with this score or less."
    ),
    click.option(
        "--since", type=values.time, metavar="TIME", help="Only if first seen then or later."
    ),
    click.option("--before", type=values.time, metavar="TIME", help="Only if first seen earlier."),
    click.option(
        "--seen-since", type=values.time, metavar="TIME", help="Only if last seen then or later."
    ),
)
"""The flags that narrow a list of sources or pages. The command gets them as `Filters`."""
workers = setting(
    "--workers",
    "Processes that parse HTML.",
    type=click.IntRange(1, 256),
    show_default="one a core, up to 8",
)
page_timeout = setting(
    "--page-timeout",
    "Reject a page that takes longer than this to parse.",
    type=_POSITIVE,
    metavar="SECONDS",
)
model = setting(
    "--model",
    "The sentence encoder: a name on the Hugging Face hub, or a folder. "
    "With none, sources are compared by their words alone.",
    type=values.model,
    metavar="NAME|FOLDER|none",
)
engine = options(
    model,
    setting(
        "--taxonomy",
        "Declare a domain for each topic in this file: a name or `name: description` on each "
        "line, or CSV with the columns name, description and examples.",
        type=values.TaxonomyFile(dir_okay=False, path_type=Path),
        metavar="FILE",
    ),
    setting(
        "--label-language",
        "Label domains in this language, where their sources use it.",
        type=Language(),
    ),
    setting(
        "--domains",
        "Make exactly K domains. Without it, the number is found from the data.",
        type=click.IntRange(min=1),
        metavar="K",
    ),
    setting(
        "--domain-method",
        "k-means from hubs, k-means from random seeds, or average linkage.",
        type=one_of("cafc-ch", "cafc-c", "hac"),
    ),
    setting(
        "--domain-text",
        "Which of a source's two texts to compare.",
        type=one_of("both", "form", "page"),
    ),
    setting("--uniform-weights/--no-uniform-weights", "Weigh a word the same wherever it stands."),
    setting(
        "--paper/--no-paper",
        "Find domains with the CAFC paper's own weights, seeds and stopping rule.",
    ),
    setting(
        "--section-method",
        "Split sites by their own outline, by modularity, or by the HSClus paper's SCAN.",
        type=one_of(*get_args(SectionMethod)),
        show_default=DEFAULT_SECTION_METHOD,
    ),
    workers,
    setting(
        "--keep-html/--no-keep-html",
        "Store each page's compressed HTML, so that a later release can read it again.",
    ),
    page_timeout,
    setting(
        "--dask",
        "Rebuild on the Dask cluster with this scheduler, as in tcp://10.0.0.5:8786.",
        type=values.scheduler,
        metavar="ADDRESS",
    ),
)
watch = options(
    setting(
        "--watch",
        "Read the files in this folder as they are written. Repeat it for more folders.",
        type=NamedPath(file_okay=False, readable=False, path_type=Path),
        multiple=True,
        metavar="DIR",
    ),
    setting(
        "--watch-patience",
        "Report a half-written record once its file has not changed for this long.",
        type=_POSITIVE,
        metavar="SECONDS",
    ),
)
schedule = options(
    setting("--auto-rebuild/--no-auto-rebuild", "Start rebuilds without being asked."),
    setting(
        "--rebuild-every",
        "Rebuild whatever has changed, this often.",
        type=_POSITIVE,
        metavar="SECONDS",
    ),
    setting(
        "--rebuild-growth",
        "Rebuild sooner once this share of the sources, or of a site's pages, has changed.",
        type=_POSITIVE,
        metavar="SHARE",
    ),
)
