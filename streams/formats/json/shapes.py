"""The JSON of known crawlers, and common field names, restated as the native record's fields.

Nothing is checked here but the shape: `native` checks the values.
"""

import re
from base64 import b64decode
from contextlib import suppress

from formgrove.streams.decoding.cursor import Cursor
from formgrove.streams.decoding.dates import parse_date
from formgrove.streams.decoding.text import is_html, media_type, valid_unicode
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
_CRAWLEE_NAMES = frozenset({"loadedurl", "crawl", "#debug", "#error"})
_YEAR_1990 = 631_152_000


def is_markup(value: object) -> bool:
    return isinstance(value, str) and _MARKUP.match(value) is not None


def restate(item: Item) -> Item:
    named = by_letters(item)
    if "endpoint" in by_letters(named.get("request")) and "url" not in named:
        return _katana(named)
    if "starteddatetime" in named and "request" in named and "url" not in named:
        return _har_entry(named)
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
    elif not _CRAWLEE_NAMES.isdisjoint(named):
        _add_crawlee_fields(named, fields)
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
        # Not "method", which is as often a form's or a recipe's.
        "request_method": _first(named, "requestmethod", "httpmethod")
        or by_letters(named.get("request")).get("method"),
        "html_truncated": named.get("htmltruncated"),
        "crawl": _first(named, "crawl", "crawlerid", "spider"),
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


def _add_crawlee_fields(named: Item, fields: Item) -> None:
    """Read the account of the request, which Apify's crawlers keep under `crawl` or `#debug`."""
    about = by_letters(named.get("crawl")) | by_letters(named.get("#debug"))
    asked = fields["url"] or about.get("url")
    fields["url"] = _first(named | about, "loadedurl") or asked
    if asked and asked != fields["url"]:
        fields["redirected_from"] = asked
    fields["status"] = fields["status"] or _first(about, "httpstatuscode", "statuscode")
    fields["fetched_at"] = fields["fetched_at"] or _likely_date(named | about, ("loadedtime",))
    fields["request_method"] = fields["request_method"] or about.get("method")
    if named.get("#error") is True:
        fields["failed"], fields["error"] = True, single(about.get("errormessages"))


def _har_entry(named: Item) -> Item:
    """Restate one entry of an HTTP Archive (HAR 1.2), as browsers' developer tools save it."""
    request, response = by_letters(named["request"]), by_letters(named.get("response"))
    content, pairs = by_letters(response.get("content")), response.get("headers")
    pairs = map(by_letters, pairs if isinstance(pairs, list) else ())
    headers = by_letters({str(pair.get("name")): pair.get("value") for pair in pairs})
    fields = {
        "url": request.get("url"),
        "status": response.get("status") or None,
        "content_type": _header(headers, "contenttype") or content.get("mimetype"),
        "location": response.get("redirecturl") or _header(headers, "location"),
        "fetched_at": named["starteddatetime"],
        "request_method": request.get("method"),
        "html": "",
    }
    if not str(fields["url"]).lower().startswith("http"):
        fields["error"] = "this is no request to a web server"
    elif not isinstance(fields["status"], int) or fields["status"] < 0:
        fields["status"] = None
        fields["error"] = _first(response, "error", "failuretext") or "no response"
    elif is_html(media_type(str(fields["content_type"] or "")) or "text/html"):
        text = content.get("text") or ""
        is_encoded = isinstance(text, str) and content.get("encoding") == "base64"
        fields["html"] = _from_base64(text, fields, "text") if is_encoded else text
    return fields


def _ache_html(named: Item, fields: Item) -> object:
    if "content" not in named:
        return named.get("responsebody", fields["html"])
    content = named["content"] or ""
    if not isinstance(content, str) or is_markup(content):
        return content
    return _from_base64(content, fields, "content")


def _from_base64(text: str, fields: Item, name: str) -> str:
    try:
        body = b64decode("".join(text.split()), validate=True)
    except ValueError:
        raise Unreadable(f'"{name}" is not base64, as this crawler writes it') from None
    url, headers = str(fields["url"]), {"content-type": str(fields["content_type"] or "")}
    return read_body(Cursor(iter([body])), valid_unicode(url), headers).html.decode()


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
        "request_method": by_letters(named["request"]).get("method"),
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
