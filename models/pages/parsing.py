"""The single pass over a page's HTML. lxml's tree stops at a fixed depth, so this takes events."""

import re
from collections.abc import Mapping
from typing import cast

from lxml import etree

from formgrove.models.pages.listener import END_TAG_MARKER, Listener
from formgrove.models.pages.markup import Markup

MAX_DEPTH = 50_000
# libxml2 searches all open elements for each stray end tag. This bounds that to a few seconds.
_MOST_DEPTH_TIMES_END_TAGS = 3_000_000_000
_TOO_FEW_TAGS_TO_MATTER = MAX_DEPTH // 2

# lxml does not report end tags as written. A browser gives fields to a form until </form>, however
# the tree was mended, and lets </header> close a <div> left open. So a marker goes before these.
_TELLING_END_TAG = re.compile(rb"</(form|nav|header|footer|aside|dialog)(?=[\s>])", re.IGNORECASE)
_WITH_MARKER = rb"<wbr %b=\1 /></\1" % END_TAG_MARKER.encode()
_MARKER = re.compile(rf"<wbr {END_TAG_MARKER}=\w+ />")


def read_markup(html: bytes) -> Markup:
    """Parse UTF-8 HTML, whatever encoding it declares. Raises ValueError past a limit."""
    listener = _listener_for(html)
    html = _TELLING_END_TAG.sub(_WITH_MARKER, html.replace(b"\0", b""))
    if not html or html.isspace():
        return listener.close()
    parser = etree.HTMLParser(target=listener, encoding="utf-8", huge_tree=True)  # type: ignore[call-overload]
    markup = cast(Markup, etree.fromstring(html, parser))
    _remove_stray_markers(markup)
    return markup


def _remove_stray_markers(markup: Markup) -> None:
    """Take the markers out of titles, attributes and the like, where an end tag is only text."""
    for texts in markup.chunks, markup.summaries:
        if END_TAG_MARKER in "".join(texts):
            texts[:] = [_MARKER.sub("", text) if END_TAG_MARKER in text else text for text in texts]
    options = (
        option for owner in (*markup.controls, *markup.datalists) for option in owner.options
    )
    for element in (*markup.controls, *options):
        if END_TAG_MARKER in "".join(element.attributes.values()):
            attributes = cast(dict[str, str], element.attributes)
            attributes.update({name: _MARKER.sub("", text) for name, text in attributes.items()})


def _listener_for(html: bytes) -> Listener:
    if len(html) < 3 * _TOO_FEW_TAGS_TO_MATTER or html.count(b"<") < _TOO_FEW_TAGS_TO_MATTER:
        return Listener()
    return _DepthCounter(min(MAX_DEPTH, _MOST_DEPTH_TIMES_END_TAGS // (html.count(b"</") + 1)))


class _DepthCounter(Listener):
    def __init__(self, max_depth: int) -> None:
        super().__init__()
        self._max_depth = max_depth
        self._depth = 0

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        self._depth += 1
        if self._depth > self._max_depth:
            raise ValueError(f"the page is nested deeper than the limit of {self._max_depth:,}")
        super().start(tag, attributes)

    def end(self, tag: str) -> None:
        self._depth -= 1
        super().end(tag)
