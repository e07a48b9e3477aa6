"""Pages that a browser saved: MHTML, or HTML that names its address in a comment."""

import re
from contextlib import suppress
from email import message_from_bytes
from email.utils import parsedate_to_datetime

from msgspec.structs import replace

from formgrove.streams.decoding.cursor import Cursor
from formgrove.streams.errors import Unreadable
from formgrove.streams.formats.responses import read_body
from formgrove.streams.limits import MAX_RECORD_BYTES, RECORD_TOO_LARGE
from formgrove.streams.records import BadRecord, Record

MHTML_START = re.compile(
    rb"(?i)\s*(?:From: |Subject: |Snapshot-Content|MIME-Version:|Content-Type: mu)"
)
# SingleFile's comment, Save Page WE's tag, and the comment of Chrome, Edge and Internet Explorer.
_ADDRESS = re.compile(
    rb"""(?is)(?:<!--\s*Page saved with SingleFile.{0,200}?url: *|<!--\s*saved from url=\(\d+\)"""
    rb"""|name="savepage-url" content=")(https?://[^\s"]+?)(?:\s|"|-->)"""
)
_DATE = re.compile(rb"saved date: *\w+ (\w+) (\d+) (\d+ [\d:]+) GMT([-+]\d{4})")


def stated_address(head: bytes) -> str | None:
    """Return the URL that the start of a saved page says it was saved from."""
    found = _ADDRESS.search(head)
    return found[1].decode(errors="replace") if found else None


def stated_date(head: bytes) -> float | None:
    found = _DATE.search(head)
    return _date_of(found.expand(rb"\2 \1 \3 \4").decode()) if found else None


def read_mhtml(cursor: Cursor) -> Record:
    """Return the first HTML part, which is the page. The others are its frames and images."""
    url = None
    try:
        raw = bytes(cursor.read(MAX_RECORD_BYTES))
        if not cursor.at_end():
            raise Unreadable(RECORD_TOO_LARGE)
        message = message_from_bytes(b"\r\n".join(map(bytes.rstrip, raw.lstrip().splitlines())))
        part = next((p for p in message.walk() if p.get_content_type() == "text/html"), message)
        address = part.get("Content-Location") or message.get("Snapshot-Content-Location", "")
        url, body = "".join(str(address).split()), part.get_payload(decode=True)
        if not (url.startswith("http") and isinstance(body, bytes)):
            raise Unreadable("this MHTML file has no HTML part with a Content-Location")
        page = read_body(Cursor(iter([body])), url, {"content-type": str(part["Content-Type"])})
        return replace(page, fetched_at=_date_of(str(message["Date"])), position="byte 0")
    except (Unreadable, RecursionError) as error:
        return BadRecord(reason=str(error), position="byte 0", url=url or None)


def _date_of(text: str) -> float | None:
    with suppress(ValueError, OverflowError):
        return parsedate_to_datetime(text).timestamp()
    return None
