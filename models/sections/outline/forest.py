"""Trees of pages, held as an array of each page's parent."""

import numpy as np

from formgrove.models.arrays import UNASSIGNED, Integers, Mask
from formgrove.models.sections import tuning


def roots_of(parents: Integers) -> Integers:
    """Return each page's topmost ancestor, which may be itself."""
    roots = np.where(parents == UNASSIGNED, np.arange(len(parents)), parents)
    for _ in range(len(parents).bit_length()):
        roots = roots[roots]
    return roots


def depths_of(parents: Integers) -> Integers:
    """Return each page's number of ancestors."""
    above = np.where(parents == UNASSIGNED, np.arange(len(parents)), parents)
    depths: Integers = (parents != UNASSIGNED).astype(np.int64)
    for _ in range(len(parents).bit_length()):
        depths, above = depths + depths[above], above[above]
    return depths


def parents_among(parents: Integers, pages: Integers) -> Integers:
    """Return the parents of sorted `pages` as positions among them, or UNASSIGNED."""
    at = np.searchsorted(pages, parents[pages]).clip(max=len(pages) - 1)
    return np.where(pages[at] == parents[pages], at, UNASSIGNED)


def with_unfetched_ancestors(parents: Integers, pages: Integers, fetched: int) -> Integers:
    """Return `pages`, then the unfetched pages just above them, numbered from `fetched`."""
    found = [pages]
    while len(above := np.unique(parents[found[-1]])) and above[-1] >= fetched:
        found.append(above[above >= fetched])
    return np.unique(np.concatenate(found))


def branches_of(
    parents: Integers, pages: Integers, in_menu: Mask, smallest: int
) -> tuple[Integers, Mask]:
    """Return the top page of each page's branch, and whether the page is in a tree at all.

    Branches start below the *trunk*: the pages that are ancestors of nearly all `pages`. A root
    above most pages is trunk too, if no other root has `smallest` pages. So is a menu item above
    most pages, if no other menu item has a sizeable branch.
    """
    count = len(pages)
    parents = parents_among(parents, with_unfetched_ancestors(parents, pages, len(in_menu)))
    in_tree = parents != UNASSIGNED
    sizes = pages_headed(parents, count)
    is_trunk = sizes >= max(tuning.TRUNK_SHARE * count, 2)
    if (~in_tree & (sizes >= smallest)).sum() == 1:
        is_trunk |= ~in_tree & (sizes >= max(count / 2, 2))
    menu_heads = np.flatnonzero((~in_tree & (sizes >= smallest))[:count] & in_menu[pages])
    menu_heads = menu_heads[
        sizes[menu_heads] >= tuning.RIVAL_SHARE * sizes[menu_heads].max(initial=0)
    ]
    if len(menu_heads) == 1:
        is_trunk[menu_heads] |= sizes[menu_heads] >= tuning.MENU_TRUNK_SHARE * count
    parents[is_trunk[parents]] = UNASSIGNED
    return roots_of(parents)[:count], (in_tree | is_trunk)[:count]


def pages_headed(parents: Integers, count: int) -> Integers:
    """Return the size of each page's subtree, itself included, among the first `count` pages."""
    sizes = (np.arange(len(parents)) < count).astype(np.int64)
    above = parents
    for _ in range(len(parents).bit_length()):
        has = above != UNASSIGNED
        sizes += np.bincount(above[has], sizes[has], len(parents)).astype(np.int64)
        above = np.where(has, above[above], UNASSIGNED)
    return sizes


def break_cycles(parents: Integers) -> None:
    """Break each cycle, in place, by making a root of its page with the most children."""
    children = np.bincount(parents[parents != UNASSIGNED], minlength=len(parents))
    ends = np.unique(roots_of(parents))
    for start in ends[parents[ends] != UNASSIGNED].tolist():
        cycle = [start]
        while (above := int(parents[cycle[-1]])) not in (start, UNASSIGNED):
            cycle.append(above)
        if above == start:
            parents[max(cycle, key=lambda page: children[page])] = UNASSIGNED
