"""A regular expression for the URLs of a section, which a crawler can allow or deny."""

import bisect
import os.path
import re

from formgrove.models.sections import tuning

START = r"^https?://(?:www\.)?"


def url_pattern(keys: list[str], sorted_site_keys: list[str]) -> str | None:
    """Return a pattern for a prefix that nearly all of a section has, and few other pages."""
    keys = sorted(keys)
    spare = int(len(keys) * (1 - tuning.URL_PATTERN_FIT) + 1e-9)
    prefixes = set()
    for skipped in {0, spare // 2, spare}:
        shared = os.path.commonprefix([keys[skipped], keys[skipped - spare - 1]])  # noqa: RUF071
        prefixes |= {shared[: end.end()] for end in re.finditer(r"[/?&=_.-]", shared)}
    fits = []
    for prefix in prefixes:
        inside, matched = _count_starting(keys, prefix), _count_starting(sorted_site_keys, prefix)
        if "/" in prefix[:-1] and inside >= tuning.URL_PATTERN_FIT * matched:
            # Of prefixes that fit equally well, a whole folder is likeliest to go on fitting.
            fits.append((inside / (matched + len(keys)), prefix.endswith("/"), len(prefix), prefix))
    if not fits:
        return None
    _, is_folder, _, prefix = max(fits)
    ending = r"(?:[/?]|$)" if is_folder else ""
    start = re.escape(prefix.removesuffix("/")).replace(r"/\?", r"/?\?")
    return START + start + ending


def as_prefixed(key: str) -> str:
    """Add a slash after a match key's path, so that `a?page=2` has the prefix `a/`."""
    path, mark, query = key.partition("?")
    return f"{path}/{mark}{query}"


def _count_starting(keys: list[str], prefix: str) -> int:
    return bisect.bisect_left(keys, prefix + "\U0010ffff") - bisect.bisect_left(keys, prefix)


def with_front_page(pattern: str | None, url: str) -> str | None:
    """Return a pattern that matches the section's front page too, as an allow list must.

    >>> with_front_page(START + "a/sql-", "https://a/sql.html")
    '^https?://(?:www\\\\.)?(?:a/sql-|a/sql\\\\.html$)'
    """
    if pattern is None or not url or re.match(pattern, url):
        return pattern
    address = url.partition("://")[2].removeprefix("www.")
    return f"{START}(?:{pattern.removeprefix(START)}|{re.escape(address)}$)"
