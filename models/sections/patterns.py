"""Completing a section's URL pattern."""

import re

START = r"^https?://(?:www\.)?"


def with_front_page(pattern: str | None, url: str) -> str | None:
    """Return a pattern that matches the section's front page too, as an allow list must.

    >>> with_front_page(START + "a/sql-", "https://a/sql.html")
    '^https?://(?:www\\\\.)?(?:a/sql-|a/sql\\\\.html$)'
    """
    if pattern is None or not url or re.match(pattern, url):
        return pattern
    address = url.partition("://")[2].removeprefix("www.")
    return f"{START}(?:{pattern.removeprefix(START)}|{re.escape(address)}$)"
