"""The commands that hand the results on: as rows, as a web site, or as a feed of changes."""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource
from msgspec import Struct

from formgrove.daemon.answers.assignments import Assignment, AssignmentList, SourceAssignment
from formgrove.daemon.answers.changes import ChangeList, SourceChangeList
from formgrove.daemon.answers.domains import TopicList
from formgrove.daemon.answers.sources import ListedSource, SourceSummary
from formgrove.daemon.cli import options
from formgrove.daemon.cli.asker import Asker
from formgrove.daemon.cli.commands.sources import ask_sources
from formgrove.daemon.cli.config import outranks
from formgrove.daemon.cli.output import print_json_lines, printable, printable_json
from formgrove.daemon.cli.values import one_of
from formgrove.daemon.client.http import Client
from formgrove.daemon.client.paging import changes_in_parts

# The manual promises that CSV's columns keep their places, which differ from the answers' order.
_LAST_COLUMNS = (
    *("nearest_members", "provisional", "language", "access", "origin", "url_template"),
    *("method", "enctype", "charset", "opensearch", "fields"),
)
_NEWEST_COLUMNS = (
    *("topics", "name", "site_name", "description", "provider", "last_seen", "last_status"),
    "variants",
)
# Where the decimal mark is a comma, a spreadsheet starts a new cell at each semicolon.
_BEFORE_FORMULA = re.compile(r'(?:^|(?<=;))(?=[\s"]*[-=+@＝＋－＠])')


@click.command()
@options.daemon_or_store
@click.option(
    "--format",
    "file_format",
    type=one_of("jsonl", "csv"),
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
@options.filters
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
        _print_csv(rows, sorted(columns, key=lambda n: (n in _NEWEST_COLUMNS, n in _LAST_COLUMNS)))
    else:
        print_json_lines(rows)


def _print_csv(rows: Iterable[Struct], columns: Sequence[str]) -> None:
    """Print CSV in which a spreadsheet finds no formula."""
    stream = click.get_text_stream("stdout", encoding="utf-8")
    writer = csv.writer(stream, lineterminator="\n")
    writer.writerow(columns)
    writer.writerows([_cell(column, getattr(row, column)) for column in columns] for row in rows)
    stream.flush()


def _cell(column: str, value: object) -> object:
    if column in ("fields", "variants"):
        # JSON has an escape for the semicolon, so no value need be altered.
        return printable_json(value).decode().replace(";", r"\u003b")
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, list):
        value = " ".join(str(v.id if isinstance(v, SourceAssignment) else v) for v in value)
    if isinstance(value, str):
        return _BEFORE_FORMULA.sub("'", printable(value))  # A spreadsheet then shows it as text.
    return value


@click.command()
@click.argument("out", type=click.Path(file_okay=False, path_type=Path))
@click.option("--title", default="Directory of databases", show_default=True, help="Its heading.")
@options.daemon_or_store
@options.filters
def directory(client: Client, data: Path | None, out: Path, title: str, **wanted: Any) -> None:
    """Write the tree of topics, with an entry for each source, as a site that needs no server.

    Example: formgrove directory site/ --seen-since 2025-01-01
    """
    from formgrove.daemon.directory.writing import entry_of, write_directory

    asker = Asker(client, data if outranks("data", "url") else None)
    topics = asker.ask("/v1/topics", "topics.domains:list_topics", TopicList).topics
    parts = ask_sources(asker, fields=True, **wanted)
    entries = [entry_of(source) for part in parts for source in part.sources]
    write_directory(out, title, topics, entries)
    click.echo(f"Wrote {len(entries):,} entries. Open {out / 'index.html'}.")


@click.command()
@click.option("--sources", is_flag=True, help="Follow sources in place of pages.")
@click.option("--cursor", help="Start after the change that has this `cursor`, or at `now`.")
@click.option("--follow", is_flag=True, help="Keep printing changes as they happen.")
@options.daemon
def changes(client: Client, sources: bool, cursor: str | None, follow: bool) -> None:
    """Print new, changed and removed assignments of pages, or sources, as JSON lines.

    Example: formgrove changes --sources --cursor now --follow
    """
    for part in (
        changes_in_parts(client, SourceChangeList, cursor, follow)
        if sources
        else changes_in_parts(client, ChangeList, cursor, follow)
    ):
        print_json_lines(part.changes)
