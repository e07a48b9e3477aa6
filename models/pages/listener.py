"""The target of lxml's events.

`start` and `end` run some 1,500 times a page, and are the largest cost of ingestion. So they deal
with the commonest tags themselves, and make no call that they can avoid.
"""

from bisect import bisect
from collections.abc import Mapping

from formgrove.models.pages.features import Location
from formgrove.models.pages.form_listener import (
    CONTROL_TAGS,
    FORM_TAGS,
    FormListener,
    is_shadow_root,
    too_many,
)
from formgrove.models.pages.locations import LOCATION_OF_TAG, STRENGTH, settle_margins
from formgrove.models.pages.margins import (
    MARGIN_TAGS,
    Margin,
    marks_dialog,
    marks_margin,
    names_a_banner,
)
from formgrove.models.pages.markup import Element, Markup
from formgrove.models.pages.parallel_links import SMALLEST_GROUP, parallel_links

MAX_LINKS = 100_000
END_TAG_MARKER = "formgrove-end"
"""The attribute of a `<wbr>` that stands for an end tag. See `parsing.py`."""
_WRAPPERS = 4

_FORMATTING_TAGS = frozenset(
    {"abbr", "b", "big", "cite", "code", "em", "font", "i", "kbd", "mark", "nobr", "s", "small"}
    | {"span", "strike", "strong", "sub", "sup", "tt", "u", "var", "wbr"}
)
_MAYBE_MARGINS = MARGIN_TAGS | {"div", "section"}
_NOTABLE_TAGS = frozenset(
    {*LOCATION_OF_TAG, *FORM_TAGS, *_MAYBE_MARGINS, "main", "article", "svg"}
    | {"base", "html", "meta", "link", "img", "area", "frame"}
)


class Listener:
    """Collect a page's `Markup` from the parser's events.

    An element is known by its place: where its tag stands in `_tags`.
    """

    def __init__(self) -> None:
        self.markup = markup = Markup(passage_starts=[0], passage_locations=["body"])
        self.data = markup.chunks.append
        self._chunks = markup.chunks
        self._tags: list[str] = []
        self._open: list[int] = []
        self._open_spans: list[Mapping[str, str]] = []
        self._open_boxes: list[int] = []
        self._watched: dict[int, Element] = {}
        self._link_places: list[int] = []
        self._last_link = -1
        self._linked: list[int] = [-1, -1]
        """The closed elements that hold links, and whose parents are still open."""
        self._ends: dict[int, int] = {}
        self._location: Location | None = "body"
        self._margin: Margin | None = None
        self._margins: list[Margin] = []
        self._margin_changes: list[tuple[int, Margin | None]] = []
        self._content: Element | None = None
        self._svg: Element | None = None
        self._forms = FormListener(markup)
        self._attributes_in_forms: dict[int, Mapping[str, str]] = {}

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        chunks = self._chunks
        if tag in _FORMATTING_TAGS:
            if tag != "span":
                if tag == "wbr" and END_TAG_MARKER in attributes:
                    self._note_end_tag(attributes[END_TAG_MARKER].lower())
                return
            self._open_spans.append(attributes)
            if "role" not in attributes or attributes["role"] != "search":
                chunks.append(" ")
                return
        place = len(self._tags)
        self._open.append(place)
        self._tags.append(tag)
        if self._forms.form:
            self._attributes_in_forms[place] = attributes
        if tag not in _NOTABLE_TAGS:
            chunks.append("\n")
            if "role" in attributes:
                self._enter(place, tag, attributes)
        elif tag == "a":
            chunks.append(" ")
            if "href" in attributes or "src" in attributes:
                self._enter_link(place, tag, attributes)
        elif tag == "div" or tag == "section":
            self._open_boxes.append(len(chunks))
            chunks.append("\n")
            if attributes and ("role" in attributes or names_a_banner(attributes)):
                self._enter(place, tag, attributes)
        else:
            chunks.append("\n")
            if tag == "option" or tag == "script":
                self._enter_text(place, tag, attributes)
            elif tag != "img":
                self._enter(place, tag, attributes)
            elif self._margin or self._location in ("link", "heading"):
                chunks.append(attributes.get("alt", ""))

    def end(self, tag: str) -> None:
        if tag in _FORMATTING_TAGS and (
            tag != "span"
            or "role" not in (span := self._open_spans.pop())
            or span["role"] != "search"
        ):
            return
        if not self._open:
            return
        place, chunks = self._open.pop(), self._chunks
        self._tags.append("/")
        if place in self._watched:
            element = self._watched.pop(place)
            if tag == "a" or tag == "option" or tag == "script":
                element.end = len(chunks)
            else:
                self._leave(element)
            if element.outer is not self._location:
                self._move_to(element.outer)
        if tag == "div" or tag == "section":
            self.markup.boxes.append((self._open_boxes.pop(), len(chunks)))
        chunks.append(" " if tag == "a" else "\n")
        if self._last_link >= place:
            self._ends[place] = len(self._tags)
            linked = self._linked
            if linked[-1] < place:
                linked.append(place)
            elif linked[-2] < place:
                linked[-1] = place
            else:
                self._group_children(place)

    def close(self) -> Markup:
        markup = self.markup
        settle_margins(markup, self._margins, self._margin_changes)
        # lxml keeps this object and its list in a cycle, and the page must not stay with them.
        markup.chunks = self._chunks.copy()
        self._chunks.clear()
        vars(self).clear()
        return markup

    def _enter_link(self, place: int, tag: str, attributes: Mapping[str, str]) -> None:
        links, outer = self.markup.links, self._location
        if len(links) >= MAX_LINKS:
            raise too_many(MAX_LINKS, "links")
        link = Element(tag, attributes, len(self._chunks), self._margin, outer)
        links.append(link)
        self._watched[place] = link
        self._link_places.append(place)
        self._last_link = place
        if outer == "body" and tag == "a":
            self._move_to("link")

    def _enter_text(self, place: int, tag: str, attributes: Mapping[str, str]) -> None:
        outer = self._location
        self._watched[place] = element = Element(tag, attributes, len(self._chunks), None, outer)
        if outer is not None:
            self._move_to(LOCATION_OF_TAG[tag])
        if tag == "option":
            self._forms.enter_option(element)
        elif outer is not None and "ld+json" in attributes.get("type", "").lower():
            self.markup.linked_data.append(element)

    def _group_children(self, place: int) -> None:
        first = bisect(self._linked, place)
        if len(children := self._linked[first:]) >= SMALLEST_GROUP:
            spans = zip(children, map(self._ends.__getitem__, children), strict=True)
            self.markup.link_groups += parallel_links(spans, self._tags, self._link_places)
        self._linked[first:] = [place]

    def _enter(self, place: int, tag: str, attributes: Mapping[str, str]) -> None:
        if tag in ("area", "frame"):
            if "href" in attributes or "src" in attributes:
                self._enter_link(place, tag, attributes)
            return
        outer = self._location
        element = Element(tag, attributes, len(self._chunks), self._margin, outer)
        self._watched[place] = element
        location = LOCATION_OF_TAG.get(tag, outer)
        if tag == "template" and is_shadow_root(element):
            location = outer
        if tag == "svg":
            self._svg = self._svg or element
        elif tag == "title" and self._svg:
            location = None
        elif location == "heading" and tag in LOCATION_OF_TAG:
            self.markup.headings.append(element)
        else:
            self._note(element)
            self._note_region(element)
        if STRENGTH[location] > STRENGTH[outer]:
            self._move_to(location)

    def _note_region(self, element: Element) -> None:
        tag, attributes = element.tag, element.attributes
        if tag == "main" or attributes.get("role") == "main":
            self._content = self._content or element
            if self._margin:
                self._margin.mark_as_content()
        elif tag == "article":
            self._content = self._content or element
        elif tag != "form" and (tag in _MAYBE_MARGINS or "role" in attributes):
            in_content = self._content is not None and not element.in_margin
            if marks_margin(tag, attributes, in_content=in_content):
                depth, is_dialog = len(self._open), marks_dialog(tag, attributes)
                self._margins.append(Margin(self._margin, tag, depth, is_dialog, element.start))
                self._move_to_margin(self._margins[-1])

    def _note_end_tag(self, tag: str) -> None:
        self._chunks.append("\n")
        if tag == "form":
            self._forms.end_form(len(self._chunks))
        elif self._margin and (margin := self._margin.closed_by(tag)):
            self._end_margin(margin)

    def _note(self, element: Element) -> None:
        markup, tag, attributes = self.markup, element.tag, element.attributes
        if tag in FORM_TAGS or attributes.get("role", "").lower() == "search":
            self._forms.enter(element)
            if tag in CONTROL_TAGS and element.form:
                around = map(self._attributes_in_forms.get, reversed(self._open[-_WRAPPERS:]))
                element.wrappers = [*filter(None, around), *self._open_spans[-1:]]
        elif tag == "title" and self._location is not None:
            markup.title = markup.title or element
        elif tag == "base":
            markup.base = markup.base or attributes.get("href", "")
        elif tag == "html":
            markup.language = markup.language or attributes.get("lang", "")
        elif tag == "meta":
            _note_meta(markup, attributes)
        elif tag == "link" and "opensearchdescription" in attributes.get("type", "").lower():
            markup.opensearch = markup.opensearch or attributes.get("href", "")

    def _leave(self, element: Element) -> None:
        if element.tag != "form" and element.end < 0:
            element.end = len(self._chunks)
        if self._margin and self._margin.depth > len(self._open):
            self._end_margin(self._margin)
        if element is self._content:
            self._content = None
        elif element is self._svg:
            self._svg = None
        self._forms.leave(element)

    def _end_margin(self, margin: Margin) -> None:
        margin.end = len(self._chunks)
        self._move_to_margin(margin.outer)

    def _move_to_margin(self, margin: Margin | None) -> None:
        self._margin = margin
        self._margin_changes.append((len(self.markup.passage_starts), margin))
        self._move_to(self._location)

    def _move_to(self, location: Location | None) -> None:
        self._location = location
        self.markup.passage_starts.append(len(self._chunks))
        self.markup.passage_locations.append(location)


def _note_meta(markup: Markup, attributes: Mapping[str, str]) -> None:
    content = attributes.get("content", "")
    if attributes.get("name", "").lower() in ("description", "keywords"):
        markup.summaries.append(content)
    elif attributes.get("itemprop") in ("target", "urlTemplate"):
        markup.search_targets.append(content)
    elif attributes.get("http-equiv", "").lower() == "content-type":
        markup.charset = markup.charset or content.lower().partition("charset=")[2].strip("'\"; ")
    else:
        markup.charset = markup.charset or attributes.get("charset", "")
