"""What the single pass over a page's HTML finds.

The page's text is one string, cut into numbered chunks: one for each piece of text, and one of
white space for each tag that parts words. Everything else records positions as chunk numbers.
"""

from array import array
from collections.abc import Mapping, Sequence
from itertools import accumulate

from msgspec import Struct, field

from formgrove.models.html.margins import Margin

MOST_CHUNKS_READ = 200
"""Of one element's text."""


class Element(Struct, eq=False, gc=False):
    """An element of interest, and the chunks of text that it spans."""

    tag: str
    attributes: Mapping[str, str]
    start: int
    links_before: int = 0
    end: int = -1
    type: str = ""
    """A control's, as a browser sees it."""
    form: "Element | None" = None
    label: "Element | None" = None
    search_region: "Element | None" = None
    options: list["Element"] = []
    disabled: bool = False
    """Whether a `<fieldset>` or `<optgroup>` around it is disabled.

    A form is disabled if it is inside a template or another form, where a browser ignores it.
    """
    shadow_root: "Element | None" = None
    """Ids are looked up only within this."""
    wrappers: Sequence[Mapping[str, str]] = ()
    """A control's attributes, and those of the nearest elements around it."""


class Anchor(Struct, eq=False, gc=False):
    """A link as it is written, and the chunks of text that it spans."""

    href: str
    start: int
    margin: Margin | None
    under: int
    """In a nested list, the number of the first link of the item around its own. Else -1."""
    attributes: Mapping[str, str] | None
    """Only if they hold one of `tags.HINTS`."""
    end: int = -1


class Markup(Struct):
    text: str = ""
    offsets: "array[int]" = field(default_factory=lambda: array("q", [0]))
    """Where each chunk starts in `text`, and then where the last one ends."""
    passage_starts: "array[int]" = field(default_factory=lambda: array("q"))
    passage_locations: bytearray = bytearray()
    """A passage is a run of chunks in one location, which is a number from `tags.py`."""
    margin_changes: list[tuple[int, Margin | None]] = []
    """Each is a passage's number, and the margin that applies from there on."""
    links: list[Anchor] = []
    link_groups: list[tuple[int, ...]] = []
    boxes: list[tuple[int, int]] = []
    """The chunks of each `<div>` and `<section>`, in the order that they close."""
    # A listener records the above, and `Landmarks` the rest.
    headings: list[Element] = []
    forms: list[Element] = []
    controls: list[Element] = []
    labels: list[Element] = []
    datalists: list[Element] = []
    signposts: list[Element] = []
    """The body, and the elements that may be a breadcrumb, a post or a menu's current item."""
    linked_data: list[Element] = []
    """JSON-LD scripts."""
    search_targets: list[str] = []
    """The URL templates in microdata."""
    title: Element | None = None
    summaries: list[str] = []
    base: str = ""
    language: str = ""
    charset: str = ""
    opensearch: str = ""
    canonical: str = ""
    translations: list[str] = []
    """The addresses of the `hreflang` links."""
    meta: dict[str, str] = {}
    """The first content of each of `landmarks.META_NAMES`."""

    @property
    def n_chunks(self) -> int:
        return len(self.offsets) - 1

    def chunks(self) -> list[str]:
        return [*map(self.text.__getitem__, map(slice, self.offsets, self.offsets[1:]))]

    def set_chunks(self, chunks: list[str]) -> None:
        self.text, self.offsets = "".join(chunks), array("q", [0, *accumulate(map(len, chunks))])

    def text_of(self, element: Element | Anchor) -> str:
        """Return the start of an element's text."""
        start, end, offsets = element.start, element.end, self.offsets
        if not 0 <= end <= start + MOST_CHUNKS_READ:
            end = min(start + MOST_CHUNKS_READ, len(offsets) - 1)
        return self.text[offsets[start] : offsets[end]]
