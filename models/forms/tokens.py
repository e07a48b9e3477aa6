"""Telling what a server generates afresh, such as a token, from what a person has named."""

import re

# Frameworks' names for a token or a page's state.
_STATE_NAME = re.compile(
    r"[cx]srf|token|nonce|authenticity|viewstate|eventvalidation|requestdigest"
    r"|sess(?:ion)?_?(?:id|key|conf)|phpsess|^(?:osc)?sid$|form_?(?:build_id|key|hash)",
    re.IGNORECASE,
)
_SEPARATORS = re.compile(r"[\W_]+")
# Letters and digits that take turns, or a long number. `address1` and `mp3` are neither.
_GENERATED = re.compile(r"[a-z]\d++[a-z]++\d|\d[a-z]++\d++[a-z]|\d{6}", re.IGNORECASE)
_SHORTEST_GENERATED = 5
_TOKEN = re.compile(r"[\w+/=.-]{24,}", re.ASCII)
_LONGEST_LASTING_VALUE = 2000


def looks_generated(text: str) -> bool:
    """Whether a part of a name or value seems random.

    >>> looks_generated("hp_kq7vx2"), looks_generated("ctl00_address2")
    (True, False)
    """
    parts = _SEPARATORS.split(text)
    return any(len(part) >= _SHORTEST_GENERATED and _GENERATED.search(part) for part in parts)


def is_token(text: str) -> bool:
    """Whether a value is long and random. A shorter one may be a lasting id."""
    return bool(_TOKEN.fullmatch(text)) and looks_generated(text) and text[0] != "/"


def is_state(name: str, value: str) -> bool:
    """Whether a hidden field holds what is stale by the next visit."""
    if len(value) > _LONGEST_LASTING_VALUE or _STATE_NAME.search(name):
        return True
    return is_token(value) or is_token(name)
