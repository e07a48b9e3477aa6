"""The text of one JSON value, as records."""

import json
from collections.abc import Iterator
from typing import Any

from msgspec.structs import replace

from formgrove.streams.errors import Unreadable, quote
from formgrove.streams.formats.json.mapping import FieldMapping, explain_missing, native_fields
from formgrove.streams.formats.json.native import Missing, from_native, native_url, rejection_in
from formgrove.streams.formats.json.paths import Item
from formgrove.streams.limits import JSON_TOO_DEEP, MAX_JSON_DEPTH, MAX_RAW_BYTES
from formgrove.streams.records import BadRecord, CrawlRecord, Record

# Not strict, because crawlers that build JSON by hand leave tabs and NULs in their strings.
# Data frames write a missing value as NaN.
_DECODER = json.JSONDecoder(
    strict=False, parse_constant=lambda name: None if name == "NaN" else float(name)
)
# Where Firecrawl's API, Crawl4AI's server, Crawlee, Elasticsearch and HAR put their pages.
_WRAPPERS = ("data", "results", "items", "_source", "hits", "log", "entries")
_MORE_TO_FETCH = 'this answer is partial: fetch the address in its "next" for the other pages'


def decode_records(raw: bytearray, position: str, mapping: FieldMapping) -> Iterator[Record]:
    """Yield the record in one JSON value, or the several in an API's answer."""
    try:
        item = _parse_object(raw)
    except Unreadable as error:
        yield BadRecord(reason=str(error), position=position, raw=_kept(raw))
    else:
        yield from read_item(item, position, mapping, raw)


def read_item(
    item: Item, position: str, mapping: FieldMapping, raw: bytearray | None = None
) -> Iterator[Record]:
    """Yield the records in an object. `raw` is its text, which a rejection keeps."""
    fields: Item = {}
    try:
        if rejected := rejection_in(item):
            yield replace(rejected, position=rejected.position or position)
            return
        fields = native_fields(item, mapping)
        pages = None if fields["url"] else _unwrap(item)
        if pages is None or (not pages and fields.get("failed")):
            yield from_native(fields, position)
            return
    except Unreadable as error:
        missing = isinstance(error, Missing)
        yield BadRecord(
            reason=explain_missing(str(error), item, mapping) if missing else str(error),
            position=position,
            url=native_url(fields or item),
            raw=_kept(raw or json.dumps(item).encode()),
        )
        return
    warning = _MORE_TO_FETCH if item.get("next") else None
    for number, page in enumerate(pages, 1):
        page_position = f"{position}, page {number}" if len(pages) > 1 else position
        for record in read_item(page, page_position, mapping):
            if warning and isinstance(record, CrawlRecord):
                record, warning = replace(record, warning=warning), None
            yield record


def _unwrap(item: Item) -> list[Item] | None:
    for name in _WRAPPERS:
        inner = item.get(name)
        pages: list[Any] = inner if isinstance(inner, list) else [inner]
        if all(isinstance(page, dict) for page in pages):
            return pages
    return None


def _kept(raw: bytes | bytearray) -> bytes:
    return bytes(raw.strip()) if len(raw) <= MAX_RAW_BYTES else b""


def _parse_object(raw: bytearray) -> dict[str, object]:
    try:
        value = _DECODER.decode(raw.decode("utf-8", "surrogatepass"))
    except UnicodeDecodeError as error:
        raise Unreadable(f"byte {error.start + 1} is not UTF-8; write JSON as UTF-8") from None
    except json.JSONDecodeError as error:
        raise Unreadable(_explain(error)) from None
    except ValueError:
        raise Unreadable("a number has too many digits") from None
    except RecursionError:
        raise Unreadable(JSON_TOO_DEEP) from None
    _check_depth(value)
    if not isinstance(value, dict):
        raise Unreadable(f'a record is a JSON object with "url" and "html", not {quote(value)}')
    return value


def _explain(error: json.JSONDecodeError) -> str:
    rest = error.doc[error.pos : error.pos + 20].strip()
    if not rest or error.msg.startswith("Unterminated"):
        return "not valid JSON: the record is cut short"
    if error.msg == "Extra data" and rest.startswith("{"):
        return f"a second record starts at character {error.pos + 1}; end each with a line feed"
    cause = error.msg.removesuffix(" at")
    # The text there is not quoted, since it may be a credential.
    return f"not valid JSON: {cause[0].lower()}{cause[1:]} at character {error.pos + 1}"


def _check_depth(value: object) -> None:
    level = [value] if isinstance(value, dict | list) else []
    for _ in range(MAX_JSON_DEPTH):
        level = [
            child
            for parent in level
            for child in (parent.values() if isinstance(parent, dict) else parent)
            if isinstance(child, dict | list)
        ]
        if not level:
            return
    raise Unreadable(JSON_TOO_DEEP)
