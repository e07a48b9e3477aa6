"""Rules that place a new page by its link to its parent, as a rebuild would.

Children link to their parent from the same place among their links. A rule maps a token for that
parent and place to the section that holds those children. If the parent is a menu item, all pages
link to it from one place, so the rule uses the repeated link that a breadcrumb adds.
"""

from collections import Counter, defaultdict

import numpy as np
from scipy import sparse

from formgrove.models.arrays import UNASSIGNED
from formgrove.models.sections import tuning
from formgrove.models.sections.hierarchy import Hierarchy
from formgrove.models.sections.matrices import menu_items
from formgrove.models.sections.site import Site
from formgrove.models.sections.tokens import placed_link_token, repeated_link_token, url_token


def parent_rules(site: Site, hierarchy: Hierarchy) -> dict[int, int]:
    """Return the section that each rule's token leads to."""
    tokens = [*map(url_token, site.urls), *site.unfetched_tokens.tolist()]
    links = sparse.hstack([site.links, site.unfetched_links], format="coo")
    in_menu = np.append(menu_items(site.links), menu_items(site.unfetched_links))
    parents, steps = hierarchy.parents, hierarchy.menu_steps
    first_is_up = (parents[links.row] == links.col) & ~in_menu[links.col]
    sections: dict[int, Counter[int]] = defaultdict(Counter)
    for link_token, columns, is_up in (
        (placed_link_token, (*links.coords, links.data), first_is_up),
        (repeated_link_token, steps, parents[steps.source] == steps.target),
    ):
        for page, parent, place in zip(*(c[is_up].tolist() for c in columns), strict=True):
            sections[link_token(tokens[parent], place)][int(hierarchy.labels[page])] += 1
    homes = ((token, _common_section(counts, hierarchy)) for token, counts in sections.items())
    return {token: section for token, section in homes if section is not None}


def _common_section(children: Counter[int], hierarchy: Hierarchy) -> int | None:
    """Return the deepest section that holds most children, given how many lie directly in each."""
    needed = max(tuning.FEWEST_CHILDREN, tuning.FRONT_PAGE_COVER * children.total())
    # Sections are numbered after their parents, so the highest has all its descendants' counts.
    while children and children[section := max(children)] < needed:
        count = children.pop(section)
        if section != UNASSIGNED and (parent := hierarchy.nodes[section].parent) is not None:
            children[parent] += count
    return max(children, default=None)
