"""`formgrove export`: print every page's assignment, by URL, or every source."""

import csv
import re
import sys
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import click
import msgspec

from formgrove.daemon.answers.assignments import Assignment, SourceAssignment
from formgrove.daemon.answers.sources import SourceSummary
from formgrove.daemon.cli import options
from formgrove.daemon.cli.output import printable, printable_json

# Where the decimal mark is a comma, a spreadsheet starts a new cell at each semicolon.
_BEFORE_FORMULA = re.compile(r'(?:^|(?<=;))(?=[\s"]*[-=+@＝＋－＠])')
# These were added to a released format, whose readers may count columns.
_LAST_COLUMNS = (
    "nearest_members",
    "provisional",
    "language",
    "access",
    "origin",
    "url_template",
    "opensearch",
)


def _score(text: str) -> float:
    with suppress(ValueError):
        if 0 <= (score := float(text.replace(",", "."))) <= 1:
            return score
    raise click.BadParameter(f"{text!r} is not a score from 0 to 1.")


def _time(text: str) -> float:
    from formgrove.streams.decoding.dates import parse_date
    from formgrove.streams.errors import Unreadable

    try:
        return parse_date(text, "TIME")
    except Unreadable as error:
        raise click.BadParameter(f"{error}.") from None


@click.command()
@options.data(required=True)
@click.option(
    "--format",
    "file_format",
    type=click.Choice(["jsonl", "csv"], case_sensitive=False),
    default="jsonl",
    show_default=True,
    help="In CSV, a list's items have spaces between, and `sources` holds ids.",
)
@click.option("--sources", is_flag=True, help="Print sources, by id, in place of pages.")
@click.option("--domain", type=click.IntRange(1, 2**53), metavar="ID", help="Only this domain's.")
@click.option("--site", help="Only this site's.")
@click.option("--min-score", type=_score, metavar="SCORE", help="Only with this score or more.")
@click.option("--max-score", type=_score, metavar="SCORE", help="Only with this score or less.")
@click.option("--since", type=_time, metavar="TIME", help="Only if first seen then or later.")
@click.option("--before", type=_time, metavar="TIME", help="Only if first seen earlier.")
def export(data: Path, file_format: str, sources: bool, **wanted: Any) -> None:
    """Print every page's assignment, by URL, or every source. The daemon may be running.

    Example: formgrove export --data crawl-store --sources --domain 3 --format csv
    """
    from formgrove.daemon.queries.exports import Filter, all_assignments, all_sources
    from formgrove.daemon.store.opening import open_snapshot

    with open_snapshot(data) as db:
        rows = (all_sources if sources else all_assignments)(db, Filter(**wanted))
        if file_format == "csv":
            columns = (SourceSummary if sources else Assignment).__struct_fields__
            _print_csv(rows, sorted(columns, key=_LAST_COLUMNS.__contains__))
        else:
            sys.stdout.buffer.writelines(printable_json(row) + b"\n" for row in rows)
    sys.stdout.flush()


def _print_csv(rows: Iterable[msgspec.Struct], columns: Sequence[str]) -> None:
    writer = csv.writer(click.get_text_stream("stdout", encoding="utf-8"), lineterminator="\n")
    writer.writerow(columns)
    writer.writerows([_cell(getattr(row, column)) for column in columns] for row in rows)


def _cell(value: object) -> object:
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, list):
        value = " ".join(str(v.id if isinstance(v, SourceAssignment) else v) for v in value)
    if isinstance(value, str):
        return _BEFORE_FORMULA.sub("'", printable(value))  # A spreadsheet then shows it as text.
    return value
