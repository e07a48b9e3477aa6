"""The outline that a site's own navigation states: each page's parent."""

import numpy as np

from formgrove.models.sections.arrays import NONE, Flags, Ints, Sparse
from formgrove.models.sections.forest import break_cycles
from formgrove.models.sections.similarity import membership
from formgrove.models.sections.ways_up import (
    FEWEST_CHILDREN,
    Links,
    in_reading_order,
    places_from_the_end,
    ways_up,
)

_SITE_WIDE_SHARE = 0.8


def infer_parents(places: Sparse) -> Ints:
    """Return each page's parent, or NONE, given `Site.links`. The result has no cycles."""
    count = places.shape[0]
    parents = np.full(count, NONE)
    if not places.nnz:
        return parents
    in_menu = np.bincount(places.indices, minlength=count) > _SITE_WIDE_SHARE * count
    is_site_map = np.diff(places.indptr) > _SITE_WIDE_SHARE * count
    links = in_reading_order(places, in_menu | is_site_map)
    _follow_breadcrumbs(parents, links, places)
    if np.mean(parents != NONE) < 0.5:
        _follow_footers(parents, links)
        _follow_tables_of_contents(parents, links, places)
    break_cycles(parents)
    _adopt_first_children(parents, links, places)
    _adopt_by_menu_items(parents, links, in_menu, is_site_map)
    break_cycles(parents)
    return parents


def _follow_breadcrumbs(parents: Ints, links: Links, places: Sparse) -> None:
    """Take a page's first way up, then each adjoining one that leads back to the last."""
    likely, usual = ways_up(links, links.place, len(parents))
    back = places[links.target, np.roll(links.target, 1)]
    leads_back = (back > 0) & (back <= links.place)
    columns = (links.source, links.target, links.place, usual, leads_back)
    last = (NONE, 0)
    for page, above, place, starts, goes_on in zip(
        *(column[likely].tolist() for column in columns), strict=True
    ):
        if (goes_on and last == (page, place - 1)) or (starts and last[0] != page):
            parents[page], last = above, (page, place)
    # A top page has no breadcrumb, so its text starts where other pages have theirs.
    heads = np.intersect1d(parents, np.flatnonzero(parents != NONE))
    if len(heads):
        parents[heads[places[parents[heads], heads] == 0]] = NONE


def _follow_footers(parents: Ints, links: Links) -> None:
    """Look for ways up below the text."""
    place = places_from_the_end(links)
    _adopt(parents, links, ways_up(links, place, len(parents))[1], preference=place)


def _follow_tables_of_contents(parents: Ints, links: Links, places: Sparse) -> None:
    """Find parents that get no link back: they list, in order, the pages that "next" leads to."""
    mutual = (places > 0).multiply(places.T > 0).tocsr()
    follows = mutual[links.target, np.roll(links.target, -1)]
    follows &= links.is_specific & np.roll(links.is_specific, -1)
    follows &= np.diff(links.source, append=NONE) == 0
    runs = np.flatnonzero(np.diff(follows, prepend=False, append=False)).reshape(-1, 2)
    # The shortest list is the nearest ancestor's.
    for start, last in runs[np.argsort(runs[:, 1] - runs[:, 0], kind="stable")].tolist():
        entries = links.target[start : last + 1]
        links_back = links.is_mutual[start : last + 1]
        # Only the first entry has the head as its "previous". In a menu, all link to each other.
        if links_back[0] and links_back.sum() <= (len(entries) + 1) / 2:
            parents[entries[parents[entries] == NONE]] = links.source[start]


def _adopt_first_children(parents: Ints, links: Links, places: Sparse) -> None:
    """A first child links to its parent as "previous", and so from a place of its own."""
    families = membership(parents, len(parents))
    children = np.diff(families.indptr)
    is_first = links.is_specific & links.is_mutual & (parents[links.source] == NONE)
    is_first &= children[links.target] >= FEWEST_CHILDREN
    is_first &= parents[links.target] != links.source
    # A page with a family of its own moves only under one that lists that family too.
    heads = np.flatnonzero(is_first & (children[links.source] > 0))
    page, above = links.source[heads], links.target[heads]
    listed = (places[above] > 0).multiply(families[page]).sum(axis=1)
    is_first[heads] = listed >= children[page] / 2
    _adopt(parents, links, is_first, preference=links.place)


def _adopt_by_menu_items(parents: Ints, links: Links, in_menu: Flags, is_site_map: Flags) -> None:
    """A menu on every page hides the breadcrumb, so go by which of its items lists a page."""
    is_free = (parents == NONE) & ~in_menu & ~is_site_map
    listed = links.is_mutual & (in_menu & ~is_site_map)[links.target] & is_free[links.source]
    lengths = np.bincount(links.source, ~in_menu[links.target], len(parents))
    offered = np.bincount(links.target[listed], minlength=len(parents))
    # A page that mostly links to other pages' children is an index or a glossary.
    listed &= (offered > lengths / 2)[links.target]
    _adopt(parents, links, listed, preference=-offered[links.target])


def _adopt(parents: Ints, links: Links, allowed: Flags, *, preference: Ints) -> None:
    """Give each page without a parent the allowed target that has the lowest preference."""
    offers = np.flatnonzero(allowed & (parents[links.source] == NONE))
    offers = offers[np.argsort(preference[offers], kind="stable")]
    orphans, first = np.unique(links.source[offers], return_index=True)
    parents[orphans] = links.target[offers[first]]
