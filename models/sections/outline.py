"""Each page's parent, read from the direction of links.

A template puts the way up (a breadcrumb, an "Up" link) at the same place on every child. The
parent lists each child at a different place. So of two pages that link to each other, the parent
is the one that many pages link to from the same place.
"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from formgrove.models.sections.arrays import NONE, Flags, Ints, Sparse
from formgrove.models.sections.forest import break_cycles
from formgrove.models.sections.similarity import membership

_SITE_WIDE_SHARE = 0.8
_FEWEST_CHILDREN = 2
_LEAST_IMBALANCE = 2
_LEAST_CONCENTRATION = 0.3
_LEAST_SHARE_OF_PLACE = 0.4


@dataclass(frozen=True)
class _Links:
    """A site's links as columns, in reading order."""

    source: Ints
    target: Ints
    place: Ints
    place_back: Ints
    """Where the target links to the source, or 0."""
    is_specific: Flags
    """Whether neither end is a menu item or a site map."""


def infer_parents(places: Sparse) -> Ints:
    """Return each page's parent, or NONE, given `Site.links`. The result has no cycles."""
    count = places.shape[0]
    parents = np.full(count, NONE)
    if not places.nnz:
        return parents
    edges = places.tocoo()
    order = np.lexsort((edges.data, edges.row))
    source, target = edges.row[order], edges.col[order]
    in_menu = np.bincount(target, minlength=count) > _SITE_WIDE_SHARE * count
    lengths = np.diff(places.indptr)
    is_general = in_menu | (lengths > _SITE_WIDE_SHARE * count)
    is_specific = ~is_general[source] & ~is_general[target]
    links = _Links(source, target, edges.data[order], places[target, source], is_specific)

    _follow_breadcrumbs(parents, links, _ways_up(links, count))
    break_cycles(parents)
    _adopt(parents, links, _first_children(parents, links, places), preference=links.place)
    # A menu on every page hides the breadcrumb, which leaves the shortest list to go by.
    listed = (links.place_back > 0) & in_menu[target] & ~is_general[source]
    _adopt(parents, links, listed & ~np.isin(source, parents), preference=lengths[target])
    break_cycles(parents)
    return parents


def _ways_up(links: _Links, count: int) -> Flags:
    slots = links.target.astype(np.int64) * (int(links.place.max()) + 2) + links.place
    support = _count_near(slots, slots)
    supports = sparse.csr_array((support, (links.source, links.target)), shape=(count, count))
    is_listed = links.place_back > 0
    climbs = is_listed & (support >= _LEAST_IMBALANCE * supports[links.target, links.source])
    # A child that is listed only on a later page of results still links from the same place.
    is_way_up: Flags = links.is_specific & (climbs | ~is_listed)
    is_way_up &= _count_near(slots, slots[climbs]) >= _FEWEST_CHILDREN
    # A page that is merely popular is linked to from all sorts of places.
    is_way_up &= support >= _LEAST_CONCENTRATION * np.bincount(links.target)[links.target]
    # Cross-references line up by chance, at places where most pages have no way up.
    share = np.bincount(links.place, is_way_up) / (np.bincount(links.place) + 5)
    return is_way_up & (share[links.place] >= _LEAST_SHARE_OF_PLACE)


def _count_near(slots: Ints, among: Ints) -> Ints:
    """Count links to the same page from the same place, give or take one."""
    among = np.sort(among)
    distinct, inverse = np.unique(slots, return_inverse=True)
    counts = np.searchsorted(among, distinct + 1, "right") - np.searchsorted(among, distinct - 1)
    return counts[inverse]


def _follow_breadcrumbs(parents: Ints, links: _Links, is_way_up: Flags) -> None:
    """Take a page's first way up, then each adjoining one that leads back to the last."""
    columns = (column[is_way_up].tolist() for column in (links.source, links.target, links.place))
    ways = list(zip(*columns, strict=True))
    climbs = {(page, above) for page, above, _ in ways}
    last_place = 0
    for page, above, place in ways:
        if parents[page] == NONE or (place == last_place + 1 and (above, parents[page]) in climbs):
            parents[page], last_place = above, place


def _first_children(parents: Ints, links: _Links, places: Sparse) -> Flags:
    """A first child links to its parent as "previous", and so from a place of its own."""
    families = membership(parents, len(parents))
    children = np.diff(families.indptr)
    is_first: Flags = links.is_specific & (links.place_back > 0) & (parents[links.source] == NONE)
    is_first &= children[links.target] >= _FEWEST_CHILDREN
    is_first &= parents[links.target] != links.source
    # A page with a family of its own moves only under one that lists that family too.
    heads = np.flatnonzero(is_first & (children[links.source] > 0))
    page, above = links.source[heads], links.target[heads]
    listed = (places[above] > 0).multiply(families[page]).sum(axis=1)
    is_first[heads] = listed >= children[page] / 2
    return is_first


def _adopt(parents: Ints, links: _Links, allowed: Flags, *, preference: Ints) -> None:
    offers = np.flatnonzero(allowed & (parents[links.source] == NONE))
    offers = offers[np.argsort(preference[offers], kind="stable")]
    orphans, first = np.unique(links.source[offers], return_index=True)
    parents[orphans] = links.target[offers[first]]
