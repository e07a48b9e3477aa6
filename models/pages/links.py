"""A page's distinct links, and its groups of parallel links."""

import bisect
from collections.abc import Callable

from formgrove.models.pages.features import Link, LinkGroup
from formgrove.models.pages.markup import Markup
from formgrove.models.pages.parallel_links import SMALLEST_GROUP
from formgrove.models.pages.words import one_line

_LONGEST_ANCHOR = 100


def links_and_groups(
    markup: Markup, url: str, resolve: Callable[[str], str | None]
) -> tuple[list[Link], list[LinkGroup]]:
    """Return the links in order of first appearance. Bad links and self-links are dropped."""
    links: list[Link] = []
    place_of_url: dict[str, int] = {}
    place_of_href: dict[str, int | None] = {}
    places = []
    for element in markup.links:
        attributes = element.attributes
        href = (attributes.get("href") or attributes.get("src", "")).partition("#")[0]
        if href not in place_of_href:
            target = resolve(href) if href else None
            if target is None or target == url:
                place_of_href[href] = None
            else:
                place_of_href[href] = place_of_url.setdefault(target, len(links))
                if place_of_href[href] == len(links):
                    links.append(Link(target, "", in_margin=True))
        place = place_of_href[href]
        places.append(place)
        if place is not None:
            link = links[place]
            link.in_margin = link.in_margin and element.in_margin
            link.anchor = link.anchor or one_line(markup.text_of(element), _LONGEST_ANCHOR)
    return links, _groups(markup, places)


def _groups(markup: Markup, places: list[int | None]) -> list[LinkGroup]:
    groups: dict[frozenset[int], LinkGroup] = {}
    for members in markup.link_groups:
        distinct = [
            place for place in dict.fromkeys(places[m] for m in members) if place is not None
        ]
        if len(distinct) >= SMALLEST_GROUP and frozenset(distinct) not in groups:
            heading = _heading_above(markup, markup.links[members[0]].start)
            groups[frozenset(distinct)] = LinkGroup(distinct, heading)
    return list(groups.values())


def _heading_above(markup: Markup, position: int) -> str:
    before = bisect.bisect_left(markup.headings, position, key=lambda heading: heading.start)
    if not before or markup.headings[before - 1].end > position:
        return ""
    return one_line(markup.text_of(markup.headings[before - 1]), _LONGEST_ANCHOR)
