"""What every crawler format is read into."""

from typing import TypeAlias

import msgspec
from msgspec.structs import replace

_LONGEST_CRAWL_NAME = 200


class CrawlRecord(msgspec.Struct, frozen=True, kw_only=True):
    """One fetch, as a crawler reported it."""

    url: str
    """The address that gave this response, after any redirects that the crawler followed."""
    html: bytes = b""
    """The body as valid UTF-8. Empty when there was none, or when it was not HTML."""
    status: int = 200
    content_type: str | None = None
    """The media type, in lower case and without parameters, when the crawler gave one."""
    fetched_at: float | None = None
    """Seconds since the epoch: the record's own date, else that of its envelope."""
    redirected_from: tuple[str, ...] = ()
    location: str | None = None
    """Where a 3xx response points. It may be relative to `url`."""
    backlinks: tuple[str, ...] = ()
    searchable: bool | None = None
    error: str | None = None
    """Why the fetch failed, in the crawler's words. There is then no HTML, and maybe no URL."""
    position: str = ""
    """Where the record stood in its input, in words: "crawl.jsonl, line 12"."""
    charset: str | None = None
    """The encoding that the server declared. A browser sends the page's forms in it."""
    request_method: str = "GET"
    """Only the reply to a GET is the page at `url`."""
    html_truncated: bool = False
    """Whether the crawler kept only the start of the body."""
    warning: str | None = None
    """What the user should know about the input around this record."""
    crawl: str | None = None
    """The name of the crawl that made the fetch."""


class BadRecord(msgspec.Struct, frozen=True, kw_only=True):
    """Input that could not be read as a record."""

    reason: str
    position: str = ""
    url: str | None = None
    raw: bytes = b""
    """The input itself, when it is small enough to keep."""
    fetched_at: float | None = None
    """The date of its envelope, in seconds since the epoch."""


Record: TypeAlias = CrawlRecord | BadRecord


def crawl_name(text: str) -> str:
    """Return a crawl's name without the spaces around it, or raise ValueError."""
    if not (0 < len(name := text.strip()) <= _LONGEST_CRAWL_NAME and name.isprintable()):
        raise ValueError(f"a crawl's name is one line of 1 to {_LONGEST_CRAWL_NAME} characters")
    return name


def in_crawl(record: Record, crawl: str | None) -> Record:
    """Return the record with this crawl, unless it names its own."""
    if crawl and isinstance(record, CrawlRecord) and not record.crawl:
        return replace(record, crawl=crawl)
    return record


def within(name: str, record: Record) -> Record:
    """Return the record with the name of its file or message at the start of its position."""
    return replace(record, position=", ".join(filter(None, (name, record.position))))


def weight(record: Record) -> int:
    """Return the bytes that a record adds to a batch."""
    return len(record.html if isinstance(record, CrawlRecord) else record.raw)
