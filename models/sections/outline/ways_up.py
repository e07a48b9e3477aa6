"""Finding the *ways up*: links from a page to its parent, such as a breadcrumb or an "Up" link.

A link's *place* is its rank among its page's distinct links. A template puts the way up at the same
place on every child, while the parent lists each child at a different place. So of two pages that
link to each other, the parent is the one that many pages link to from the same place.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from formgrove.models.arrays import Integers, Mask, Sparse
from formgrove.models.sections import tuning


@dataclass(frozen=True)
class Links:
    """A site's links as columns, in reading order."""

    source: Integers
    target: Integers
    place: Integers
    is_mutual: Mask
    is_specific: Mask
    """Whether neither end is a menu item or a site map."""
    is_fetched: Mask
    """Whether the target's own links are known."""


def in_reading_order(places: Sparse, is_general: Mask, fetched: int) -> Links:
    """Turn `Site.links` into columns."""
    edges = places.tocoo()
    order = np.lexsort((edges.data, edges.row))
    source, target = edges.row[order], edges.col[order]
    is_specific = ~is_general[source] & ~is_general[target]
    is_mutual = places[target, source] > 0
    return Links(source, target, edges.data[order], is_mutual, is_specific, target < fetched)


def places_from_the_end(links: Links) -> Integers:
    """Count places backwards, which lines up navigation that stands below the text."""
    last = np.searchsorted(links.source, links.source, "right") - 1
    return links.place[last] - links.place + 1


def ways_up(links: Links, place: Integers, count: int) -> tuple[Mask, Mask]:
    """Return the links that look like ways up, and those of them at the template's usual place."""
    slots = links.target.astype(np.int64) * (int(place.max()) + 2) + place
    count_near = _counter_near(slots)
    support = count_near(slots)
    supports = sparse.csr_array((support, (links.source, links.target)), shape=(count, count))
    climbs = links.is_mutual & (
        support >= tuning.LEAST_UP_LINK_IMBALANCE * supports[links.target, links.source]
    )
    # A child that is listed only on a later page of results still links from the same place.
    likely: Mask = links.is_specific & (count_near(slots[climbs]) >= tuning.FEWEST_CHILDREN)
    likely &= climbs | ~links.is_mutual
    # A page that is merely popular is linked to from all sorts of places.
    lines_up = (
        support >= tuning.LEAST_UP_LINK_CONCENTRATION * np.bincount(links.target)[links.target]
    )
    likely &= lines_up
    likely &= ~_is_tag(links, likely, supports)[links.target]
    # Cross-references line up by chance, at places where most pages have no way up.
    share = np.bincount(place, likely) / (np.bincount(place, links.is_fetched) + 5)
    at_usual_place = share[place] >= tuning.LEAST_UP_LINK_SHARE_OF_PLACE
    # An unfetched page's links back to its children are unknown, so only the place can show it.
    unseen = ~links.is_fetched & links.is_specific & lines_up & (support >= tuning.FEWEST_CHILDREN)
    likely |= unseen & at_usual_place
    usual = likely & at_usual_place
    return likely, usual | (likely & (count_near(slots[usual]) >= tuning.FEWEST_CHILDREN))


def _is_tag(links: Links, likely: Mask, linked: Sparse) -> Mask:
    """Mark the tag pages, which look like parents.

    A page has one parent but several tags, which come in any order and are not linked.
    """
    at = np.flatnonzero(likely[:-1] & likely[1:] & (np.diff(links.source) == 0))
    first, second = links.target[at], links.target[at + 1]
    count = linked.shape[0]
    if not len(at):
        return np.zeros(count, bool)
    apart = linked[first, second] + linked[second, first] == 0
    before, after = (np.bincount(side[apart], minlength=count) for side in (first, second))
    uses = np.bincount(links.target[likely], minlength=count)
    is_tag: Mask = (np.minimum(before, after) > 0) & (before + after > uses / 2)
    return is_tag


def _counter_near(slots: Integers) -> Callable[[Integers], Integers]:
    """Count links to the same page from the same place, give or take one."""
    distinct, inverse = np.unique(slots, return_inverse=True)

    def count(among: Integers) -> Integers:
        among = np.sort(among)
        ends = np.searchsorted(among, distinct + 1, "right")
        return (ends - np.searchsorted(among, distinct - 1))[inverse]

    return count
