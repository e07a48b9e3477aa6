"""A page's distinct links, and its groups of parallel links."""

import bisect
from operator import attrgetter

from formgrove.models.html.markup import Markup
from formgrove.models.html.parallel_links import SMALLEST_GROUP
from formgrove.models.html.words import one_line
from formgrove.models.native import compiled_if_built
from formgrove.models.pages.features import Link, LinkGroup
from formgrove.models.urls import Resolver, normalise_url, route_of

LONGEST_ANCHOR = 100


@compiled_if_built
def distinct_links(
    markup: Markup, url: str, resolve: Resolver
) -> tuple[list[Link], list[int | None]]:
    """Return a link for each target, and for each of `markup.links` its place among those.

    Targets come in order of first appearance. Bad links and self-links have no place.
    """
    links: list[Link] = []
    place_of_url: dict[str | None, int | None] = {None: None, url: None}
    place_of_href: dict[str, int | None] = {"": None}
    places = []
    for element in markup.links:
        if "#" in (href := element.href):
            href = without_fragment(href)
        if href in place_of_href:
            place = place_of_href[href]
        elif (target := target_of(href, url, resolve)) in place_of_url:
            place = place_of_href[href] = place_of_url[target]
        else:
            place = place_of_href[href] = place_of_url[target] = len(links)
            links.append(Link(target or "", "", True))
        places.append(place)
        if place is not None:
            link = links[place]
            if element.margin is None or element.margin.holds_content:
                link.in_margin = False
            if not link.anchor:
                link.anchor = one_line(markup.text_of(element), LONGEST_ANCHOR)
    return links, places


def without_fragment(href: str) -> str:
    """Drop a link's fragment, unless that is a script's route."""
    return href.partition("#")[0] + route_of(href)


def target_of(href: str, url: str, resolve: Resolver) -> str | None:
    """Resolve a link on the page at `url`. It keeps a route only within the page's own document.

    Elsewhere, such a fragment more often picks a tab or a size on an ordinary page.
    """
    address = resolve(href)
    if "#" not in href or address != url.partition("#")[0]:
        return address
    try:
        return normalise_url(f"{address}{route_of(href)}")
    except ValueError:
        return None


def link_groups(markup: Markup, places: list[int | None]) -> list[LinkGroup]:
    """Return the page's distinct groups of parallel links. `places` is from `distinct_links`."""
    groups: dict[frozenset[int], LinkGroup] = {}
    for members in markup.link_groups:
        distinct = [p for p in dict.fromkeys(map(places.__getitem__, members)) if p is not None]
        if len(distinct) >= SMALLEST_GROUP and (key := frozenset(distinct)) not in groups:
            heading = _heading_above(markup, markup.links[members[0]].start)
            groups[key] = LinkGroup(distinct, heading)
    return list(groups.values())


def _heading_above(markup: Markup, position: int) -> str:
    before = bisect.bisect_left(markup.headings, position, key=attrgetter("start"))
    if not before or markup.headings[before - 1].end > position:
        return ""
    return one_line(markup.text_of(markup.headings[before - 1]), LONGEST_ANCHOR)
