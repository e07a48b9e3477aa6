"""Each page's parent, read from the direction of links.

A template puts the way up (a breadcrumb, an "Up" link) at the same place on every child. The
parent lists each child at a different place. So of two pages that link to each other, the parent
is the one that many pages link to from the same place.
"""

import itertools

import numpy as np
from scipy import sparse

from formgrove.models.sections.arrays import NONE, Flags, Ints, Sparse

_SITE_WIDE_SHARE = 0.8
_FEWEST_CHILDREN = 2
_LEAST_IMBALANCE = 2


def infer_parents(links: Sparse) -> Ints:
    """Return each page's parent, or NONE. The result has no cycles."""
    count = links.shape[0]
    parents = np.full(count, NONE)
    if not links.nnz:
        return parents
    edges = links.tocoo()
    source, target, place = edges.row, edges.col, edges.data
    site_wide = np.bincount(target, minlength=count) > _SITE_WIDE_SHARE * count
    slots = target.astype(np.int64) * (int(place.max()) + 2) + place
    support = _count_near(slots, slots)
    support_back = sparse.csr_array((support, (source, target)), shape=links.shape)[target, source]
    is_listed = support_back > 0
    climbs = is_listed & (support >= _LEAST_IMBALANCE * support_back)
    # A page that its parent lists only on a later page of results still links from that place.
    is_way_up = (_count_near(slots, slots[climbs]) >= _FEWEST_CHILDREN) & (climbs | ~is_listed)
    is_way_up &= ~site_wide[source] & ~site_wide[target]
    _follow_breadcrumbs(parents, source[is_way_up], target[is_way_up], place[is_way_up])

    # A first child links to its parent as "previous", and so from a place of its own.
    children = np.bincount(parents[parents != NONE], minlength=count)
    adopts = is_listed & (children[target] >= _FEWEST_CHILDREN) & (parents[target] != source)
    adopts &= ~site_wide[source] & (children[source] == 0)
    _adopt(parents, source, target, adopts, preference=place)
    # A menu on every page hides the breadcrumb, which leaves the shortest list to go by.
    lists = is_listed & site_wide[target] & ~site_wide[source]
    _adopt(parents, source, target, lists, preference=np.diff(links.indptr)[target])
    _break_cycles(parents)
    return parents


def roots_of(parents: Ints) -> Ints:
    """Return each page's topmost ancestor, which may be itself."""
    roots = np.where(parents == NONE, np.arange(len(parents)), parents)
    for _ in range(len(parents).bit_length()):
        roots = roots[roots]
    return roots


def parents_among(parents: Ints, pages: Ints) -> Ints:
    """Return the parents of sorted `pages` as positions among them, or NONE."""
    at = np.searchsorted(pages, parents[pages]).clip(max=len(pages) - 1)
    return np.where(pages[at] == parents[pages], at, NONE)


def _count_near(slots: Ints, among: Ints) -> Ints:
    """Count links to the same page from the same place, give or take one."""
    among = np.sort(among)
    distinct, inverse = np.unique(slots, return_inverse=True)
    counts = np.searchsorted(among, distinct + 1, "right") - np.searchsorted(among, distinct - 1)
    return counts[inverse]


def _follow_breadcrumbs(parents: Ints, source: Ints, target: Ints, place: Ints) -> None:
    """Take a page's first way up, then each adjoining one that leads back to the last."""
    order = np.lexsort((place, source))
    ways = list(zip(*(column[order].tolist() for column in (source, target, place)), strict=True))
    climbs = {(page, above) for page, above, _ in ways}
    for page, own_ways in itertools.groupby(ways, key=lambda way: way[0]):
        _, parent, last_place = next(own_ways)
        for _, above, at in own_ways:  # noqa: B031
            if at == last_place + 1 and (above, parent) in climbs:
                parent, last_place = above, at
        parents[page] = parent


def _adopt(parents: Ints, source: Ints, target: Ints, allowed: Flags, *, preference: Ints) -> None:
    offers = np.flatnonzero(allowed & (parents[source] == NONE))
    offers = offers[np.argsort(preference[offers], kind="stable")]
    orphans, first = np.unique(source[offers], return_index=True)
    parents[orphans] = target[offers[first]]


def _break_cycles(parents: Ints) -> None:
    """Free the page of each cycle that has most children."""
    children = np.bincount(parents[parents != NONE], minlength=len(parents))
    ends = np.unique(roots_of(parents))
    for start in ends[parents[ends] != NONE].tolist():
        cycle = [start]
        while (above := int(parents[cycle[-1]])) not in (start, NONE):
            cycle.append(above)
        if above == start:
            parents[max(cycle, key=lambda page: children[page])] = NONE
