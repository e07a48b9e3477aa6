"""The JSON of known crawlers, and common field names, restated as the native record's fields.

Nothing is checked here but the shape: `native` checks the values.
"""

import re
from base64 import b64decode
from contextlib import suppress

from formgrove.streams.decoding.cursor import Cursor
from formgrove.streams.decoding.dates import parse_date
from formgrove.streams.errors import Unreadable
from formgrove.streams.formats.json.paths import Item, by_letters, single
from formgrove.streams.formats.responses import read_body

_MARKUP = re.compile(r"[\ufeff\s]*<[a-zA-Z!?]")
_URL_NAMES = ("link", "uri", "pageurl", "responseurl", "finalurl", "sourceurl")
_HTML_NAMES = (
    *("body", "content", "text", "source", "pagesource", "pagecontent", "responsetext"),
    *("responsebody", "rawhtml", "pagehtml", "htmlcontent", "htmlbody"),
)
# Not "date" or "timestamp", which are as often the article's.
_DATE_NAMES = ("fetchtime", "retrieved", "timestampcrawl", "crawledat", "scrapedat", "crawltime")
_YEAR_1990 = 631_152_000


def is_markup(value: object) -> bool:
    return isinstance(value, str) and _MARKUP.match(value) is not None


def restate(item: Item) -> Item:
    named = by_letters(item)
    if "endpoint" in by_letters(named.get("request")) and "url" not in named:
        return _katana(named)
    about = by_letters(named.get("metadata"))
    if "sourceurl" in about and ("url" not in named or "statuscode" in about):
        return _firecrawl(named, about)
    fields = _common(named)
    if "html" not in named and "fetchtime" in named and "responseheaders" in named:
        fields["html"] = _ache_html(named, fields)
    elif "rawcontent" in named and "html" not in named:  # ACHE's CDR.
        fields["html"] = named["rawcontent"] or ""
    elif "retrieved" in named and named.get("html", "") is None:  # ACHE's ELASTIC, if not HTML.
        fields["html"] = ""
    if named.get("redirectedurl") and not (fields["failed"] and fields["status"] is None):
        _follow_redirect(named, fields)
    return fields


def _common(named: Item) -> Item:
    headers = by_letters(_first(named, "responseheaders", "headers"))
    return {
        "url": _first(named, "url") or _only([single(named.get(name)) for name in _URL_NAMES]),
        "html": named["html"] if "html" in named else _likely_html(named),
        "status": _first(named, "statuscode", "httpstatus", "status"),
        "content_type": _first(named, "contenttype") or _header(headers, "contenttype"),
        "fetched_at": _likely_date(named) if _blank(named.get("fetchedat")) else named["fetchedat"],
        "redirected_from": _first(named, "redirectedfrom", "redirecturls"),
        "location": _first(named, "location") or _header(headers, "location"),
        "backlinks": named.get("backlinks"),
        "searchable": named.get("searchable"),
        "error": named.get("error") or named.get("errormessage"),
        "failed": named.get("success") is False,
    }


def _follow_redirect(named: Item, fields: Item) -> None:
    """Make the final URL the record's own, and the first one a redirect to it.

    ACHE and Crawl4AI give the address that they asked for, and the one that answered.
    """
    if named["redirectedurl"] != fields["url"]:
        fields["redirected_from"], fields["url"] = fields["url"], named["redirectedurl"]
    # Crawl4AI's status and headers are those of the first hop, and its HTML that of the last.
    if fields["status"] in range(300, 400) and "success" in named:
        fields["status"] = named.get("redirectedstatuscode")
        fields["content_type"] = fields["location"] = None


def _ache_html(named: Item, fields: Item) -> object:
    if "content" not in named:
        return named.get("responsebody", fields["html"])
    content = named["content"] or ""
    if not isinstance(content, str) or is_markup(content):
        return content
    try:
        body = b64decode("".join(content.split()), validate=True)
    except ValueError:
        raise Unreadable('"content" is not base64, as it is in ACHE\'s records') from None
    headers = {"content-type": str(fields["content_type"] or "")}
    return read_body(Cursor(iter([body])), "", headers).html.decode()


def _firecrawl(named: Item, about: Item) -> Item:
    url = _first(about, "url", "sourceurl")
    return {
        "url": url,
        # `html` is cleaned, and by default lacks the header where a search box stands.
        "html": named.get("rawhtml") or named.get("html"),
        "status": about.get("statuscode"),
        "content_type": about.get("contenttype"),
        "redirected_from": None if url == about["sourceurl"] else about["sourceurl"],
        "error": about.get("error"),
    }


def _katana(named: Item) -> Item:
    response = by_letters(named.get("response"))
    headers = by_letters(response.get("headers"))
    return {
        "url": by_letters(named["request"])["endpoint"],
        "html": response.get("body", ""),
        "status": response.get("statuscode"),
        "content_type": _header(headers, "contenttype"),
        "location": _header(headers, "location"),
        "fetched_at": _likely_date(named, ("timestamp",)),
        "error": named.get("error") or (None if response else "no response"),
    }


def _likely_html(named: Item) -> object:
    values = [single(named[name]) for name in _HTML_NAMES if name in named]
    return "" if values == [""] else _only([value for value in values if is_markup(value)])


def _likely_date(named: Item, names: tuple[str, ...] = _DATE_NAMES) -> float | None:
    """Return the first plausible date in these fields, or None.

    The fields are only guesses, and may hold a duration, so a bad value never costs the page.
    """
    for name in filter(named.get, names):
        with suppress(Unreadable):
            if (date := parse_date(single(named[name]), name)) > _YEAR_1990:
                return date
    return None


def _header(headers: Item, name: str) -> str | None:
    value = headers.get(name)
    value = value[-1] if isinstance(value, list) and value else value
    return value if isinstance(value, str) else None


def _blank(value: object) -> bool:
    return value is None or value == ""


def _first(named: Item, *names: str) -> object:
    return next((named[name] for name in names if not _blank(named.get(name))), None)


def _only(values: list[object]) -> object:
    """The one text among the candidates. With two that differ, the user has to choose."""
    texts = {value for value in values if value and isinstance(value, str)}
    return texts.pop() if len(texts) == 1 else None
