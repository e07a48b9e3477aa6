"""`formgrove export`: print every page's assignment, by URL, or every source."""

from collections.abc import Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource
from msgspec import Struct

from formgrove.daemon.answers.assignments import Assignment, AssignmentList
from formgrove.daemon.answers.sources import ListedSource, SourceSummary
from formgrove.daemon.cli import options
from formgrove.daemon.cli.asker import Asker
from formgrove.daemon.cli.commands.sources import ask_sources
from formgrove.daemon.cli.csv_output import print_csv
from formgrove.daemon.cli.filters import filters
from formgrove.daemon.cli.output import print_json_lines
from formgrove.daemon.client.http import Client

# The manual promises that CSV's columns keep their places, which differ from the answers' order.
_LAST_COLUMNS = (
    *("nearest_members", "provisional", "language", "access", "origin", "url_template"),
    *("method", "enctype", "charset", "opensearch", "fields"),
)
_NEWEST_COLUMNS = (
    *("topics", "name", "site_name", "description", "provider", "last_seen", "last_status"),
    "variants",
)


@click.command()
@options.daemon
@options.data(help="Read this store, with no daemon.")
@click.option(
    "--format",
    "file_format",
    type=click.Choice(["jsonl", "csv"], case_sensitive=False),
    default="jsonl",
    show_default=True,
    help="In CSV, a list's items have spaces between, `sources` holds ids, and `fields` and "
    "`variants` are JSON.",
)
@click.option("--sources", is_flag=True, help="Print sources, by id, in place of pages.")
# Under its own name, the setting `fields` of a TOML file would become its default.
@click.option(
    "--fields",
    "with_fields",
    is_flag=True,
    help="Print sources, each with its method, enctype, charset, OpenSearch link and fields.",
)
@filters
def export(
    client: Client,
    data: Path | None,
    file_format: str,
    sources: bool,
    with_fields: bool,
    **wanted: Any,
) -> None:
    """Print every page's assignment, by URL, or every source, from a daemon or a store.

    Example: formgrove export --sources --fields --domain 3 --format csv
    """
    # A store that is named anywhere is read, unless the command line itself names a daemon.
    has_url = click.get_current_context().get_parameter_source("url") is ParameterSource.COMMANDLINE
    asker = Asker(client, None if has_url else data)
    parts: Iterator[Sequence[Struct]]
    if sources or with_fields:
        parts = (part.sources for part in ask_sources(asker, fields=with_fields, **wanted))
        columns = (ListedSource if with_fields else SourceSummary).__struct_fields__
    else:
        route = "/v1/assignments", "pages.exports:list_assignments", AssignmentList
        parts = (part.assignments for part in asker.ask_in_parts(*route, **wanted))
        columns = Assignment.__struct_fields__
    rows = chain(next(parts), chain.from_iterable(parts))  # A refusal comes before any header.
    if file_format == "csv":
        print_csv(rows, sorted(columns, key=lambda n: (n in _NEWEST_COLUMNS, n in _LAST_COLUMNS)))
    else:
        print_json_lines(rows)
