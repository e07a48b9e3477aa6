"""Parallel links (Lin, Yu, Han and Liu, section 3.2)."""

from collections import defaultdict
from typing import TypeAlias

SMALLEST_GROUP = 4
# Bounds the work per element. Larger siblings are page layout, not items of a list.
_LARGEST_SHAPE = 400

Subtree: TypeAlias = tuple[int, int, int, int]
"""Where a subtree starts and ends in the page's list of tags, then in its list of links."""


def parallel_links(siblings: list[Subtree], tags: list[str]) -> list[list[int]]:
    """Group the links that stand at the same place in siblings of the same shape."""
    if len(siblings) < SMALLEST_GROUP:
        return []
    links_by_shape = defaultdict(list)
    for start, end, first_link, last_link in siblings:
        if end - start <= _LARGEST_SHAPE:
            shape = (last_link - first_link, *tags[start:end])
            links_by_shape[shape].append(range(first_link, last_link))
    return [
        list(place)
        for subtrees in links_by_shape.values()
        if len(subtrees) >= SMALLEST_GROUP
        for place in zip(*subtrees, strict=True)
    ]
