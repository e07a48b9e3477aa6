"""What a list of sources or pages can be narrowed by, in commands, routes and Python alike."""

import re
from typing import TypedDict


class Filters(TypedDict, total=False):
    """A row must pass all that are not None. A page is judged by its main source."""

    domain: int | None
    """A merged domain's id stands for its successor."""
    topic: int | None
    """In this topic, or in one within it."""
    site: str | None
    crawl: str | None
    kind: str | None
    """`keyword` or `structured`."""
    access: str | None
    """`url`, `post`, `session` or `script`."""
    language: str | None
    """An ISO 639-1 code."""
    min_score: float | None
    max_score: float | None
    since: str | None
    """First seen then or later, as in `2025-01-31` or `2025-01-31T09:30:00Z`."""
    before: str | None
    seen_since: str | None
    """Last seen then or later, which leaves out the stale."""


def language_code(text: str) -> str:
    """Return the ISO 639-1 code in a tag such as `DE` or `pt-BR`, or raise ValueError."""
    if code := re.fullmatch(r"([a-z]{2})(?:[-_]\w+)?", text.strip().lower()):
        return code[1]
    raise ValueError(f"{text[:100]!a} is not a two-letter ISO 639-1 code, such as de")
