"""The single pass over a page's HTML."""

import re
from typing import cast

from formgrove.models.pages.landmarks import Landmarks
from formgrove.models.pages.listener import listen
from formgrove.models.pages.locations import settle_margins
from formgrove.models.pages.markup import Markup
from formgrove.models.pages.native import compiled_if_built
from formgrove.models.pages.tags import END_TAG_MARKER, TELLING_TAGS

MAX_DEPTH = 50_000
# libxml2 searches all open elements for each stray end tag. This bounds that to a few seconds.
_MOST_DEPTH_TIMES_END_TAGS = 3_000_000_000
_TOO_FEW_BYTES_TO_MATTER = 3 * _MOST_DEPTH_TIMES_END_TAGS // MAX_DEPTH

_TELLING_END_TAG = re.compile(rb"</(%b)(?=[\s>])" % "|".join(TELLING_TAGS).encode(), re.IGNORECASE)
_WITH_MARKER = rb"<wbr %b=\1 /></\1" % END_TAG_MARKER.encode()
_MARKER = re.compile(rf"<wbr {END_TAG_MARKER}=\w+ />")


def read_markup(html: bytes) -> Markup:
    """Parse UTF-8 HTML, whatever encoding it declares. Raises ValueError past a limit."""
    landmarks = Landmarks()
    if b"\r" in html:  # The parser would start a new chunk at each, and distances count chunks.
        html = html.replace(b"\r\n", b"\n")
    html, n_markers = mark_end_tags(html.replace(b"\0", b""))
    if html and not html.isspace():
        listen(html, landmarks, _max_depth_of(html))
    if landmarks.end_tags != n_markers:
        _remove_stray_markers(landmarks.markup)
    settle_margins(landmarks.markup)
    return landmarks.markup


@compiled_if_built
def mark_end_tags(html: bytes) -> tuple[bytes, int]:
    """Put a marker before each end tag of `TELLING_TAGS`. Return the HTML, and their number."""
    return _TELLING_END_TAG.subn(_WITH_MARKER, html)


def _remove_stray_markers(markup: Markup) -> None:
    """Take the markers out of titles, attributes and the like, where an end tag is only text."""
    if END_TAG_MARKER in markup.text:
        markup.set_chunks([*map(_without_markers, markup.chunks())])
    markup.summaries = [*map(_without_markers, markup.summaries)]
    options = (
        option for owner in (*markup.controls, *markup.datalists) for option in owner.options
    )
    for element in (*markup.controls, *options):
        if END_TAG_MARKER in "".join(element.attributes.values()):
            attributes = cast(dict[str, str], element.attributes)
            attributes.update({name: _without_markers(text) for name, text in attributes.items()})


def _without_markers(text: str) -> str:
    return _MARKER.sub("", text) if END_TAG_MARKER in text else text


def _max_depth_of(html: bytes) -> int:
    end_tags = html.count(b"</") if len(html) > _TOO_FEW_BYTES_TO_MATTER else 0
    return min(MAX_DEPTH, _MOST_DEPTH_TIMES_END_TAGS // (end_tags + 1))
