"""The links that lead from a page to its parent.

A template puts the way up (a breadcrumb, an "Up" link) at the same place on every child. The
parent lists each child at a different place. So of two pages that link to each other, the parent
is the one that many pages link to from the same place.
"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from formgrove.models.sections.arrays import Flags, Ints, Sparse

FEWEST_CHILDREN = 2
_LEAST_IMBALANCE = 2
_LEAST_CONCENTRATION = 0.3
_LEAST_SHARE_OF_PLACE = 0.4


@dataclass(frozen=True)
class Links:
    """A site's links as columns, in reading order."""

    source: Ints
    target: Ints
    place: Ints
    is_mutual: Flags
    is_specific: Flags
    """Whether neither end is a menu item or a site map."""


def in_reading_order(places: Sparse, is_general: Flags) -> Links:
    """Turn `Site.links` into columns."""
    edges = places.tocoo()
    order = np.lexsort((edges.data, edges.row))
    source, target = edges.row[order], edges.col[order]
    is_specific = ~is_general[source] & ~is_general[target]
    return Links(source, target, edges.data[order], places[target, source] > 0, is_specific)


def places_from_the_end(links: Links) -> Ints:
    """Count places backwards, which lines up navigation that stands below the text."""
    last = np.searchsorted(links.source, links.source, "right") - 1
    return links.place[last] - links.place + 1


def ways_up(links: Links, place: Ints, count: int) -> tuple[Flags, Flags]:
    """Return the links that look like ways up, and those of them at the template's usual place."""
    slots = links.target.astype(np.int64) * (int(place.max()) + 2) + place
    support = _count_near(slots, slots)
    supports = sparse.csr_array((support, (links.source, links.target)), shape=(count, count))
    climbs = links.is_mutual & (support >= _LEAST_IMBALANCE * supports[links.target, links.source])
    # A child that is listed only on a later page of results still links from the same place.
    likely: Flags = links.is_specific & (_count_near(slots, slots[climbs]) >= FEWEST_CHILDREN)
    likely &= climbs | ~links.is_mutual
    # A page that is merely popular is linked to from all sorts of places.
    likely &= support >= _LEAST_CONCENTRATION * np.bincount(links.target)[links.target]
    # Cross-references line up by chance, at places where most pages have no way up.
    share = np.bincount(place, likely) / (np.bincount(place) + 5)
    usual = likely & (share[place] >= _LEAST_SHARE_OF_PLACE)
    return likely, usual | (likely & (_count_near(slots, slots[usual]) >= FEWEST_CHILDREN))


def _count_near(slots: Ints, among: Ints) -> Ints:
    """Count links to the same page from the same place, give or take one."""
    among = np.sort(among)
    distinct, inverse = np.unique(slots, return_inverse=True)
    counts = np.searchsorted(among, distinct + 1, "right") - np.searchsorted(among, distinct - 1)
    return counts[inverse]
