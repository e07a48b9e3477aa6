"""Printing the whole store, for other programs."""

import csv
import re
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path

import click
import msgspec

from formgrove.daemon.answers import Assignment, SourceAssignment
from formgrove.daemon.cli import options
from formgrove.daemon.cli.output import printable, printable_json

# Where the decimal mark is a comma, a spreadsheet starts a new cell at each semicolon.
_BEFORE_FORMULA = re.compile(r'(?:^|(?<=;))(?=[\s"]*[-=+@＝＋－＠])')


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
def export(data: Path, file_format: str) -> None:
    """Print every page's assignment, by URL. The daemon may be running.

    Example: formgrove export --data crawl-store --format csv
    """
    from formgrove.daemon.queries.assignments import all_assignments
    from formgrove.daemon.store.opening import open_snapshot

    with open_snapshot(data) as db:
        rows = all_assignments(db)
        if file_format == "csv":
            _print_csv(rows, Assignment.__struct_fields__)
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


COMMANDS = (export,)
