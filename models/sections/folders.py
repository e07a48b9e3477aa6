"""URL folders, as a proposal for sections and as patterns for a crawler."""

import bisect
import os.path
import re
from collections import Counter

import numpy as np

from formgrove.models.arrays import UNASSIGNED, Integers
from formgrove.models.sections import tuning
from formgrove.models.sections.patterns import START


def as_folder(key: str) -> str:
    """Return a match key as a folder path, so that the page `a/b` lies in the folder `a/b/`."""
    return key.partition("?")[0] + "/"


def folders_above(key: str) -> list[str]:
    """Return every folder that holds the page, innermost first.

    >>> folders_above("example.org/books?page=2")
    ['example.org/books/', 'example.org/']
    """
    path = as_folder(key)
    return [path[: slash.end()] for slash in re.finditer("/", path)][::-1]


def group_by_folder(paths: list[str], smallest: int) -> tuple[Integers, list[str]]:
    """Group pages by the first folder in which they differ. Returns parts and their folders."""
    inside = paths
    while True:
        depth = os.path.commonprefix(inside).rfind("/") + 1  # noqa: RUF071
        sizes = Counter(path[: path.find("/", depth) + 1] for path in inside)
        folders = sorted(name for name, size in sizes.items() if name and size >= smallest)
        # A few pages above one long chain of folders do not make that chain a section.
        if len(folders) != 1 or sizes[folders[0]] < 0.9 * len(paths):
            break
        inside = [path for path in inside if path.startswith(folders[0])]
    number = {name: part for part, name in enumerate(folders)}
    parts = [number.get(path[: path.find("/", depth) + 1], UNASSIGNED) for path in paths]
    return np.array(parts), folders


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
