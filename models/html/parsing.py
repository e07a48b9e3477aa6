"""The single pass over a page's HTML."""

import re
from typing import cast

from lxml import etree

from formgrove.models.html.form_listener import too_deep
from formgrove.models.html.landmarks import Landmarks
from formgrove.models.html.listener import listen
from formgrove.models.html.markup import Markup
from formgrove.models.html.tags import END_TAG_MARKER, TELLING_TAGS
from formgrove.models.html.text import settle_margins

MAX_DEPTH = 50_000
# libxml2 searches all open elements for each end tag that closes none, and for each `<body>`.
# It takes about a tenth of a second to pass this many.
_MOST_SEARCHED = 30_000_000
_SEARCHING_TAG = re.compile(rb"(<(?:/|body)[^<>]*>?)", re.IGNORECASE)

_TELLING_END_TAG = re.compile(rb"</(%b)(?=[\s>])" % "|".join(TELLING_TAGS).encode(), re.IGNORECASE)
_WITH_MARKER = rb"<wbr %b=\1 /></\1" % END_TAG_MARKER.encode()
_MARKER = re.compile(rf"<wbr {END_TAG_MARKER}=\w+ />")


def read_markup(html: bytes) -> Markup:
    """Parse UTF-8 HTML, whatever encoding it declares. Raises ValueError past a limit."""
    if b"\r" in html:  # The parser would start a new chunk at each, and distances count chunks.
        html = html.replace(b"\r\n", b"\n")
    html, n_markers = _TELLING_END_TAG.subn(_WITH_MARKER, html.replace(b"\0", b""))
    landmarks = _listen_within_limits(html) if html and not html.isspace() else Landmarks()
    if landmarks.end_tags != n_markers:
        _remove_stray_markers(landmarks.markup)
    settle_margins(landmarks.markup)
    return landmarks.markup


def _remove_stray_markers(markup: Markup) -> None:
    """Take the markers out of titles, attributes and the like, where an end tag is only text."""
    if END_TAG_MARKER in markup.text:
        markup.set_chunks([*map(_without_markers, markup.chunks())])
    markup.summaries = [*map(_without_markers, markup.summaries)]
    markup.meta = {name: _without_markers(text) for name, text in markup.meta.items()}
    options = [o for owner in (*markup.controls, *markup.datalists) for o in owner.options]
    for element in (*markup.controls, *options):
        if END_TAG_MARKER in "".join(element.attributes.values()):
            attributes = cast(dict[str, str], element.attributes)
            attributes.update({name: _without_markers(text) for name, text in attributes.items()})


def _without_markers(text: str) -> str:
    return _MARKER.sub("", text) if END_TAG_MARKER in text else text


def _listen_within_limits(html: bytes) -> Landmarks:
    """Parse a page. One that is deep enough to be slow has its stray tags counted first."""
    harmless_depth = min(MAX_DEPTH, _MOST_SEARCHED // (len(html) // len(b"</a>") + 1) + 256)
    try:
        listen(html, landmarks := Landmarks(), harmless_depth)
    except ValueError:
        _refuse_deep_stray_tags(html)
        listen(html, landmarks := Landmarks(), MAX_DEPTH)
    return landmarks


class _DepthCounter:
    depth = 0

    def start(self, tag: str, attributes: object) -> None:
        self.depth += 1
        if self.depth > MAX_DEPTH:
            raise too_deep(MAX_DEPTH)

    def end(self, tag: str) -> None:
        self.depth -= 1

    def close(self) -> None:
        pass


def _refuse_deep_stray_tags(html: bytes) -> None:
    """Raise ValueError if the depths of the tags that open or close nothing add up to too much."""
    counter, searched = _DepthCounter(), 0
    parser = etree.HTMLParser(target=counter, encoding="utf-8", huge_tree=True)  # type: ignore[call-overload]
    for at, piece in enumerate(_SEARCHING_TAG.split(html)):
        before = counter.depth
        parser.feed(piece)
        searched += before if at % 2 and counter.depth >= before else 0
        if searched > _MOST_SEARCHED:
            raise ValueError(
                "the page has too many stray tags for its nesting: their depths add up to more "
                f"than the limit of {_MOST_SEARCHED:,}"
            )
