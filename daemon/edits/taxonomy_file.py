"""Reading a taxonomy: one topic a line, or CSV with a column of names."""

import csv
import re
from collections.abc import Iterable, Iterator
from itertools import accumulate, zip_longest
from pathlib import Path

from formgrove.daemon.errors import UserError
from formgrove.daemon.store.topics.declared import (
    LONGEST_DESCRIPTION,
    LONGEST_NAME,
    MOST_TOPICS,
    NESTING,
    Topic,
    tidy_name,
)
from formgrove.models.urls import normalise_url

_MOST_BYTES = 1 << 20
_SEPARATORS = ",;\t|"
_NAME_HEADERS = ("name", "topic")
# A URL may hold commas and semicolons, so it ends at a space or where the next begins.
_URL = re.compile(r"https?://\S+?(?=[,;|]?(?:\s|$)|[,;|]https?://)", re.IGNORECASE)
# Chinese and Japanese keyboards give the full-width colon, and a spreadsheet a tab.
_END_OF_NAME = re.compile("[:\uff1a\t]")
_CODE_FENCE = re.compile(r"^```.*", re.MULTILINE)

_Numbered = Iterator[tuple[int, Topic]]


def read_taxonomy(path: Path) -> list[Topic]:
    """Return a file's topics, or raise a UserError that names the file, line and cause."""
    try:
        with path.open("rb") as file:
            content = file.read(_MOST_BYTES + 1)
        if len(content) > _MOST_BYTES:
            raise UserError(f"it is over the limit of {_MOST_BYTES:,} bytes")
        lines = _CODE_FENCE.sub("", content.decode("utf-8-sig")).splitlines(keepends=True)
        return _checked(_topics_in(lines, is_table=path.suffix.lower() in (".csv", ".tsv")))
    except OSError as error:
        cause = error.strerror
    except UnicodeDecodeError:
        cause = "it is not UTF-8 text; save it as UTF-8"
    except UserError as error:
        cause = str(error)
    raise UserError(f"the taxonomy {path} can't be used: {cause}")


def _topics_in(lines: list[str], is_table: bool) -> _Numbered:
    """Read topics with their line numbers, from a table or a plain list.

    A header shows that the file is a table, and its separator. Titles above it are skipped.
    """
    for at, line in enumerate(lines):
        for separator in _SEPARATORS if len(line) <= csv.field_size_limit() else "":
            header = [*map(_plain, next(csv.reader([line], delimiter=separator), []))]
            has_columns = len(header) > 1 and (is_table or "name" in header)
            if has_columns and not set(header).isdisjoint(_NAME_HEADERS):
                return _table_rows(lines, at, separator, header)
    headers = [at for at, line in enumerate(lines) if _plain(line).strip('"') == "name"]
    if is_table and not headers:
        raise UserError(
            "as CSV it needs a header line, such as `name,description,examples`; "
            "a plain list of names belongs in a .txt file"
        )
    return _table_rows(lines, headers[0], "\t", ["name"]) if headers else _list_lines(lines)


def _list_lines(lines: list[str]) -> _Numbered:
    for number, line in enumerate(lines, 1):
        if line.strip() and not line.lstrip().startswith("#"):
            name, *description = _END_OF_NAME.split(line.strip(), maxsplit=1)
            if not (
                _plain(name) in _NAME_HEADERS and [*map(_plain, description)] == ["description"]
            ):
                yield number, Topic(name, "".join(description))


def _table_rows(lines: list[str], header_at: int, separator: str, header: list[str]) -> _Numbered:
    """Read a topic from each row under the header.

    Any column whose heading has "example" or "url" in it holds examples.
    """
    name_at = next(header.index(name) for name in _NAME_HEADERS if name in header)
    rows = csv.reader(
        lines[header_at + 1 :], delimiter=separator, skipinitialspace=True, strict=True
    )
    try:
        for cells in rows:
            number = header_at + 1 + rows.line_num
            if not any(map(str.strip, cells)) or [*map(_plain, cells)] == header:
                continue
            # Cells past the header can only be more examples.
            columns = [*zip_longest(header, cells, fillvalue="")]
            description = " ".join(cell for column, cell in columns if column == "description")
            examples = " ".join(
                cell
                for at, (column, cell) in enumerate(columns)
                if "example" in column or "url" in column or at >= len(header)
            )
            if stray := _URL.sub("", examples).strip(f" \r\n{_SEPARATORS}"):
                raise UserError(
                    f"line {number} has {stray[:60]!r} where only example URLs can stand; start "
                    f"each with http:// or https://, and quote any value that holds {separator!r}"
                )
            yield number, Topic(columns[name_at][1], description, tuple(_URL.findall(examples)))
    except csv.Error as error:
        number = header_at + 1 + rows.line_num
        raise UserError(f"line {number} is not valid CSV ({error}); check its quotes") from error


def _checked(numbered: Iterable[tuple[int, Topic]]) -> list[Topic]:
    """Validate the topics and tidy their spacing.

    Rows that repeat a name add their examples to it. A nested name implies those above it.
    """
    topics: dict[str, Topic] = {}
    for number, topic in numbered:
        name, description = tidy_name(topic.name), " ".join(topic.description.split())
        if "\0" in name:
            raise UserError(f"line {number} holds a NUL; save the file as UTF-8 text")
        if not 0 < len(name) <= LONGEST_NAME:
            raise UserError(f"line {number} needs a name of 1 to {LONGEST_NAME} characters")
        if len(description) > LONGEST_DESCRIPTION:
            raise UserError(
                f"line {number} has a description over {LONGEST_DESCRIPTION:,} characters"
            )
        for above in accumulate(name.split(NESTING)[:-1], lambda *parts: NESTING.join(parts)):
            topics.setdefault(above.casefold(), Topic(above))
        earlier = topics.get(name.casefold(), Topic(name))
        if description and earlier.description not in ("", description):
            raise UserError(f"line {number} gives {name!r} a second description")
        try:
            examples = dict.fromkeys([*earlier.examples, *map(normalise_url, topic.examples)])
        except ValueError as error:
            raise UserError(f"line {number} has a bad example: {error}") from error
        topics[name.casefold()] = Topic(
            earlier.name, description or earlier.description, (*examples,)
        )
    if not 0 < len(topics) <= MOST_TOPICS:
        raise UserError(f"it has {len(topics):,} topics, and needs 1 to {MOST_TOPICS:,}")
    return list(topics.values())


def _plain(heading: str) -> str:
    return heading.strip().casefold()
