"""Why input is refused. These never leave the package: each becomes a BadRecord's reason."""

import json


class Unreadable(Exception):
    """One record can't be read. The message says why, in words for the user."""


class Damaged(Unreadable):
    """Bytes are missing from the stream at this point, so a reader has lost its place."""


def quote(value: object) -> str:
    """Show a value in a reason: as JSON, in ASCII, and briefly.

    What an object or list holds is left out, since it may be a request's headers.
    """
    if isinstance(value, dict | list):
        return "an object" if isinstance(value, dict) else "a list"
    text = json.dumps(value[:80] if isinstance(value, str) else value)
    return text if len(text) <= 60 else f"{text[:57]}..."
