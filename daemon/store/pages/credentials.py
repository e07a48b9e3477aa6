"""Removing credentials from a rejected record, which is kept in whatever shape it came."""

import json
import re
from typing import Any

from formgrove.models.urls import without_credentials

_HIDDEN = "***"
_WORDS = (
    r"cookie|auth(?!or(?!i[sz]a))|token|secret|passw|pwd|credential|session|[cx]srf|signature"
    r"|(?:api|access|private)[-_]?key|(?:post|form|request)[-_]?(?:data|body)|payload|proxy"
)
_SECRET_NAME = re.compile(_WORDS, re.IGNORECASE)
_SECRET_IN_REQUEST = re.compile(rf"^(?:body|data|raw)\Z|{_WORDS}", re.IGNORECASE)
_HEADERS = re.compile(r"headers?$", re.IGNORECASE)
# Any header may be a login, so only those that say what the response is are kept.
_SECRET_HEADER = re.compile(r"^(?!(?:content[-_]\w+|location|date|last-modified)\Z)", re.IGNORECASE)
_HEADER_LINE = re.compile(r"^([\w-]+): .*", re.MULTILINE)
_PLACE_OF_A_SECRET = re.compile(
    rf"""(?:{_WORDS}|header|request)[\w-]{{0,40}}\\?["']?\s?[:=,;\t]|"value"|//[^\s/"]{{1,200}}@""".encode()
    + rb"|\\/\\/[^\s/]{1,200}@",
    re.IGNORECASE,
)


def without_secrets(record: bytes) -> bytes:
    """Return a record without its cookies, logins, tokens and posted data. Its HTML is kept.

    What is not JSON can't be replayed anyway, and is cut where the first secret may start.

    >>> without_secrets(b'{"url": "http://me:pw@a.example/", "headers": {"X-Key": "k"}}')
    b'{"url": "http://***@a.example/", "headers": {"X-Key": "***"}}'
    >>> without_secrets(b'{"url": 1, "Cookie": "id=7", "ht')
    b'{"url": 1, "***'
    """
    try:
        value = json.loads(record, strict=False)
        scrubbed = _scrub(value, _SECRET_NAME)
    except (ValueError, RecursionError):
        found = _PLACE_OF_A_SECRET.search(record)
        return record[: found.start()] + _HIDDEN.encode() if found else record
    return record if scrubbed == value else json.dumps(scrubbed).encode()


def _scrub(value: object, secret: re.Pattern[str]) -> object:
    """Hide the values of secret names, be they keys, `name` members, or the first of a pair."""
    match value:
        case {"name": str(name), "value": inner, **rest}:
            inner = _HIDDEN if secret.search(name) else inner
            shown: dict[Any, object] = {"name": name, "value": inner, **rest}
            return {key: _scrub_member(key, item, _SECRET_NAME) for key, item in shown.items()}
        case dict():
            return {key: _scrub_member(key, item, secret) for key, item in value.items()}
        case [str(name), str()] if name.replace("-", "").isalnum() and secret.search(name):
            return [name, _HIDDEN]
        case list():
            return [_scrub(item, secret) for item in value]
        case str():
            head, mark, markup = value.partition("<")
            head = _HEADER_LINE.sub(
                lambda line: f"{line[1]}: {_HIDDEN}" if secret.search(line[1]) else line[0], head
            )
            return without_credentials(head) + mark + markup
    return value


def _scrub_member(key: str, value: object, secret: re.Pattern[str]) -> object:
    if secret.search(key):
        return _HIDDEN
    if _HEADERS.search(key):
        return _scrub(value, _SECRET_HEADER)
    return _scrub(value, _SECRET_IN_REQUEST if key.lower() == "request" else _SECRET_NAME)
