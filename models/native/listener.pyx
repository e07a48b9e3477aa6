"""The compiled twin of `../html/listener.py`, which explains the steps."""

cimport cython
from cpython.bytes cimport PyBytes_FromStringAndSize
from libc.limits cimport INT_MAX
from libc.string cimport memset
from libcpp.algorithm cimport lower_bound, upper_bound
from libcpp.map cimport map
from libcpp.pair cimport pair
from libcpp.vector cimport vector

from array import array

from formgrove.models.html import tags
from formgrove.models.html.form_listener import too_deep, too_many
from formgrove.models.html.markup import Anchor, Element
from formgrove.models.html.parallel_links import LARGEST_SHAPE, SMALLEST_GROUP

include "attributes.pxi"
include "libxml2.pxi"

cdef int BODY = tags.BODY, LINK = tags.LINK, HEADING = tags.HEADING
cdef size_t MAX_LINKS = tags.MAX_LINKS, WRAPPERS = tags.WRAPPERS
cdef size_t FEWEST_SIBLINGS = SMALLEST_GROUP, MOST_TAGS = LARGEST_SHAPE
cdef bytes END_TAG_MARKER = tags.END_TAG_MARKER.encode()
cdef int END_TAG = -1
# Pages share their `Tag`s, until made-up names have added this many.
cdef Py_ssize_t MOST_SHARED_TAGS = 1000
cdef dict shared_tags = {}


def listen(bytes html not None, landmarks, int max_depth):
    """Parse UTF-8 HTML into `landmarks.markup`. Raises ValueError past a limit."""
    if len(html) > INT_MAX:
        raise too_many(INT_MAX, "bytes")
    cdef Listener listener = Listener(landmarks, max_depth)
    cdef xmlSAXHandler events
    memset(&events, 0, sizeof(events))
    events.startElement, events.endElement = on_start, on_end
    events.characters = events.cdataBlock = on_text
    listener.parser = new_parser(&events, <void*>listener)
    if not listener.parser:
        raise MemoryError
    read_memory(listener.parser, html, len(html), NULL, b"utf-8", PARSER_OPTIONS)
    free_parser(listener.parser)
    try:
        if listener.error is not None:
            raise listener.error
    finally:
        listener.error = None
    listener.close()


# No exception can pass through the parser. So the first is kept, and the parser is stopped.

cdef void on_start(
    void* listener, const unsigned char* name, const unsigned char** attributes
) noexcept:
    try:
        (<Listener>listener).start(<const char*>name, <const char**>attributes)
    except BaseException as error:
        (<Listener>listener).fail(error)


cdef void on_end(void* listener, const unsigned char* name) noexcept:
    try:
        (<Listener>listener).end(<const char*>name)
    except BaseException as error:
        (<Listener>listener).fail(error)


cdef void on_text(void* listener, const unsigned char* text, int size) noexcept:
    try:
        (<Listener>listener).add_text(<const char*>text, size)
    except BaseException as error:
        (<Listener>listener).fail(error)


@cython.final
cdef class Tag:
    """What `tags.py` says of one tag."""

    cdef str name
    cdef bytes encoded
    cdef int number, location
    cdef bint is_formatting, is_span, is_wbr, is_link, is_a, is_image, is_box, is_landmark, is_li
    cdef tuple hints

    def __init__(self, bytes encoded, int number):
        self.encoded, self.name, self.number = encoded, encoded.decode(), number
        name = self.name
        self.location = tags.LOCATION_OF_TAG.get(name, BODY)
        self.is_formatting = name in tags.FORMATTING_TAGS
        self.is_link, self.is_box = name in tags.LINK_TAGS, name in tags.BOX_TAGS
        self.is_landmark, self.hints = name in tags.LANDMARK_TAGS, tags.HINTS.get(name)
        self.is_span, self.is_wbr = name == "span", name == "wbr"
        self.is_a, self.is_image, self.is_li = name == "a", name == "img", name == "li"

    cdef bint is_hinted(self, const char** attributes) except -1:
        cdef const char* value
        if self.hints is not None:
            for name in <tuple>self.hints[0]:
                value = value_of(attributes, <str>name)
                if value and may_hold_any(value, self.hints[1]):
                    return True
        return False


ctypedef pair[size_t, string] Kind  # A child's number of links, and its shape.


cdef struct Open:
    size_t place, start  # In `shape`, and in chunks.
    size_t packed_start, packed_end
    int outer
    bint is_search


@cython.final
cdef class OpenElements:
    """A stack of elements, whose attributes become a dict only if they are asked for."""

    cdef vector[Open] elements
    cdef string packed
    cdef dict unpacked  # By index in `elements`.

    def __init__(self):
        self.unpacked = {}

    cdef int push(self, Open element, const char** attributes) except -1:
        element.packed_start = self.packed.size()
        pack(attributes, self.packed)
        element.packed_end = self.packed.size()
        self.elements.push_back(element)
        return 0

    cdef Open pop(self) except *:
        cdef Open element = self.elements.back()
        self.elements.pop_back()
        self.packed.resize(element.packed_start)
        if self.unpacked:
            self.unpacked.pop(self.elements.size(), None)
        return element

    cdef dict attributes(self, size_t at):
        if at not in self.unpacked:
            self.unpacked[at] = unpack(
                self.packed, self.elements[at].packed_start, self.elements[at].packed_end
            )
        return self.unpacked[at]


@cython.final
cdef class Listener:
    cdef xmlParserCtxt* parser
    cdef object error, landmarks, markup, margin
    cdef int depth, max_depth, location
    cdef string text, passage_locations
    cdef vector[long long] offsets, passage_starts
    cdef dict tags_by_name
    cdef void* tags_by_address[256]  # Each is kept alive by `tags_by_name`.
    cdef vector[int] shape  # The numbers of the tags so far.
    cdef OpenElements open, spans
    cdef list made  # An `Element`, an `Anchor` or None, for each open element.
    cdef list links, boxes
    cdef vector[size_t] link_places, linked, linked_ends
    cdef vector[int] items

    def __init__(self, landmarks, int max_depth):
        self.landmarks, self.markup, self.max_depth = landmarks, landmarks.markup, max_depth
        self.links, self.boxes = self.markup.links, self.markup.boxes
        global shared_tags
        if len(shared_tags) > MOST_SHARED_TAGS:
            shared_tags = {}
        self.tags_by_name, self.made = shared_tags, []
        self.open, self.spans = OpenElements(), OpenElements()
        self.offsets.push_back(0)
        self.items.resize(2, -1)
        self.move_to(BODY)

    cdef void fail(self, error) noexcept:
        if self.error is None:
            self.error = error
            stop_parser(self.parser)

    cdef int start(self, const char* name, const char** attributes) except -1:
        self.depth += 1
        if self.depth > self.max_depth:
            raise too_deep(self.max_depth)
        cdef Tag tag = self.tag_named(name)
        cdef const char* role = value_of(attributes, b"role")
        cdef const char* value
        cdef Open element = Open(self.shape.size(), self.n_chunks(), 0, 0, self.location, False)
        if tag.is_formatting:
            value = value_of(attributes, END_TAG_MARKER) if tag.is_wbr else NULL
            if value:
                self.add_space(c"\n")
                self.landmarks.note_end_tag((<str>value).lower(), self.n_chunks())
                self.follow_margin()
            if not tag.is_span:
                return 0
            element.is_search = role and not strcmp(role, b"search")
            self.spans.push(element, attributes)
            if not element.is_search:
                return self.add_space(c" ")
        self.open.push(element, attributes)
        self.made.append(None)
        self.shape.push_back(tag.number)
        self.add_space(c" " if tag.is_a else c"\n")
        if tag.is_li:
            self.items.push_back(-1)
        if tag.is_link:
            self.enter_link(tag, element.place, attributes)
        elif tag.is_image:
            if self.margin is not None or self.location == LINK or self.location == HEADING:
                value = value_of(attributes, b"alt")
                self.add_text(value if value else <const char*>b"", strlen(value) if value else 0)
        elif tag.is_landmark or role or tag.is_hinted(attributes):
            self.enter_landmark(tag)
        elif tag.location > self.location:
            self.move_to(tag.location)
        return 0

    cdef int end(self, const char* name) except -1:
        self.depth -= 1
        cdef Tag tag = self.tag_named(name)
        if tag.is_formatting and not (
            tag.is_span and self.spans.elements.size() and self.spans.pop().is_search
        ):
            return 0
        if not self.made:
            return 0
        cdef Open element = self.open.pop()
        self.shape.push_back(END_TAG)
        made = self.made.pop()
        if type(made) is Anchor:
            made.end = self.n_chunks()
        elif made is not None:
            self.landmarks.leave(made, self.n_chunks(), len(self.made))
            self.follow_margin()
        if element.outer != self.location:
            self.move_to(element.outer)
        if tag.is_box:
            self.boxes.append((element.start, self.n_chunks()))
        elif tag.is_li:
            self.items.pop_back()
        self.add_space(c" " if tag.is_a else c"\n")
        if self.link_places.size() and self.link_places.back() >= element.place:
            self.group_children(element.place)
        return 0

    cdef close(self):
        markup = self.markup
        markup.text = self.text
        markup.offsets = as_array(self.offsets)
        markup.passage_starts = as_array(self.passage_starts)
        markup.passage_locations += <bytes>self.passage_locations

    cdef Tag tag_named(self, const char* name):
        """libxml2 gives a name at the same address each time, which spares making a key of it."""
        cdef size_t slot = <size_t>name & 255
        cdef void* known = self.tags_by_address[slot]
        if known and not strcmp((<Tag>known).encoded, name):
            return <Tag>known
        cdef bytes encoded = <bytes>name
        if encoded not in self.tags_by_name:
            self.tags_by_name[encoded] = Tag(encoded, len(self.tags_by_name))
        cdef Tag tag = self.tags_by_name[encoded]
        self.tags_by_address[slot] = <void*>tag
        return tag

    cdef inline size_t n_chunks(self) noexcept:
        return self.offsets.size() - 1

    cdef int add_text(self, const char* text, size_t size) except -1:
        cdef size_t at, characters = 0
        for at in range(size):
            characters += (text[at] & 0xC0) != 0x80  # All but UTF-8's continuation bytes.
        self.text.append(text, size)
        self.offsets.push_back(self.offsets.back() + characters)
        return 0

    cdef int add_space(self, char space) except -1:
        self.text.push_back(space)
        self.offsets.push_back(self.offsets.back() + 1)
        return 0

    cdef int enter_link(self, Tag tag, size_t place, const char** attributes) except -1:
        cdef const char* href = value_of(attributes, b"href")
        if not (href and href[0]) and value_of(attributes, b"src"):
            href = value_of(attributes, b"src")
        if not href:
            return 0
        if self.link_places.size() >= MAX_LINKS:
            raise too_many(MAX_LINKS, "links")
        cdef size_t last = self.items.size() - 1
        if last > 1 and self.items[last] < 0:
            self.items[last] = self.link_places.size()
        hinted = self.open.attributes(len(self.made) - 1) if tag.is_hinted(attributes) else None
        link = Anchor(<str>href, self.n_chunks(), self.margin, self.items[last - 1], hinted)
        self.made[-1] = link
        self.links.append(link)
        self.link_places.push_back(place)
        return self.move_to(LINK) if tag.is_a and LINK > self.location else 0

    cdef int enter_landmark(self, Tag tag) except -1:
        cdef size_t depth = len(self.made)
        attributes = self.open.attributes(depth - 1)
        self.made[-1] = element = Element(tag.name, attributes, self.n_chunks(), len(self.links))
        cdef int location = self.landmarks.enter(element, self.location, depth)
        if element.form is not None:
            element.wrappers = self.wrappers(element.form.start)
        self.follow_margin()
        return self.move_to(location) if location > self.location else 0

    cdef list wrappers(self, size_t form_start):
        cdef size_t at, depth = len(self.made), n_spans = self.spans.elements.size()
        cdef list around = []
        for at in range(min(depth, WRAPPERS)):
            if self.open.elements[depth - 1 - at].start >= form_start:
                around.append(self.open.attributes(depth - 1 - at))
        if n_spans and not self.spans.elements.back().is_search:
            around.append(self.spans.attributes(n_spans - 1))
        return [attributes for attributes in around if attributes]

    cdef int group_children(self, size_t place) except -1:
        """Find the parallel links among an element's children, which it replaces in `linked`."""
        cdef size_t first = (
            upper_bound(self.linked.begin(), self.linked.end(), place) - self.linked.begin()
        )
        if self.linked.size() - first >= FEWEST_SIBLINGS:
            self.markup.link_groups += self.parallel_links(first)
        self.linked.resize(first)
        self.linked_ends.resize(first)
        self.linked.push_back(place)
        self.linked_ends.push_back(self.shape.size())
        return 0

    cdef list parallel_links(self, size_t first):
        cdef size_t at, nth, start, end, first_link
        cdef Kind kind
        cdef map[Kind, size_t] numbers
        cdef vector[size_t] n_links
        cdef vector[vector[size_t]] first_links  # Of the children of each kind.
        for at in range(first, self.linked.size()):
            start, end = self.linked[at], self.linked_ends[at]
            if end - start <= MOST_TAGS:
                first_link = self.links_before(start)
                kind.first = self.links_before(end) - first_link
                kind.second.assign(<const char*>&self.shape[start], (end - start) * sizeof(int))
                if not numbers.count(kind):
                    numbers[kind] = n_links.size()
                    n_links.push_back(kind.first)
                    first_links.resize(n_links.size())
                first_links[numbers[kind]].push_back(first_link)
        return [
            tuple([first_link + nth for first_link in first_links[at]])
            for at in range(n_links.size())
            if first_links[at].size() >= FEWEST_SIBLINGS
            for nth in range(n_links[at])
        ]

    cdef size_t links_before(self, size_t place) noexcept:
        return (
            lower_bound(self.link_places.begin(), self.link_places.end(), place)
            - self.link_places.begin()
        )

    cdef int follow_margin(self) except -1:
        margin = self.landmarks.margin
        if margin is not self.margin:
            self.margin = margin
            self.markup.margin_changes.append((self.passage_starts.size(), margin))
            self.move_to(self.location)
        return 0

    cdef int move_to(self, int location) except -1:
        self.location = location
        self.passage_starts.push_back(self.n_chunks())
        self.passage_locations.push_back(location)
        return 0


cdef as_array(vector[long long]& numbers):
    return array("q", as_bytes(numbers.data(), numbers.size() * sizeof(long long)))


cdef bytes as_bytes(const void* memory, size_t size):
    return PyBytes_FromStringAndSize(<const char*>memory, size)
