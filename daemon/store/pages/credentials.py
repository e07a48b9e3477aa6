"""Removing credentials from a rejected record, which is kept in whatever shape it came."""

import json
import re
from collections.abc import Callable
from typing import Any

from formgrove.models.urls import without_credentials

_HIDDEN = "***"
_WORDS = (
    r"cookie|auth(?!or(?!i[sz]a))|token|secret|passw|pwd|credential|session|[cx]srf|signature"
    r"|(?:api|access|private)[-_]?key|(?:post|form|request)[-_]?(?:data|body)|payload|proxy"
)
_SECRET_NAME = re.compile(_WORDS, re.IGNORECASE)
_HEADERS = re.compile(r"headers?$", re.IGNORECASE)
# Any header may be a login, so only those that say what the response is are kept.
_PLAIN_HEADER = re.compile(r"content[-_]\w+|location|date|last-modified", re.IGNORECASE)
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
        scrubbed = _scrub(value, _is_secret)
    except (ValueError, RecursionError):
        found = _PLACE_OF_A_SECRET.search(record)
        return record[: found.start()] + _HIDDEN.encode() if found else record
    return record if scrubbed == value else json.dumps(scrubbed).encode()


def _is_secret(name: str) -> bool:
    return bool(_SECRET_NAME.search(name))


def _is_secret_in_request(name: str) -> bool:
    return name.lower() in ("body", "data", "raw") or _is_secret(name)


def _is_secret_header(name: str) -> bool:
    return not _PLAIN_HEADER.fullmatch(name)


def _scrub(value: object, is_secret: Callable[[str], bool]) -> object:
    """Hide the values of secret names, be they keys, `name` members, or the first of a pair."""
    match value:
        case {"name": str(name), "value": inner, **rest}:
            shown: dict[Any, object] = {
                "name": name,
                "value": _HIDDEN if is_secret(name) else inner,
                **rest,
            }
            return {key: _scrub_member(key, item, _is_secret) for key, item in shown.items()}
        case dict():
            return {key: _scrub_member(key, item, is_secret) for key, item in value.items()}
        case [str(name), str()] if name.replace("-", "").isalnum() and is_secret(name):
            return [name, _HIDDEN]
        case list():
            return [_scrub(item, is_secret) for item in value]
        case str():
            head, mark, markup = value.partition("<")
            head = _HEADER_LINE.sub(lambda line: _scrub_line(line, is_secret), head)
            return without_credentials(head) + mark + markup
    return value


def _scrub_line(line: re.Match[str], is_secret: Callable[[str], bool]) -> str:
    return f"{line[1]}: {_HIDDEN}" if is_secret(line[1]) else line[0]


def _scrub_member(key: str, value: object, is_secret: Callable[[str], bool]) -> object:
    if is_secret(key):
        return _HIDDEN
    if _HEADERS.search(key):
        return _scrub(value, _is_secret_header)
    return _scrub(value, _is_secret_in_request if key.lower() == "request" else _is_secret)
