"""Breadcrumbs that have no markup of their own, and lead to menu items.

Every page links to a menu item, so such a link tells nothing. But the pages under that item link to
it once more than the others do, and their template puts the extra link at the same position.
"""

import numpy as np

from formgrove.models.arrays import Integers
from formgrove.models.sections import tuning
from formgrove.models.sections.site import Repeats


def find_menu_breadcrumbs(repeats: Repeats, n_pages: int) -> Repeats:
    """Return the repeated links that are breadcrumb steps."""
    source, target, position = repeats
    times = _group_sizes(target, source)
    pages_as_often = _pages_with_at_least(times, target, source)
    is_extra = pages_as_often <= tuning.SITE_WIDE_SHARE * n_pages
    is_extra &= _group_sizes(target, position) <= tuning.SITE_WIDE_SHARE * n_pages
    source, target, position = source[is_extra], target[is_extra], position[is_extra]
    # A mention in the text is an extra link too, but may stand anywhere.
    lined_up = _group_sizes(target, position)
    pages = _pages_with_at_least(np.ones_like(target), target, source)
    is_step = lined_up >= (tuning.LEAST_BREADCRUMB_LINE_UP * pages).clip(tuning.SMALLEST_SECTION)
    # A category page may list its subcategories at the position of their breadcrumb step. So a step
    # counts only if it has more pages under it than the linking page has.
    pages_under = np.zeros(max(n_pages, target.max(initial=0) + 1), np.int64)
    pages_under[target[is_step]] = pages[is_step]
    kept = is_step & (pages_under[source] < pages)
    return Repeats(source[kept], target[kept], position[kept])


def _group_sizes(first: Integers, second: Integers) -> Integers:
    """Return, for each row, how many rows have the same two values."""
    keys = first.astype(np.int64) << 32 | second
    _, groups, sizes = np.unique(keys, return_inverse=True, return_counts=True)
    return sizes[groups]


def _pages_with_at_least(times: Integers, target: Integers, source: Integers) -> Integers:
    """Return, for each repeat, how many pages repeat its target at least as many `times`."""
    keys = target.astype(np.int64) << 32
    of_pages = np.sort((keys | times)[np.unique(keys | source, return_index=True)[1]])
    return np.searchsorted(of_pages, keys + (1 << 32)) - np.searchsorted(of_pages, keys | times)
