"""Reading what a page's markup says of its place in its site, by the conventions of the web."""

import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from html import unescape
from typing import Any, get_args

from formgrove.models.forms.search_actions import objects_in
from formgrove.models.html.markup import Element, Markup
from formgrove.models.html.words import one_line
from formgrove.models.pages.features import Link, ListKind, Position
from formgrove.models.pages.links import LONGEST_ANCHOR

_MOST_STEPS = 10
_MOST_CLASSES = 20
_MOST_CATEGORIES = 3
_CATEGORY_URL = re.compile(r"[/-][cC]ategor(?:y|ies)[/:][^/]")
_CURRENT = re.compile(r"(?<!in)(?<!un)(?<!inter)(?<!no[nt]-)(?:active|current|selected)", re.I)
# WordPress gives a post a class for each category, and its body a class for each kind of list.
_CATEGORY_CLASS = re.compile(r"(?:^|\s)category-(?!uncategorized)(\S+)")


def position_of(
    markup: Markup,
    links: list[Link],
    places: list[int | None],
    resolve: Callable[[str], str | None],
) -> Position:
    """Read a page's position. `links` and `places` are from `distinct_links`."""
    position = Position()
    for anchor, place in zip(markup.links, places, strict=True):
        if place is None:
            continue
        if anchor.under >= 0 and (above := places[anchor.under]) is not None and above != place:
            position.nested.setdefault(place, above)
        if anchor.attributes:
            relations = anchor.attributes.get("rel", "").lower().split()
            is_category = "category" in relations or _CATEGORY_URL.search(anchor.href)
            if not is_category and (by := _kind_of_list(relations)):
                position.lists[place] = by
            if _is_current(anchor.attributes):
                position.current.append(place)

    def named(numbers: range | list[int]) -> list[Link]:
        found = ((places[at], markup.text_of(markup.links[at])) for at in numbers)
        return [Link(links[at].url, _name(text)) for at, text in found if at is not None]

    posts = []
    for element in markup.signposts:
        classes = element.attributes.get("class", "")
        if element.tag == "body":
            position.template = classes.split()[:_MOST_CLASSES]
        elif element.tag == "li":
            if _is_current(element.attributes) and _links_in(markup, element, 1):
                first = places[element.links_before]
                position.current += [] if first is None else [first]
        elif "crumb" in " ".join(element.attributes.values()).lower():
            steps = _links_in(markup, element, _MOST_STEPS + 1)
            if len(position.trail) < len(steps) <= _MOST_STEPS:
                position.trail = max(position.trail, named(steps), key=len)
        elif element.tag == "article" or "hentry" in classes:
            posts.append(element)
    if "archive" in position.template and (by := _kind_of_list(position.template)):
        position.lists[-1] = by
    position.trail = max(position.trail, *_declared_trails(markup, resolve), [], key=len)

    # A list of posts shows each one's category, and has none itself.
    posts = [post for post in posts if "hentry" in post.attributes.get("class", "")] or posts
    titles = [heading.start for heading in markup.headings if heading.tag == "h1"][:_MOST_STEPS]
    own = [p for p in posts if len(posts) == 1 or any(p.start <= at < p.end for at in titles)]
    if len(own) == 1 or not posts:
        within = _links_in(markup, own[0], len(places)) if own else range(len(places))
        filed = [at for at in within if "category" in _relations(markup.links[at].attributes)]
        # A post names a few categories, where a menu has them all.
        by_url = [at for at in within if _CATEGORY_URL.search(markup.links[at].href)]
        if len(by_url) <= _MOST_CATEGORIES:
            filed += [at for at in by_url if own or not markup.links[at].margin]
        slug = _CATEGORY_CLASS.search(own[0].attributes.get("class", "")) if own else None
        name = markup.meta.get("article:section") or (slug[1] if slug else "")
        position.category = next(iter(named(filed[:1])), None) or _category_named(name, links)
    return position


def _kind_of_list(words: list[str]) -> ListKind | None:
    return next((kind for kind in get_args(ListKind) if kind in words), None)


def _relations(attributes: Mapping[str, str] | None) -> str:
    return attributes.get("rel", "").lower() if attributes else ""


def _is_current(attributes: Mapping[str, str]) -> bool:
    names = f"{attributes.get('class', '')} {attributes.get('id', '')}"
    return attributes.get("aria-current") == "true" or bool(_CURRENT.search(names))


def _links_in(markup: Markup, element: Element, most: int) -> range:
    """Return the numbers of an element's first links."""
    first = end = element.links_before
    while end < min(first + most, len(markup.links)) and markup.links[end].start < element.end:
        end += 1
    return range(first, end)


def _name(text: str) -> str:
    return one_line(text.encode(errors="replace").decode(), LONGEST_ANCHOR)


def _category_named(name: str, links: list[Link]) -> Link | None:
    """Return the link to a category's page, or else only its name."""
    if not name:
        return None
    name = _name(name)
    for link in links:
        if name.lower() in (link.anchor.lower(), link.url.rstrip("/").rpartition("/")[2]):
            return Link(link.url, link.anchor or name)
    return Link("", name)


def _declared_trails(markup: Markup, resolve: Callable[[str], str | None]) -> Iterator[list[Link]]:
    """Yield each schema.org `BreadcrumbList` in the page's JSON-LD."""
    for text in map(markup.text_of, markup.linked_data):
        with suppress(ValueError, RecursionError, TypeError, AttributeError, KeyError):
            for found in objects_in(text) if "BreadcrumbList" in text else ():
                if found.get("@type") == "BreadcrumbList":
                    steps = sorted(
                        found["itemListElement"], key=lambda s: int(s.get("position", 0))
                    )
                    yield [link for step in steps[:_MOST_STEPS] if (link := _step(step, resolve))]


def _step(step: dict[str, Any], resolve: Callable[[str], str | None]) -> Link | None:
    item = step.get("item") or ""
    item = {**step, **item} if isinstance(item, dict) else {**step, "@id": item}
    href = item.get("@id") or item.get("url")
    url = href and resolve(href)
    return Link(url, _name(unescape(item.get("name") or ""))) if url else None
