"""Parallel links (Lin, Yu, Han and Liu, section 3.2)."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable

SMALLEST_GROUP = 4
# Bounds the work per element. Larger siblings are page layout, not items of a list.
LARGEST_SHAPE = 400


def parallel_links(
    siblings: Iterable[tuple[int, int]], tags: list[str], link_places: list[int]
) -> list[tuple[int, ...]]:
    """Group the links that stand at the same place in siblings of the same shape.

    A sibling is a range of the page's `tags`, in which its links have `link_places`.
    """
    links_by_shape = defaultdict(list)
    for start, end in siblings:
        if end - start <= LARGEST_SHAPE:
            first = bisect_left(link_places, start)
            n_links = bisect_left(link_places, end, first) - first
            links_by_shape[n_links, " ".join(tags[start:end])].append(range(first, first + n_links))
    return [
        place
        for subtrees in links_by_shape.values()
        if len(subtrees) >= SMALLEST_GROUP
        for place in zip(*subtrees, strict=True)
    ]
