"""Finding the *ways up*: links from a page to its parent, such as a breadcrumb or an "Up" link.

A link's *place* is its rank among its page's distinct links. A template puts the way up at the same
place on every child, while the parent lists each child at a different place. So of two pages that
link to each other, the parent is the one that many pages link to from the same place.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from formgrove.models.arrays import UNASSIGNED, Integers, Mask, Sparse
from formgrove.models.sections import tuning
from formgrove.models.sections.matrices import menu_items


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


def infer_parents(places: Sparse) -> Integers:
    """Return the parent, or -1, of each column of `Site.places`. Parents may form a cycle."""
    fetched, count = places.shape
    parents = np.full(count, UNASSIGNED)
    if not places[:, :fetched].nnz:
        return parents
    is_general = menu_items(places)
    is_general[:fetched] |= np.diff(places[:, :fetched].indptr) > tuning.SITE_WIDE_SHARE * fetched
    starts = np.pad(places.indptr, (0, count - fetched), "edge")
    places = sparse.csr_array((places.data, places.indices, starts), shape=(count, count))
    edges = places.tocoo()
    order = np.lexsort((edges.data, edges.row))
    source, target = edges.row[order], edges.col[order]
    is_mutual, is_specific = places[target, source] > 0, ~is_general[source] & ~is_general[target]
    links = Links(source, target, edges.data[order], is_mutual, is_specific, target < fetched)
    del edges, order
    _follow_breadcrumbs(parents, links, places)
    _free_heads_missing_from_breadcrumbs(parents, places)
    # A contents page links to its first chapter as "next", beside the place of a way up. Of two
    # pages that are each other's parent, the real one lists more of the other's children.
    above = np.append(parents, UNASSIGNED)
    lists_below = above[above[target]] == source
    n_listed = np.bincount(source[lists_below & (parents[source] != target)], minlength=count)
    is_circular = (above[parents] == np.arange(count)) & (n_listed >= n_listed[parents])
    return np.where(is_circular, UNASSIGNED, parents)


def _follow_breadcrumbs(parents: Integers, links: Links, places: Sparse) -> None:
    """Give each page the last step of its breadcrumb as its parent.

    A breadcrumb starts at the page's first link to a likely parent. It continues through each
    adjacent link whose target links back to the step before.
    """
    likely, usual = _ways_up(links, len(parents))
    back = places[links.target, np.roll(links.target, 1)]
    leads_back = ((back > 0) & (back <= links.place)) | ~links.is_fetched
    columns = (links.source, links.target, links.place, usual, leads_back, links.is_fetched)
    last = (UNASSIGNED, 0)
    for page, above, place, starts, goes_on, is_fetched in zip(
        *(column[likely].tolist() for column in columns), strict=True
    ):
        goes_on &= last == (page, place - 1)
        if goes_on and not is_fetched:
            parents[above] = parents[page]
        if goes_on or (starts and last[0] != page):
            parents[page], last = above, (page, place)
    # A top-level page has no breadcrumb, so a link in its text can be mistaken for one. A page with
    # children therefore keeps its parent only if that parent links back.
    heads = np.intersect1d(
        parents, np.intersect1d(links.source, np.flatnonzero(parents != UNASSIGNED))
    )
    heads = heads[np.diff(places.indptr)[parents[heads]] > 0]
    if len(heads):
        parents[heads[places[parents[heads], heads] == 0]] = UNASSIGNED


def _ways_up(links: Links, count: int) -> tuple[Mask, Mask]:
    """Return the links that look like ways up, and those of them at the template's usual place."""
    place = links.place
    slots = links.target.astype(np.int64) * (int(place.max()) + 2) + place
    count_near = _counter_near(slots)
    support = count_near(slots)
    supports = sparse.csr_array((support, (links.source, links.target)), shape=(count, count))
    reverse = supports[links.target, links.source]
    climbs = links.is_mutual & (support >= tuning.LEAST_UP_LINK_IMBALANCE * reverse)
    # A child that is listed only on a later page of results still links from the same place.
    likely: Mask = links.is_specific & (count_near(slots[climbs]) >= tuning.FEWEST_CHILDREN)
    likely &= support > reverse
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


def _free_heads_missing_from_breadcrumbs(parents: Integers, places: Sparse) -> None:
    """Drop a page's parent if the breadcrumbs of the page's children leave that parent out.

    This applies only where breadcrumbs name every ancestor. It catches a top-level page whose text
    opens with a link, just where a breadcrumb would stand.
    """
    pages = np.flatnonzero((parents != UNASSIGNED) & (parents[parents] != UNASSIGNED))
    pages = pages[np.diff(places.indptr)[pages] > 0]
    if not len(pages):
        return
    heads, family, sizes = np.unique(parents[pages], return_inverse=True, return_counts=True)
    is_named = np.bincount(family, places[pages, parents[heads][family]] > 0) > sizes / 2
    if is_named.mean() > 0.5:
        parents[heads[~is_named & (sizes >= tuning.FEWEST_CHILDREN)]] = UNASSIGNED
