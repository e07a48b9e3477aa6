"""Formgrove's own record: `{"url", "html"}` and a few optional fields."""

import re
from collections.abc import Mapping

import msgspec

from formgrove.streams.decoding.dates import parse_date
from formgrove.streams.decoding.text import charset_of, is_html, media_type, to_utf8, valid_unicode
from formgrove.streams.errors import Unreadable, quote
from formgrove.streams.formats.json.paths import single
from formgrove.streams.limits import MAX_PAGE_BYTES, MAX_RAW_BYTES, PAGE_TOO_LARGE
from formgrove.streams.records import BadRecord, CrawlRecord, Record, crawl_name

_REJECTED = "formgrove_rejected"
_FLAGS = {"true": True, "1": True, "false": False, "0": False}


def to_native(record: Record) -> bytes:
    """One JSON line, with its line break, that reads back to this record.

    Only a bad record keeps its position.
    """
    if isinstance(record, BadRecord):
        return msgspec.json.encode({_REJECTED: record}) + b"\n"
    charset = f"; charset={record.charset}" if record.charset else ""
    fields = {
        "url": record.url,
        "status": None if record.status == 200 else record.status,
        "content_type": (record.content_type or "") + charset or None,
        "fetched_at": record.fetched_at,
        "redirected_from": record.redirected_from or None,
        "location": record.location,
        "backlinks": record.backlinks or None,
        "searchable": record.searchable,
        "error": record.error,
        "request_method": None if record.request_method == "GET" else record.request_method,
        "html_truncated": record.html_truncated or None,
        "crawl": record.crawl,
        "html": record.html.decode(),
    }
    present = {name: value for name, value in fields.items() if value is not None}
    return msgspec.json.encode(present) + b"\n"


def rejection_in(item: Mapping[str, object]) -> BadRecord | None:
    """Return the bad record that `to_native` wrote as this object, if it is one."""
    if [*item] != [_REJECTED]:
        return None
    try:
        record = msgspec.convert(item[_REJECTED], BadRecord)
    except msgspec.ValidationError as error:
        raise Unreadable(f'"{_REJECTED}" is not as `feed` writes it: {error}') from None
    return BadRecord(
        reason=valid_unicode(record.reason) or "no reason given",
        position=valid_unicode(record.position),
        url=record.url and valid_unicode(record.url),
        raw=record.raw if len(record.raw) <= MAX_RAW_BYTES else b"",
        fetched_at=record.fetched_at and parse_date(record.fetched_at, "fetched_at"),
    )


class Missing(Unreadable):
    """A required field is absent. Its only argument is the field's name."""


def from_native(fields: Mapping[str, object], position: str) -> CrawlRecord:
    """Check fields that have their native names.

    `failed` marks a fetch as failed, even with HTML. `mapped` marks the user's own JSON, whose
    `status` the mapping doesn't vouch for.
    """
    url = _text(fields, "url")
    html = _raw_text(fields, "html")
    error = None
    if fields.get("failed") or (fields.get("error") and not html):
        error, html = _summary(fields.get("error")), ""
    if not url and not error:
        raise Missing("url")
    status = _status(fields, lenient=bool(error or fields.get("mapped")))
    declared = _text(fields, "content_type")
    content_type = media_type(declared)
    if html is None and status == 200 and is_html(content_type or "text/html"):
        raise Missing("html")
    body = to_utf8(html or "")
    if len(body) > MAX_PAGE_BYTES:
        raise Unreadable(PAGE_TOO_LARGE)
    date = single(fields.get("fetched_at"))
    method = _text(fields, "request_method").lstrip()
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
        searchable=_flag(fields, "searchable"),
        error=error,
        position=position,
        charset=charset_of(declared) if body else None,
        request_method=method.upper()[:20].rstrip() or "GET",
        html_truncated=bool(_flag(fields, "html_truncated")),
        crawl=_crawl(single(fields.get("crawl"))),
    )


def _crawl(value: object) -> str | None:
    """Only text or a whole number is a name. Apify keeps an object under this key."""
    try:
        return crawl_name(str(value)) if type(value) in (str, int) and str(value).strip() else None
    except ValueError as error:
        raise Unreadable(f'"crawl" can\'t be used: {error}') from None


def native_url(fields: Mapping[str, object]) -> str | None:
    """The URL of a record that is otherwise unreadable."""
    url = single(fields.get("url"))
    return valid_unicode(url) if url and isinstance(url, str) else None


def _summary(error: object) -> str:
    """Shorten a crawler's error, which may be a whole traceback, to one line."""
    text = error if isinstance(error, str) else quote(error) if error else ""
    return " ".join(valid_unicode(text[:200]).split()) or "no reason given"


def _text(fields: Mapping[str, object], name: str) -> str:
    return valid_unicode(_raw_text(fields, name) or "")


def _raw_text(fields: Mapping[str, object], name: str) -> str | None:
    value = single(fields.get(name))
    if not isinstance(value, str | None):
        raise Unreadable(f'"{name}" must be a string, not {quote(value)}')
    return value


def _urls(fields: Mapping[str, object], name: str) -> tuple[str, ...]:
    value = fields.get(name)
    urls = value if isinstance(value, list) else [value]
    if not all(url is None or isinstance(url, str) for url in urls):
        raise Unreadable(f'"{name}" must be a list of URLs, not {quote(value)}')
    return tuple(valid_unicode(url) for url in urls if url and isinstance(url, str))


def _status(fields: Mapping[str, object], lenient: bool) -> int:
    value = single(fields.get("status"))
    if value in (None, ""):
        return 200
    # Data frames write 404 as 404.0, and exports from CSV as "404".
    if code := re.fullmatch(r"\s*([1-9][0-9]{2})(?:\.0+)?\s*", str(value)):
        return int(code[1])
    if lenient:  # A status of the crawler's own, such as "failed" or "new".
        return 200
    raise Unreadable(f'"status" must be an HTTP status code such as 200, not {quote(value)}')


def _flag(fields: Mapping[str, object], name: str) -> bool | None:
    value = single(fields.get(name))
    if value in (None, ""):
        return None
    flag = _FLAGS.get(str(value).strip().lower())
    if flag is None:
        raise Unreadable(f'"{name}" must be true or false, not {quote(value)}')
    return flag
