"""Trees of pages, held as an array of each page's parent."""

import numpy as np

from formgrove.models.sections.arrays import NONE, Flags, Ints

_NEARLY_ALL = 0.9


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


def branches_of(parents: Ints, smallest: int) -> tuple[Ints, Flags]:
    """Return each page's branch below the trunk, and whether it is in a tree at all.

    The trunk is the pages that head nearly everything, or most pages with no rival of `smallest`.
    """
    parents = parents.copy()
    in_tree = parents != NONE
    is_root = True
    while True:
        branches = roots_of(parents)
        sizes = np.bincount(branches)
        share = 0.5 if is_root and (sizes >= smallest).sum() == 1 else _NEARLY_ALL
        if sizes.max() < max(share * len(parents), 2):
            return branches, in_tree
        in_tree[sizes.argmax()] = True
        parents[parents == sizes.argmax()] = NONE
        is_root = False


def break_cycles(parents: Ints) -> None:
    """Free the page of each cycle that has most children."""
    children = np.bincount(parents[parents != NONE], minlength=len(parents))
    ends = np.unique(roots_of(parents))
    for start in ends[parents[ends] != NONE].tolist():
        cycle = [start]
        while (above := int(parents[cycle[-1]])) not in (start, NONE):
            cycle.append(above)
        if above == start:
            parents[max(cycle, key=lambda page: children[page])] = NONE
