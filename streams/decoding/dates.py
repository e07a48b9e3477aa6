"""Dates as crawlers write them. A wrong guess would let an old fetch replace a new one."""

import re
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime

from formgrove.streams.errors import Unreadable, quote

_LATEST = datetime(2200, 1, 1, tzinfo=UTC).timestamp()
# As seconds this is the year 5138, and as milliseconds 1973, before there was a web to crawl.
_FIRST_MILLISECOND = 1e11

_EPOCH = re.compile(r"[0-9]{9,13}(\.[0-9]+)?")
_DATE_IN_DIGITS = re.compile(r"(19|20)\d\d(0[1-9]|1[0-2])[0-3]\d(\d{4}|\d{6})?")
_DAY_OR_MONTH_FIRST = re.compile(r"\d\d?[-/.]\d\d?[-/.]\d\d")
# The standard library takes any zone that it doesn't know, such as CET, for UTC.
_RFC_2822 = re.compile(
    r"([A-Z]{3},?\s*)?\d\d?\s+[A-Z]{3}\s+\d{4}\s+\d\d?:\d\d(:\d\d)?"
    r"(\s+([-+]\d{4}(\s+\(\w+\))?|UTC?|GMT|Z|[ECMP][SD]T))?"
)
_ADVICE = "write it as 2025-01-31T09:30:00Z, or as epoch seconds or milliseconds"


def parse_date(value: object, field: str) -> float:
    """Seconds since the epoch, from ISO 8601, RFC 2822, or epoch seconds or milliseconds."""
    text = str(value).strip().upper()
    if _DATE_IN_DIGITS.fullmatch(text) or _DAY_OR_MONTH_FIRST.match(text):
        raise Unreadable(f'"{field}" is ambiguous: {quote(value)}; {_ADVICE}')
    try:
        if type(value) in (int, float) or _EPOCH.fullmatch(text):
            number = float(text)
            seconds = number / 1000 if number >= _FIRST_MILLISECOND else number
        else:
            seconds = _parse_calendar_date(text)
    except (ValueError, OverflowError):
        raise Unreadable(f'"{field}" is not a known date: {quote(value)}; {_ADVICE}') from None
    if not 0 <= seconds < _LATEST:
        raise Unreadable(f'"{field}" is not between 1970 and 2200: {quote(value)}; {_ADVICE}')
    return seconds


def _parse_calendar_date(text: str) -> float:
    if _RFC_2822.fullmatch(text):
        moment = parsedate_to_datetime(text)
    else:
        moment = datetime.fromisoformat(text.removesuffix(" UTC"))
    return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
