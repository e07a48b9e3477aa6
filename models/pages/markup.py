"""What the single pass over a page's HTML finds.

Text goes into one flat list of chunks, and everything else records positions in that list.
"""

from collections.abc import Mapping

from msgspec import Struct

from formgrove.models.pages.features import Location
from formgrove.models.pages.margins import Margin


class Element(Struct, eq=False, gc=False):
    """An element of interest, and the chunks of text that it spans."""

    tag: str
    attributes: Mapping[str, str]
    start: int
    margin: Margin | None
    outer: Location | None
    """The location of the text around it."""
    end: int = -1
    links_before: int = 0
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
    wrappers: list[Mapping[str, str]] = []
    """A control's attributes, and those of the nearest elements around it."""

    @property
    def in_margin(self) -> bool:
        return self.margin is not None and not self.margin.holds_content


class Markup(Struct):
    chunks: list[str] = []
    passage_starts: list[int] = []
    passage_locations: list[Location | None] = []
    """A passage is a run of chunks in one location. None is text that no reader sees."""
    links: list[Element] = []
    link_groups: list[tuple[int, ...]] = []
    headings: list[Element] = []
    forms: list[Element] = []
    controls: list[Element] = []
    labels: list[Element] = []
    datalists: list[Element] = []
    linked_data: list[Element] = []
    """JSON-LD scripts."""
    search_targets: list[str] = []
    """The URL templates in microdata."""
    boxes: list[tuple[int, int]] = []
    """The chunks of each `<div>` and `<section>`, in the order that they close."""
    title: Element | None = None
    summaries: list[str] = []
    base: str = ""
    language: str = ""
    charset: str = ""
    opensearch: str = ""

    def text_of(self, element: Element, most_chunks: int = 200) -> str:
        """Return the start of an element's text."""
        start, end = element.start, element.end
        if not 0 <= end <= start + most_chunks:
            end = start + most_chunks
        return "".join(self.chunks[start:end])
