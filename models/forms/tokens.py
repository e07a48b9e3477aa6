"""Telling what a server generates afresh, such as a token, from what a person has named."""

import re

# Frameworks' names for a token or a page's state.
_STATE_NAME = re.compile(
    r"[cx]srf|token|nonce|authenticity|viewstate|eventvalidation|requestdigest"
    r"|sess(?:ion)?_?(?:id|key|conf)|phpsess|^(?:osc)?sid$|form_?(?:build_id|key|hash)",
    re.IGNORECASE,
)
# Parliaments and conferences have sessions too, with ids such as `2023`, `118-2` and `spring`.
_SESSION_ID = re.compile(r"session_?id", re.IGNORECASE)
_SESSION_OF_A_MEETING = re.compile(r"(?:\d{1,4}|[a-z]{3,9})(?:[-_/]\d{1,4})?", re.IGNORECASE)
_SEPARATORS = re.compile(r"[\W_]+")
_LETTERS_AND_DIGITS_IN_TURN = re.compile(r"[a-z]\d++[a-z]++\d|\d[a-z]++\d++[a-z]", re.IGNORECASE)
_LONG_NUMBER = re.compile(r"\d{6}")
_SHORTEST_RANDOM = 5
_TOKEN = re.compile(r"[\w+/=.-]{24,}", re.ASCII)
_LONGEST_LASTING_VALUE = 2000


def own_name(name: str) -> str:
    """Return a field's name without those of the ASP.NET containers around it."""
    return name.rpartition("$")[2]


def looks_random(text: str) -> bool:
    """Whether a part of a name or value is a jumble of letters and digits.

    >>> looks_random("hp_kq7vx2"), looks_random("ctl00_address2")
    (True, False)
    """
    if not _LETTERS_AND_DIGITS_IN_TURN.search(text):
        return False
    parts = (part for part in _SEPARATORS.split(text) if len(part) >= _SHORTEST_RANDOM)
    return any(map(_LETTERS_AND_DIGITS_IN_TURN.search, parts))


def looks_generated(text: str) -> bool:
    """Whether a name or value is random, or holds a long number such as the time."""
    return looks_random(text) or bool(_LONG_NUMBER.search(text))


def is_token(text: str) -> bool:
    """Whether a value is long and random. A shorter one may be a lasting id."""
    return bool(_TOKEN.fullmatch(text)) and looks_generated(text) and text[0] != "/"


def is_state(name: str, value: str) -> bool:
    """Whether a hidden field holds what is stale by the next visit."""
    if _SESSION_ID.fullmatch(name) and _SESSION_OF_A_MEETING.fullmatch(value):
        return False
    if len(value) > _LONGEST_LASTING_VALUE or _STATE_NAME.search(name):
        return True
    return is_token(value) or is_token(name)
