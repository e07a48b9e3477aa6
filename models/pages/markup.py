"""The single pass over a page's HTML.

lxml's tree stops at a fixed depth, so this listens to the parser's events. Text goes into one flat
list of chunks, and everything else records positions in that list.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field

from lxml import etree

from formgrove.models.pages.features import Location
from formgrove.models.pages.margins import (
    MARGIN_TAGS,
    Margin,
    marks_dialog,
    marks_margin,
    release_page_wide_margin,
)
from formgrove.models.pages.parallel_links import Subtree, parallel_links

MAX_DEPTH = 50_000
MAX_LINKS = 100_000
MAX_FORMS = 2_000
MAX_CONTROLS = 20_000
# libxml2 searches all open elements for each stray end tag. This bounds that to a few seconds.
_MOST_DEPTH_TIMES_END_TAGS = 3_000_000_000

_FORMATTING_TAGS = frozenset(
    {"abbr", "b", "big", "cite", "code", "em", "font", "i", "kbd", "mark", "nobr", "s", "small"}
    | {"span", "strike", "strong", "sub", "sup", "tt", "u", "var"}
)
_LOCATION_OF_TAG: dict[str, Location | None] = {
    **dict.fromkeys(("script", "style", "template", "iframe", "textarea", "noframes")),
    # SVG's text elements. Hiding <svg> itself would hide the whole page after an unclosed one.
    **dict.fromkeys(("desc", "metadata", "text")),
    **dict.fromkeys(("h1", "h2", "h3", "h4", "h5", "h6"), "heading"),
    "title": "title",
    "option": "option",
    "a": "link",
}
# Text keeps the strongest of the locations around it. None is text that no reader sees.
_STRENGTH = {"body": 0, "link": 1, "heading": 2, "margin": 3, "title": 4, "option": 5, None: 6}
_CONTROL_TAGS = frozenset({"input", "select", "textarea", "button"})
_NOTABLE_TAGS = frozenset(
    {*_LOCATION_OF_TAG, *_CONTROL_TAGS, *MARGIN_TAGS, "main", "article", "svg"}
    | {"form", "label", "wbr", "base", "html", "meta", "img", "area", "frame", "search"}
)
# lxml does not report end tags as written. A browser gives fields to a form until </form>, however
# the tree was mended, and lets </header> close a <div> left open. So a marker goes before these.
_TELLING_END_TAG = re.compile(rb"</(form|nav|header|footer|aside|dialog)(?=[\s>])", re.IGNORECASE)
_WITH_MARKER = rb"<wbr formgrove-end=\1 /></\1"


@dataclass(slots=True)
class Element:
    """An element of interest, and the chunks of text that it spans."""

    tag: str
    attributes: Mapping[str, str]
    start: int
    end: int = -1
    margin: Margin | None = None
    links_before: int = 0
    form: "Element | None" = None
    label: "Element | None" = None
    search_region: "Element | None" = None
    options: list["Element"] = field(default_factory=list)

    @property
    def in_margin(self) -> bool:
        return self.margin is not None and not self.margin.holds_content


class Markup:
    """What one pass found. It is also the target of lxml's events."""

    def __init__(self, max_depth: int = MAX_DEPTH) -> None:
        self.chunks: list[str] = []
        self.data = self.chunks.append
        self.location_changes: list[tuple[int, Location | None]] = []
        self.links: list[Element] = []
        self.link_groups: list[list[int]] = []
        self.headings: list[Element] = []
        self.forms: list[Element] = []
        self.controls: list[Element] = []
        self.labels: list[Element] = []
        self.boxes: list[tuple[int, int]] = []
        """The chunks of each `<div>` and `<section>`, in the order that they close."""
        self.title: Element | None = None
        self.summaries: list[str] = []
        self.base = ""
        self.language = ""
        self._max_depth = max_depth
        self._depth = 0
        self._shape: list[str] = []
        self._open: list[tuple[int, int, int]] = []
        self._linked_children: dict[int, list[Subtree]] = {}
        self._watched: dict[int, tuple[Element, Location | None]] = {}
        self._location: Location | None = "body"
        self._changes: list[tuple[int, Location | None, Margin | None]] = [(0, "body", None)]
        self._margins: list[Margin] = []
        self._margin: Margin | None = None
        self._content: Element | None = None
        self._svg: Element | None = None
        self._open_spans: list[bool] = []
        self._form: Element | None = None
        self._label: Element | None = None
        self._select: Element | None = None
        self._search_region: Element | None = None

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        self._depth += 1
        if self._depth > self._max_depth:
            raise ValueError(f"the page is nested deeper than the limit of {self._max_depth:,}")
        if tag in _FORMATTING_TAGS:
            if tag != "span":
                return
            is_landmark = bool(attributes) and attributes.get("role") == "search"
            self._open_spans.append(is_landmark)
            if not is_landmark:
                self.data(" ")
                return
        self._open.append((len(self._shape), len(self.links), len(self.chunks)))
        self._shape.append(tag)
        self.data(" " if tag == "a" else "\n")
        if tag in _NOTABLE_TAGS or (attributes and _is_landmark(tag, attributes)):
            self._enter(tag, attributes)

    def end(self, tag: str) -> None:
        self._depth -= 1
        if tag in _FORMATTING_TAGS and not (tag == "span" and self._open_spans.pop()):
            return
        if not self._open:
            return
        depth = len(self._open)
        shape_start, first_link, first_chunk = self._open.pop()
        if tag in ("div", "section"):
            self.boxes.append((first_chunk, len(self.chunks)))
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
        """Settle the locations. Only the whole page shows which margins are real."""
        body_prose = 0
        ends = [change[0] for change in self._changes[1:]] + [len(self.chunks)]
        for (start, location, margin), end in zip(self._changes, ends, strict=True):
            if location == "body" and self._margins:
                prose = sum(map(len, map(str.strip, self.chunks[start:end])))
                if margin and not margin.holds_content:
                    margin.prose += prose
                else:
                    body_prose += prose
        release_page_wide_margin(self._margins, body_prose, len(self.chunks))
        for start, location, margin in self._changes:
            if margin and not margin.holds_content and _STRENGTH[location] < _STRENGTH["margin"]:
                location = "margin"
            if not self.location_changes or location != self.location_changes[-1][1]:
                self.location_changes.append((start, location))
        return self

    def text_of(self, element: Element, most_chunks: int = 200) -> str:
        """Return the start of an element's text."""
        end = element.end if element.end >= 0 else len(self.chunks)
        return "".join(self.chunks[element.start : min(end, element.start + most_chunks)])

    def _enter(self, tag: str, attributes: Mapping[str, str]) -> None:
        element = Element(tag, attributes, len(self.chunks), margin=self._margin)
        outer = self._location
        self._watched[len(self._open)] = (element, outer)
        location = _LOCATION_OF_TAG.get(tag, outer)
        if tag in ("a", "area", "frame"):
            if "href" in attributes or "src" in attributes:
                _add(self.links, element, MAX_LINKS, "links")
            else:
                location = outer
        elif tag == "option":
            if self._select:
                self._select.options.append(element)
        elif tag == "wbr":
            self._note_end_tag(attributes.get("formgrove-end", "").lower(), element.start)
        elif tag == "svg":
            self._svg = self._svg or element
        elif tag == "title" and self._svg:
            location = None
        elif tag == "img":
            if outer in ("link", "heading") or self._margin:
                self.data(attributes.get("alt", ""))
        elif location == "heading" and tag in _LOCATION_OF_TAG:
            self.headings.append(element)
        else:
            self._note(element)
            self._note_region(element)
        if _STRENGTH[location] > _STRENGTH[outer]:
            self._move_to(location)

    def _note_region(self, element: Element) -> None:
        tag, attributes = element.tag, element.attributes
        if tag == "main" or attributes.get("role") == "main":
            self._content = self._content or element
            if self._margin:
                self._margin.mark_as_content()
        elif tag == "article":
            self._content = self._content or element
        elif tag != "form":
            in_content = self._content is not None and not element.in_margin
            if marks_margin(tag, attributes, in_content=in_content):
                depth, is_dialog = len(self._open), marks_dialog(tag, attributes)
                self._margin = Margin(self._margin, tag, depth, is_dialog, element.start)
                self._margins.append(self._margin)
                self._move_to(self._location)

    def _note_end_tag(self, tag: str, position: int) -> None:
        if tag == "form" and self._form:
            self._form.end = position
            self._form = None
        elif self._margin and (margin := self._margin.closed_by(tag)):
            self._end_margin(margin)

    def _end_margin(self, margin: Margin) -> None:
        margin.end = len(self.chunks)
        self._margin = margin.outer
        self._move_to(self._location)

    def _note(self, element: Element) -> None:
        tag, attributes = element.tag, element.attributes
        element.links_before = len(self.links)
        if tag in _CONTROL_TAGS:
            element.form, element.label = self._form, self._label
            element.search_region = self._search_region
            if attributes.get("type", "").lower() != "hidden":
                self._label = None  # A label names only the first control inside it.
            if self.controls and self.controls[-1].end < 0:
                self.controls[-1].end = element.start  # An unclosed one stops at the next.
            _add(self.controls, element, MAX_CONTROLS, "form fields")
            if tag == "select":
                self._select = element
        elif tag == "form":
            self._form = element
            _add(self.forms, element, MAX_FORMS, "forms")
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
        if element.tag != "form" and element.end < 0:
            element.end = len(self.chunks)
        if self._margin and self._margin.depth > len(self._open):
            self._end_margin(self._margin)
        if outer != self._location:
            self._move_to(outer)
        if element is self._content:
            self._content = None
        elif element is self._svg:
            self._svg = None
        if element is self._label:
            self._label = None
        elif element is self._select:
            self._select = None
        elif element is self._search_region:
            self._search_region = None

    def _move_to(self, location: Location | None) -> None:
        self._location = location
        self._changes.append((len(self.chunks), location, self._margin))


def read_markup(html: bytes) -> Markup:
    """Parse UTF-8 HTML, whatever encoding it declares. Raises ValueError past a limit."""
    markup = Markup(min(MAX_DEPTH, _MOST_DEPTH_TIMES_END_TAGS // (html.count(b"</") + 1)))
    html = _TELLING_END_TAG.sub(_WITH_MARKER, html.replace(b"\0", b""))
    if not html.strip():
        return markup.close()
    parser = etree.HTMLParser(target=markup, encoding="utf-8", huge_tree=True)  # type: ignore[call-overload]
    etree.fromstring(html, parser)
    return markup


def _is_landmark(tag: str, attributes: Mapping[str, str]) -> bool:
    return "role" in attributes or marks_margin(tag, attributes, in_content=False)


def _add(elements: list[Element], element: Element, limit: int, what: str) -> None:
    if len(elements) >= limit:
        raise ValueError(f"the page has more than the limit of {limit:,} {what}")
    elements.append(element)
