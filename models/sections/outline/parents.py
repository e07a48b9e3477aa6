"""Inferring each page's parent from the order and direction of a site's links."""

import numpy as np
from scipy import sparse

from formgrove.models.arrays import UNASSIGNED, Integers, Mask, Sparse
from formgrove.models.sections import tuning
from formgrove.models.sections.matrices import membership, menu_items
from formgrove.models.sections.outline.forest import break_cycles, depths_of, pages_headed, roots_of
from formgrove.models.sections.outline.menu_breadcrumbs import follow_menu_breadcrumbs
from formgrove.models.sections.outline.ways_up import (
    Links,
    in_reading_order,
    places_from_the_end,
    ways_up,
)
from formgrove.models.sections.site import Repeats


def infer_parents(fetched_links: Sparse, unfetched_links: Sparse, menu_steps: Repeats) -> Integers:
    """Return the parent, or -1, of each page and then of each unfetched URL. It has no cycles."""
    fetched = fetched_links.shape[0]
    count = fetched + unfetched_links.shape[1]
    parents = np.full(count, UNASSIGNED)
    if not fetched_links.nnz:
        follow_menu_breadcrumbs(parents, menu_steps, fetched)
        break_cycles(parents)
        return parents
    places = sparse.hstack([fetched_links, unfetched_links], format="csr")
    places.resize(count, count)
    in_menu = np.append(menu_items(fetched_links), menu_items(unfetched_links))
    is_site_map = np.zeros(count, bool)
    is_site_map[:fetched] = np.diff(fetched_links.indptr) > tuning.SITE_WIDE_SHARE * fetched
    links = in_reading_order(places, in_menu | is_site_map, fetched)
    _follow_breadcrumbs(parents, links, places)
    _free_heads_missing_from_breadcrumbs(parents, places)
    if np.mean(parents[:fetched] != UNASSIGNED) < 0.5:
        _follow_footers(parents, links)
        _follow_tables_of_contents(parents, links, places)
    break_cycles(parents)
    _lift_contents_pages(parents, links)
    _adopt_unfetched_parents(parents, links, places)
    _adopt_first_children(parents, links, places)
    break_cycles(parents)
    follow_menu_breadcrumbs(parents, menu_steps, fetched)
    break_cycles(parents)
    _adopt_by_menu_items(parents, links, in_menu, is_site_map)
    break_cycles(parents)
    return parents


def _follow_breadcrumbs(parents: Integers, links: Links, places: Sparse) -> None:
    """Give each page the last step of its breadcrumb as its parent.

    A breadcrumb starts at the page's first link to a likely parent. It continues through each
    adjacent link whose target links back to the step before.
    """
    likely, usual = ways_up(links, links.place, len(parents))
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


def _follow_footers(parents: Integers, links: Links) -> None:
    """Set missing parents from links to a parent that stand at the end of the page."""
    place = places_from_the_end(links)
    _adopt(parents, links, ways_up(links, place, len(parents))[1], preference=place)


def _follow_tables_of_contents(parents: Integers, links: Links, places: Sparse) -> None:
    """Make a table of contents the parent of the pages that it lists in their "next" order."""
    mutual = (places > 0).multiply(places.T > 0).tocsr()
    follows = mutual[links.target, np.roll(links.target, -1)]
    follows &= links.is_specific & np.roll(links.is_specific, -1)
    follows &= np.diff(links.source, append=UNASSIGNED) == 0
    runs = np.flatnonzero(np.diff(follows, prepend=False, append=False)).reshape(-1, 2)
    # The shortest list is the nearest ancestor's.
    for start, last in runs[np.argsort(runs[:, 1] - runs[:, 0], kind="stable")].tolist():
        entries = links.target[start : last + 1]
        links_back = links.is_mutual[start : last + 1]
        # Only the first entry has the head as its "previous". In a menu, all link to each other.
        if links_back[0] and links_back.sum() <= (len(entries) + 1) / 2:
            parents[entries[parents[entries] == UNASSIGNED]] = links.source[start]


def _lift_contents_pages(parents: Integers, links: Links) -> None:
    """Swap a contents page with its first chapter, where the chapter was taken for its parent.

    The page's "next" link to the chapter stands beside the place where the chapter's children link
    to their parent, and so looks like such a link. The mistake shows when that page alone lists the
    chapter's children, and the chapter lists few of the page's.
    """
    count = len(parents)
    children = np.bincount(parents + 1, minlength=count + 1)[1:]
    own, other = parents[links.source], parents[links.target]
    siblings_listed = np.bincount(links.source[(own == other) & (own != UNASSIGNED)], None, count)
    listed_from_above = np.bincount(
        other[(other >= 0) & (parents[other] == links.source)], None, count
    )
    lists_family = siblings_listed >= np.maximum(children[parents] / 2, tuning.FEWEST_CHILDREN)
    is_alone = np.bincount(parents[lists_family], minlength=count)[parents] == 1
    for page in np.flatnonzero(lists_family & is_alone & (listed_from_above < children / 2)):
        below = parents[page]
        parents[page], parents[below] = parents[below], page


def _adopt_first_children(parents: Integers, links: Links, places: Sparse) -> None:
    """Set the parent of each first child in a sequence of pages.

    A first child links to its parent as "previous", and so not from the place that its siblings do.
    """
    families = membership(parents, len(parents))
    children = np.diff(families.indptr)
    is_first = links.is_specific & links.is_mutual & (parents[links.source] == UNASSIGNED)
    is_first &= children[links.target] >= tuning.FEWEST_CHILDREN
    is_first &= parents[links.target] != links.source
    # A page that has children moves only under a page that lists half of those children too.
    heads = np.flatnonzero(is_first & (children[links.source] > 0))
    page, above = links.source[heads], links.target[heads]
    listed = (places[above] > 0).multiply(families[page]).sum(axis=1)
    is_first[heads] = listed >= children[page] / 2
    _adopt(parents, links, is_first, preference=links.place)


def _adopt_unfetched_parents(parents: Integers, links: Links, places: Sparse) -> None:
    """Find a parent for each unfetched page that has children, among the pages that list it."""
    has_children = np.bincount(parents + 1, minlength=len(parents) + 1)[1:] > 0
    at = np.flatnonzero(~links.is_fetched & has_children[links.target])
    # A first child links to the unfetched page as "previous", beside its siblings' place for it.
    slots = links.target[at].astype(np.int64) * (int(links.place.max()) + 2) + links.place[at]
    of_children = slots[parents[links.source[at]] == links.target[at]]
    leads_up = np.isin(slots, np.concatenate([of_children - 1, of_children, of_children + 1]))
    first = at[leads_up & (parents[links.source[at]] == UNASSIGNED)]
    parents[links.source[first]] = links.target[first]
    break_cycles(parents)
    at = at[~leads_up & (parents[links.target[at]] == UNASSIGNED)]
    lister, orphan = links.source[at], links.target[at]
    beside = (at + np.array([[-1], [1], [-2], [2]])) % len(links.source)
    above = np.where(links.source[beside] == lister, parents[links.target[beside]], UNASSIGNED)
    offspring = (above != UNASSIGNED) & ((above == lister) | (parents[above] == lister))
    # A two-level table of contents lists the unfetched page's own children beside it.
    own = (above == orphan).sum(axis=0)
    is_unfetched = np.isin(above, links.target[~links.is_fetched]) & (above != orphan)
    votes = (offspring | is_unfetched).sum(axis=0) + 2 * own
    votes[roots_of(parents)[lister] == orphan] = 0
    # A lister of most of the unfetched page's children is an ancestor, and overrules other listers.
    families = membership(parents, len(parents))
    listed = (places[lister] > 0).multiply(families[orphan]).sum(axis=1)
    children = np.diff(families.indptr)
    is_index = (listed > 0) & (children[lister] < tuning.FEWEST_CHILDREN) & (own == 0)
    votes[is_index] = 0
    is_ancestor = (listed > children[orphan] / 2) & (votes > 0)
    votes[~is_ancestor & np.isin(orphan, orphan[is_ancestor])] = 0
    # A stray link beside a table of contents must not move a branch over half the lister's size.
    sizes = pages_headed(parents, len(parents))
    votes[(own == 0) & (sizes[orphan] > sizes[lister] / 2) & ~is_unfetched.any(axis=0)] = 0
    # A page that is listed among another unfetched page's children is taken for their sibling.
    sibling_of = np.where(is_unfetched[:2], above[:2], UNASSIGNED).max(axis=0)
    offered = np.where((sibling_of != UNASSIGNED) & (own == 0), sibling_of, lister)
    # Every ancestor may list the unfetched page, and the deepest is its parent.
    order = np.lexsort((-votes, -depths_of(parents)[lister], -votes.clip(max=4)))
    order = order[votes[order] >= 2]
    orphans, best = np.unique(orphan[order], return_index=True)
    parents[orphans] = offered[order[best]]


def _adopt_by_menu_items(parents: Integers, links: Links, in_menu: Mask, is_site_map: Mask) -> None:
    """Put a page without a parent under the menu item that lists it.

    A menu on every page already links to that item, which hides the breadcrumb's link.
    """
    count = len(parents)
    is_free = (parents == UNASSIGNED) & ~in_menu & ~is_site_map
    at = np.flatnonzero((in_menu & ~is_site_map)[links.source] & ~in_menu[links.target])
    roots = roots_of(parents)
    has_children = np.bincount(roots, minlength=count) > 1
    at = at[links.is_fetched[at] | has_children[links.target[at]]]
    item, entry = links.source[at], links.target[at]
    is_offer = is_free[entry] & (links.is_mutual | ~links.is_fetched)[at]
    offers = item[is_offer].astype(np.int64) * count + entry[is_offer]
    # A page that mostly links to other pages' children is an index or a glossary.
    is_own = np.isin(item.astype(np.int64) * count + roots[entry], offers) | (roots[entry] == item)
    is_offer &= (np.bincount(item, is_own) > np.bincount(item) / 2)[item]
    item, entry = item[is_offer], entry[is_offer]
    order = np.argsort(-np.bincount(item)[item], kind="stable")
    orphans, first = np.unique(entry[order], return_index=True)
    parents[orphans] = item[order[first]]


def _adopt(parents: Integers, links: Links, allowed: Mask, *, preference: Integers) -> None:
    """Give each page without a parent the allowed target that has the lowest preference."""
    offers = np.flatnonzero(allowed & (parents[links.source] == UNASSIGNED))
    offers = offers[np.argsort(preference[offers], kind="stable")]
    orphans, first = np.unique(links.source[offers], return_index=True)
    parents[orphans] = links.target[offers[first]]
