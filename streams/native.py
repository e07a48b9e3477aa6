"""Formgrove's own record: `{"url", "html"}` and a few optional fields."""

import re
from collections.abc import Mapping
from itertools import islice

import msgspec

from formgrove.streams.dates import parse_date
from formgrove.streams.errors import Unreadable, quote
from formgrove.streams.limits import MAX_PAGE_BYTES, PAGE_TOO_LARGE
from formgrove.streams.records import CrawlRecord
from formgrove.streams.text import is_html, media_type, valid_unicode

_WORD_BREAKS = re.compile(r"[\s_-]")
_FLAGS = {"true": True, "1": True, "false": False, "0": False}


def to_native(record: CrawlRecord) -> bytes:
    """One JSON line, with its line break, that reads back to this record but for its position."""
    fields = {
        "url": record.url,
        "status": None if record.status == 200 else record.status,
        "content_type": record.content_type,
        "fetched_at": record.fetched_at,
        "redirected_from": record.redirected_from or None,
        "location": record.location,
        "backlinks": record.backlinks or None,
        "searchable": record.searchable,
        "html": record.html.decode(),
    }
    present = {name: value for name, value in fields.items() if value is not None}
    return msgspec.json.encode(present) + b"\n"


def from_native(fields: Mapping[str, object], position: str) -> CrawlRecord:
    url = _text(fields, "url")
    if not url:
        raise _missing("url", fields)
    status = _status(fields)
    content_type = media_type(_text(fields, "content_type") or "")
    html = _text(fields, "html")
    if html is None and status == 200 and is_html(content_type or "text/html"):
        raise _missing("html", fields)
    body = (html or "").encode()
    if len(body) > MAX_PAGE_BYTES:
        raise Unreadable(PAGE_TOO_LARGE)
    date = _find(fields, "fetched_at")
    return CrawlRecord(
        url=url,
        html=body,
        status=status,
        content_type=content_type,
        fetched_at=None if date in (None, "") else parse_date(date, "fetched_at"),
        redirected_from=_urls(fields, "redirected_from"),
        # Outside a redirect, a field of this name is the crawler's own, such as a place.
        location=(_text(fields, "location") or None) if 300 <= status < 400 else None,
        backlinks=_urls(fields, "backlinks"),
        searchable=_searchable(fields),
        position=position,
    )


def native_url(fields: Mapping[str, object]) -> str | None:
    """The URL of a record that is otherwise unreadable."""
    url = _find(fields, "url")
    return valid_unicode(url) if url and isinstance(url, str) else None


def _find(fields: Mapping[str, object], name: str) -> object:
    """A field by its exact name, else by another spelling: `URL`, `fetchedAt`, `Content-Type`."""
    if name in fields:
        return fields[name]
    letters = name.replace("_", "")
    for key, value in fields.items():
        if _WORD_BREAKS.sub("", key).lower() == letters:
            return value
    return None


def _missing(name: str, fields: Mapping[str, object]) -> Unreadable:
    names = [
        quote(key) + (" (empty)" if value in (None, "") else "")
        for key, value in islice(fields.items(), 20)
    ]
    if len(fields) > len(names):
        names.append(f"and {len(fields) - len(names)} more")
    return Unreadable(f'the record has no "{name}"; its fields are: {", ".join(names) or "none"}')


def _text(fields: Mapping[str, object], name: str) -> str | None:
    value = _find(fields, name)
    if value is None:
        return None
    if not isinstance(value, str):
        raise Unreadable(f'"{name}" must be a string, not {quote(value)}')
    return valid_unicode(value)


def _urls(fields: Mapping[str, object], name: str) -> tuple[str, ...]:
    value = _find(fields, name)
    urls = value if isinstance(value, list) else [value]
    if not all(url is None or isinstance(url, str) for url in urls):
        raise Unreadable(f'"{name}" must be a list of URLs, not {quote(value)}')
    return tuple(valid_unicode(url) for url in urls if url and isinstance(url, str))


def _status(fields: Mapping[str, object]) -> int:
    value = _find(fields, "status")
    if value in (None, ""):
        return 200
    # Data frames write 404 as 404.0, and exports from CSV as "404".
    if code := re.fullmatch(r"\s*([1-9][0-9]{2})(?:\.0+)?\s*", str(value)):
        return int(code[1])
    raise Unreadable(f'"status" must be an HTTP status code such as 200, not {quote(value)}')


def _searchable(fields: Mapping[str, object]) -> bool | None:
    value = _find(fields, "searchable")
    if value in (None, ""):
        return None
    flag = _FLAGS.get(str(value).strip().lower())
    if flag is None:
        raise Unreadable(f'"searchable" must be true or false, not {quote(value)}')
    return flag
