"""Rules that place a new page by its link to its parent, as a rebuild would.

Children link to their parent from the same place among their links. A rule's token stands for that
parent and that place, and leads to the section where those children are.
"""

from collections import Counter, defaultdict

from scipy import sparse

from formgrove.models.arrays import Integers
from formgrove.models.sections import tuning
from formgrove.models.sections.site import Site
from formgrove.models.sections.tokens import placed_link_token, url_token


def parent_rules(site: Site, parents: Integers, labels: Integers) -> dict[int, int]:
    """`parents` is of each page and then each unfetched URL, and `labels` each page's section."""
    tokens = [*map(url_token, site.urls), *site.unfetched_tokens.tolist()]
    links = sparse.hstack([site.links, site.unfetched_links], format="coo")
    is_up = parents[links.row] == links.col
    sections: dict[tuple[int, int], Counter[int]] = defaultdict(Counter)
    for page, parent, place in zip(
        *(c[is_up].tolist() for c in (*links.coords, links.data)), strict=True
    ):
        sections[parent, place][int(labels[page])] += 1
    rules = {}
    for (parent, place), counts in sections.items():
        [(section, children)] = counts.most_common(1)
        if children >= max(tuning.FEWEST_CHILDREN, tuning.FRONT_PAGE_COVER * counts.total()):
            rules[placed_link_token(tokens[parent], place)] = section
    return rules
