"""Reading the rows of a file of known answers: JSON lines or CSV, plain or gzipped."""

import csv
import gzip
import io
import json
import zlib
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import TypeAlias

from formgrove.daemon.errors import UserError
from formgrove.streams import MAX_RECORD_BYTES
from formgrove.streams.decoding.gunzip import GZIP_MAGIC

Row: TypeAlias = tuple[int, list[object]]
"""A line's number, and the values of the fields asked for. One that is absent is None."""
_Lines: TypeAlias = Iterator[tuple[int, str]]

_SEPARATORS = ",;\t|"


def read_rows(path: Path, fields: Sequence[str]) -> Iterator[Row]:
    """Read the given fields from each row of a JSON lines or CSV file.

    The content decides the format. Names match in any letter case.

    A CSV header must have the first field, and one of the others.
    """
    names = [_plain(field) for field in fields]
    with path.open("rb") as file:
        binary = gzip.GzipFile(fileobj=file) if file.peek().startswith(GZIP_MAGIC) else file
        try:
            with io.TextIOWrapper(binary, encoding="utf-8-sig") as text:
                lines = _numbered_lines(text)
                if first := next((line for line in lines if line[1].strip()), None):
                    read = _json_rows if first[1].lstrip().startswith("{") else _csv_rows
                    yield from read(chain([first], lines), names)
        except UnicodeDecodeError:
            raise UserError("it is not UTF-8 text; save it as CSV UTF-8 or JSON lines") from None
        except (EOFError, zlib.error, gzip.BadGzipFile) as error:
            raise UserError(f"its gzip data is damaged: {error}") from error


def _numbered_lines(text: io.TextIOBase) -> _Lines:
    for number, line in enumerate(iter(lambda: text.readline(MAX_RECORD_BYTES + 1), ""), 1):
        if len(line) > MAX_RECORD_BYTES:
            raise UserError(f"line {number} is past the limit of {MAX_RECORD_BYTES:,} characters")
        yield number, line


def _json_rows(lines: _Lines, names: list[str]) -> Iterator[Row]:
    for number, line in lines:
        if not line.strip():
            continue
        try:
            record = json.loads(line)
        except (ValueError, RecursionError):
            record = None
        if not isinstance(record, dict):
            raise UserError(f"line {number} is not a JSON object; write one object on each line")
        yield number, _pick(list(record.values()), _positions(record, names, number))


def _csv_rows(lines: _Lines, names: list[str]) -> Iterator[Row]:
    header_line, separator, header = _find_header(lines, names)
    positions = _positions(header, names, header_line)
    # Unless it is strict, an unclosed quote swallows the answers after it.
    rest = (line for _, line in lines)
    rows = csv.reader(rest, delimiter=separator, skipinitialspace=True, strict=True)
    number = header_line + 1
    try:
        for cells in rows:
            if any(map(str.strip, cells[len(header) :])):
                raise UserError(
                    f"line {number} has more cells than the header; "
                    f"quote any value that holds {separator!r}"
                )
            if any(map(str.strip, cells)) and cells != header:
                yield number, _pick(cells + [""] * (len(header) - len(cells)), positions)
            number = header_line + rows.line_num + 1
    except csv.Error as error:
        raise UserError(f"line {number} is not valid CSV ({error}); check its quotes") from error


def _find_header(lines: _Lines, names: list[str]) -> tuple[int, str, list[str]]:
    """Find the CSV header, below any titles, and the separator that it uses.

    Other rows can't show the separator, as URLs have commas of their own.
    """
    for number, line in lines:
        for separator in _SEPARATORS if len(line) <= csv.field_size_limit() else "":
            cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
            found = set(map(_plain, cells))
            if names[0] in found and not found.isdisjoint(names[1:]):
                return number, separator, cells
    raise UserError(
        "it is neither JSON lines (one object on each line, and nothing else) nor CSV with the "
        f"columns {names[0]!r} and {' or '.join(map(repr, names[1:]))}; give other names with "
        "--url-field, --label-field and --path-field"
    )


def _positions(header: Iterable[str], names: list[str], number: int) -> list[int | None]:
    found = [_plain(name) for name in header]
    for name in names:
        if found.count(name) > 1:
            raise UserError(f"line {number} names the field {name!r} more than once")
    return [found.index(name) if name in found else None for name in names]


def _pick(values: Sequence[object], positions: list[int | None]) -> list[object]:
    return [values[at] if at is not None else None for at in positions]


def _plain(name: str) -> str:
    return name.strip().casefold()
