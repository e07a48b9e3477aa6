"""Recording a page's text and links from the parser's events, and passing on its landmarks.

lxml's tree stops at a fixed depth, and its events don't. `native/listener.pyx` is the compiled
twin of this file, so a change here goes there too.
"""

from bisect import bisect
from collections.abc import Mapping

from lxml import etree

from formgrove.models.html.form_listener import too_deep, too_many
from formgrove.models.html.landmarks import Landmarks
from formgrove.models.html.margins import Margin
from formgrove.models.html.markup import Anchor, Element
from formgrove.models.html.parallel_links import SMALLEST_GROUP, parallel_links
from formgrove.models.html.tags import (
    BODY,
    BOX_TAGS,
    END_TAG_MARKER,
    FORMATTING_TAGS,
    HEADING,
    HINTS,
    LANDMARK_TAGS,
    LINK,
    LINK_TAGS,
    LOCATION_OF_TAG,
    MAX_LINKS,
    WRAPPERS,
)
from formgrove.models.native import compiled_if_built

_NOTABLE_TAGS = frozenset({*LINK_TAGS, *LANDMARK_TAGS, *HINTS, *LOCATION_OF_TAG, "img"})


@compiled_if_built
def listen(html: bytes, landmarks: Landmarks, max_depth: int) -> None:
    """Parse UTF-8 HTML into `landmarks.markup`. Raises ValueError past a limit."""
    listener = _Listener(landmarks, max_depth)
    parser = etree.HTMLParser(target=listener, encoding="utf-8", huge_tree=True)  # type: ignore[call-overload]
    etree.fromstring(html, parser)


class _Listener:
    """The target of lxml's events. An element is known by its place: its index in `_tags`.

    `start` and `end` run some 1,500 times a page, so they make no call that they can avoid.
    """

    def __init__(self, landmarks: Landmarks, max_depth: int) -> None:
        self._landmarks = landmarks
        self._markup = landmarks.markup
        self._max_depth = max_depth
        self._depth = 0
        self._chunks: list[str] = []
        self.data = self._chunks.append
        self._tags: list[str] = []
        self._open: list[tuple[int, int, Mapping[str, str]]] = []
        """Each open element's place, the number of chunks before it, and its attributes."""
        self._open_spans: list[Mapping[str, str]] = []
        self._watched: dict[int, tuple[Element | Anchor | None, int]] = {}
        """By place: what was made of an open element, and the location around it."""
        self._link_places: list[int] = []
        self._last_link = -1
        self._items = [-1, -1]
        """The number of the first link of each open list item, or -1."""
        self._linked: list[int] = [-1, -1]
        """The closed elements that hold links, and whose parents are still open."""
        self._ends: dict[int, int] = {}
        self._margin: Margin | None = None
        self._passage_starts = self._markup.passage_starts
        self._move_to(BODY)

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        self._depth += 1
        if self._depth > self._max_depth:
            raise too_deep(self._max_depth)
        chunks = self._chunks
        if tag in FORMATTING_TAGS:
            if tag != "span":
                if tag == "wbr" and END_TAG_MARKER in attributes:
                    chunks.append("\n")
                    self._landmarks.note_end_tag(attributes[END_TAG_MARKER].lower(), len(chunks))
                    self._follow_margin()
                return
            self._open_spans.append(attributes)
            if "role" not in attributes or attributes["role"] != "search":
                chunks.append(" ")
                return
        place = len(self._tags)
        self._open.append((place, len(chunks), attributes))
        self._tags.append(tag)
        chunks.append(" " if tag == "a" else "\n")
        if tag not in _NOTABLE_TAGS and "role" not in attributes:
            return
        if tag == "li":
            self._items.append(-1)
        if tag in LINK_TAGS:
            if "href" in attributes or "src" in attributes:
                self._enter_link(place, tag, attributes)
        elif tag == "img":
            if self._margin or self._location in (LINK, HEADING):
                chunks.append(attributes.get("alt", ""))
        elif tag in LANDMARK_TAGS or "role" in attributes or _is_hinted(tag, attributes):
            self._enter_landmark(place, tag, attributes)
        elif tag in LOCATION_OF_TAG:
            self._watch(place, None, LOCATION_OF_TAG[tag])

    def end(self, tag: str) -> None:
        self._depth -= 1
        if tag in FORMATTING_TAGS and (
            tag != "span"
            or "role" not in (span := self._open_spans.pop())
            or span["role"] != "search"
        ):
            return
        if not self._open:
            return
        (place, start, _), chunks = self._open.pop(), self._chunks
        self._tags.append("/")
        if place in self._watched:
            self._leave(*self._watched.pop(place))
        if tag in BOX_TAGS:
            self._markup.boxes.append((start, len(chunks)))
        elif tag == "li":
            self._items.pop()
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

    def close(self) -> None:
        self._markup.set_chunks(self._chunks)
        # lxml keeps this object and its list in a cycle, and the page must not stay with them.
        self._chunks.clear()
        vars(self).clear()

    def _enter_link(self, place: int, tag: str, attributes: Mapping[str, str]) -> None:
        links = self._markup.links
        if len(links) >= MAX_LINKS:
            raise too_many(MAX_LINKS, "links")
        if len(self._items) > 2 and self._items[-1] < 0:
            self._items[-1] = len(links)
        href = attributes.get("href") or attributes.get("src", "")
        hinted = attributes if _is_hinted(tag, attributes) else None
        links.append(Anchor(href, len(self._chunks), self._margin, self._items[-2], hinted))
        self._link_places.append(place)
        self._last_link = place
        self._watch(place, links[-1], LINK if tag == "a" else BODY)

    def _enter_landmark(self, place: int, tag: str, attributes: Mapping[str, str]) -> None:
        element = Element(tag, attributes, len(self._chunks), len(self._markup.links))
        location = self._landmarks.enter(element, self._location, len(self._open))
        if form := element.form:
            nearest = reversed(self._open[-WRAPPERS:])
            in_form = (around for _, start, around in nearest if around and start >= form.start)
            spans = (s for s in self._open_spans[-1:] if s and s.get("role") != "search")
            element.wrappers = [*in_form, *spans]
        self._follow_margin()
        self._watch(place, element, location)

    def _watch(self, place: int, made: Element | Anchor | None, location: int) -> None:
        self._watched[place] = made, self._location
        if location > self._location:
            self._move_to(location)

    def _leave(self, made: Element | Anchor | None, outer: int) -> None:
        if isinstance(made, Anchor):
            made.end = len(self._chunks)
        elif made:
            self._landmarks.leave(made, len(self._chunks), len(self._open))
            self._follow_margin()
        if outer != self._location:
            self._move_to(outer)

    def _group_children(self, place: int) -> None:
        first = bisect(self._linked, place)
        if len(children := self._linked[first:]) >= SMALLEST_GROUP:
            spans = zip(children, map(self._ends.__getitem__, children), strict=True)
            self._markup.link_groups += parallel_links(spans, self._tags, self._link_places)
        self._linked[first:] = [place]

    def _follow_margin(self) -> None:
        if self._landmarks.margin is not self._margin:
            self._margin = self._landmarks.margin
            self._markup.margin_changes.append((len(self._passage_starts), self._margin))
            self._move_to(self._location)

    def _move_to(self, location: int) -> None:
        self._location = location
        self._passage_starts.append(len(self._chunks))
        self._markup.passage_locations.append(location)


def _is_hinted(tag: str, attributes: Mapping[str, str]) -> bool:
    if not attributes or tag not in HINTS:
        return False
    names, words = HINTS[tag]
    for name in names:
        if name in attributes:
            if not attributes[name].isascii():  # The compiled twin can't lower its case.
                return True
            value = attributes[name].lower()
            for word in words:
                if word in value:
                    return True
    return False
