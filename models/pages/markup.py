"""The single pass over a page's HTML.

lxml's tree stops at a fixed depth, so this listens to the parser's events. Text goes into one flat
list of chunks, and everything else records positions in that list.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field

from lxml import etree

from formgrove.models.pages.features import Location
from formgrove.models.pages.parallel_links import Subtree, parallel_links

MAX_DEPTH = 50_000
MAX_LINKS = 100_000
MAX_FORMS = 2_000
MAX_CONTROLS = 20_000

_FORMATTING_TAGS = frozenset(
    {"abbr", "b", "big", "cite", "code", "em", "font", "i", "kbd", "mark", "nobr", "s", "small"}
    | {"span", "strike", "strong", "sub", "sup", "tt", "u", "var"}
)
_LOCATION_OF_TAG: dict[str, Location | None] = {
    **dict.fromkeys(("script", "style", "svg", "template", "iframe", "textarea", "noframes")),
    **dict.fromkeys(("nav", "header", "footer", "aside", "dialog"), "margin"),
    **dict.fromkeys(("h1", "h2", "h3", "h4", "h5", "h6"), "heading"),
    "title": "title",
    "option": "option",
    "a": "link",
}
# Text keeps the strongest of the locations around it. None is text that no reader sees.
_STRENGTH = {"body": 0, "link": 1, "heading": 2, "margin": 3, "title": 4, "option": 5, None: 6}
_MARGIN_ROLES = frozenset(
    {"navigation", "banner", "contentinfo", "complementary", "menu", "menubar"}
    | {"dialog", "alertdialog"}
)
_CONTROL_TAGS = frozenset({"input", "select", "textarea", "button"})
_NOTABLE_TAGS = frozenset(
    {*_LOCATION_OF_TAG, *_CONTROL_TAGS}
    | {"form", "label", "wbr", "base", "html", "meta", "img", "area", "frame", "search"}
)
_CONSENT_BANNER = re.compile(
    r"consent|gdpr|cookies?[-_]?(?:banner|bar|notice|law|policy|popup|message|warning|dialog)", re.I
)
# A browser gives fields to a form until it meets </form>, however the tree was mended. lxml does
# not report that tag, so a marker goes in front of it.
_FORM_END = re.compile(rb"</[Ff][Oo][Rr][Mm](?=[\s>])")
_FORM_END_MARKER = b"<wbr formgrove-form-end></form"


@dataclass(slots=True)
class Element:
    """An element of interest, and the chunks of text that it spans."""

    tag: str
    attributes: Mapping[str, str]
    start: int
    end: int = -1
    in_margin: bool = False
    links_before: int = 0
    form: "Element | None" = None
    label: "Element | None" = None
    search_region: "Element | None" = None
    options: list["Element"] = field(default_factory=list)


class Markup:
    """What one pass found. It is also the target of lxml's events."""

    def __init__(self) -> None:
        self.chunks: list[str] = []
        self.data = self.chunks.append
        self.location_changes: list[tuple[int, Location | None]] = [(0, "body")]
        self.links: list[Element] = []
        self.link_groups: list[list[int]] = []
        self.headings: list[Element] = []
        self.forms: list[Element] = []
        self.controls: list[Element] = []
        self.labels: list[Element] = []
        self.title: Element | None = None
        self.summaries: list[str] = []
        self.base = ""
        self.language = ""
        self._shape: list[str] = []
        self._open: list[tuple[int, int]] = []
        self._linked_children: dict[int, list[Subtree]] = {}
        self._watched: dict[int, tuple[Element, Location | None]] = {}
        self._location: Location | None = "body"
        self._form: Element | None = None
        self._label: Element | None = None
        self._select: Element | None = None
        self._search_region: Element | None = None

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        if tag in _FORMATTING_TAGS:
            if tag == "span":
                self.data(" ")
            return
        self._open.append((len(self._shape), len(self.links)))
        self._shape.append(tag)
        self.data(" " if tag == "a" else "\n")
        if tag in _NOTABLE_TAGS or (attributes and _is_landmark(tag, attributes)):
            self._enter(tag, attributes)
        if len(self._open) > MAX_DEPTH:
            raise ValueError(f"the page is nested deeper than the limit of {MAX_DEPTH:,} elements")

    def end(self, tag: str) -> None:
        if tag in _FORMATTING_TAGS or not self._open:
            return
        depth = len(self._open)
        shape_start, first_link = self._open.pop()
        self._shape.append("/")
        if depth in self._watched:
            self._leave(*self._watched.pop(depth))
        self.data(" " if tag == "a" else "\n")
        if len(self.links) > first_link:
            if children := self._linked_children.pop(depth, None):
                self.link_groups += parallel_links(children, self._shape)
            subtree = (shape_start, len(self._shape), first_link, len(self.links))
            self._linked_children.setdefault(depth - 1, []).append(subtree)

    def close(self) -> "Markup":
        return self

    def text_of(self, element: Element, most_chunks: int = 200) -> str:
        """Return the start of an element's text."""
        end = element.end if element.end >= 0 else len(self.chunks)
        return "".join(self.chunks[element.start : min(end, element.start + most_chunks)])

    def _enter(self, tag: str, attributes: Mapping[str, str]) -> None:
        element = Element(tag, attributes, len(self.chunks))
        outer = self._location
        self._watched[len(self._open)] = (element, outer)
        location = _LOCATION_OF_TAG.get(tag, outer)
        if tag in ("a", "area", "frame"):
            if "href" in attributes or "src" in attributes:
                element.in_margin = outer == "margin"
                _add(self.links, element, MAX_LINKS, "links")
            else:
                location = outer
        elif tag == "option":
            if self._select:
                self._select.options.append(element)
        elif tag == "img":
            if outer in ("link", "margin"):
                self.data(attributes.get("alt", ""))
        elif location == "heading" and tag in _LOCATION_OF_TAG:
            self.headings.append(element)
        else:
            self._note(element)
            if tag != "form" and _is_margin(attributes):
                location = "margin"
        if _STRENGTH[location] > _STRENGTH[outer]:
            self._move_to(location)

    def _note(self, element: Element) -> None:
        tag, attributes = element.tag, element.attributes
        element.links_before = len(self.links)
        if tag in _CONTROL_TAGS:
            element.form, element.label = self._form, self._label
            element.search_region = self._search_region
            _add(self.controls, element, MAX_CONTROLS, "form fields")
            if tag == "select":
                self._select = element
        elif tag == "form":
            self._form = element
            _add(self.forms, element, MAX_FORMS, "forms")
        elif tag == "wbr":
            if "formgrove-form-end" in attributes and self._form:
                self._form.end = element.start
                self._form = None
        elif tag == "label":
            self._label = element
            self.labels.append(element)
        elif tag == "search" or attributes.get("role", "").lower() == "search":
            self._search_region = element
        elif tag == "title" and self._location is not None:
            self.title = self.title or element
        elif tag == "base":
            self.base = self.base or attributes.get("href", "")
        elif tag == "html":
            self.language = self.language or attributes.get("lang", "")
        elif tag == "meta" and attributes.get("name", "").lower() in ("description", "keywords"):
            self.summaries.append(attributes.get("content", ""))

    def _leave(self, element: Element, outer: Location | None) -> None:
        if element.tag != "form":
            element.end = len(self.chunks)
        if outer != self._location:
            self._move_to(outer)
        if element is self._label:
            self._label = None
        elif element is self._select:
            self._select = None
        elif element is self._search_region:
            self._search_region = None

    def _move_to(self, location: Location | None) -> None:
        self._location = location
        self.location_changes.append((len(self.chunks), location))


def read_markup(html: bytes) -> Markup:
    """Parse UTF-8 HTML, whatever encoding it declares. Raises ValueError past a limit."""
    markup = Markup()
    html = _FORM_END.sub(_FORM_END_MARKER, html.replace(b"\0", b""))
    if html.strip():
        parser = etree.HTMLParser(target=markup, encoding="utf-8", huge_tree=True)  # type: ignore[call-overload]
        etree.fromstring(html, parser)
    return markup


def _is_landmark(tag: str, attributes: Mapping[str, str]) -> bool:
    return "role" in attributes or (tag in ("div", "section") and _is_margin(attributes))


def _is_margin(attributes: Mapping[str, str]) -> bool:
    if attributes.get("role") in _MARGIN_ROLES:
        return True
    names = (attributes.get("id", "") + attributes.get("class", "")).lower()
    suspect = "cookie" in names or "consent" in names or "gdpr" in names
    return suspect and bool(_CONSENT_BANNER.search(names))


def _add(elements: list[Element], element: Element, limit: int, what: str) -> None:
    if len(elements) >= limit:
        raise ValueError(f"the page has more than the limit of {limit:,} {what}")
    elements.append(element)
