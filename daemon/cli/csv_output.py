"""Printing answers as CSV in which a spreadsheet finds no formula."""

import csv
import re
from collections.abc import Iterable, Sequence

import click
import msgspec

from formgrove.daemon.answers.assignments import SourceAssignment
from formgrove.daemon.cli.output import printable, printable_json

# Where the decimal mark is a comma, a spreadsheet starts a new cell at each semicolon.
_BEFORE_FORMULA = re.compile(r'(?:^|(?<=;))(?=[\s"]*[-=+@＝＋－＠])')


def print_csv(rows: Iterable[msgspec.Struct], columns: Sequence[str]) -> None:
    stream = click.get_text_stream("stdout", encoding="utf-8")
    writer = csv.writer(stream, lineterminator="\n")
    writer.writerow(columns)
    writer.writerows([_cell(column, getattr(row, column)) for column in columns] for row in rows)
    stream.flush()


def _cell(column: str, value: object) -> object:
    if column in (
        "fields",
        "variants",
    ):  # JSON has an escape for the semicolon, so no value need be altered.
        return printable_json(value).decode().replace(";", r"\u003b")
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, list):
        value = " ".join(str(v.id if isinstance(v, SourceAssignment) else v) for v in value)
    if isinstance(value, str):
        return _BEFORE_FORMULA.sub("'", printable(value))  # A spreadsheet then shows it as text.
    return value
