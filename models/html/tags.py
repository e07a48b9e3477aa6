"""What each HTML tag means to the pass over a page. Both listeners read these tables."""

from formgrove.models.html.form_listener import FORM_TAGS
from formgrove.models.html.margins import BANNER_HINTS, MARGIN_TAGS
from formgrove.models.html.words import Location

# Where text stands. It keeps the highest of the locations around it.
BODY, LINK, HEADING, MARGIN, TITLE, OPTION, UNSEEN = range(7)
LOCATION_NAMES: tuple[Location, ...] = ("body", "link", "heading", "margin", "title", "option")
HEADING_TAGS = frozenset({"h1", "h2", "h3", "h4", "h5", "h6"})
LOCATION_OF_TAG = {
    **dict.fromkeys(("script", "style", "template", "iframe", "textarea", "noframes"), UNSEEN),
    # SVG's text elements. Hiding <svg> itself would hide the whole page after an unclosed one.
    **dict.fromkeys(("desc", "metadata", "text"), UNSEEN),
    **dict.fromkeys(HEADING_TAGS, HEADING),
    "title": TITLE,
    "option": OPTION,
}

FORMATTING_TAGS = frozenset(
    {"abbr", "b", "big", "cite", "code", "em", "font", "i", "kbd", "mark", "nobr", "s", "small"}
    | {"span", "strike", "strong", "sub", "sup", "tt", "u", "var", "wbr"}
)
"""These are no part of the page's structure, unless one is a `<span role=search>`."""
LINK_TAGS = frozenset({"a", "area", "frame"})
BOX_TAGS = frozenset({"div", "section"})

SIGNPOST_TAGS = frozenset({*BOX_TAGS, "ol", "ul", "p", "td", "li", "nav", "article", "body"})
LANDMARK_TAGS = frozenset(
    {*FORM_TAGS, *MARGIN_TAGS, *HEADING_TAGS}
    | {"main", "article", "svg", "title", "option", "base", "html", "body", "meta"}
)
"""`Landmarks` is shown these, and any element that has a `role`."""
CURRENT_HINTS = "active", "current", "selected"
HINTS = {
    **dict.fromkeys(BOX_TAGS, (("id", "class", "itemtype"), (*BANNER_HINTS, "crumb", "hentry"))),
    **dict.fromkeys(("ol", "ul", "p", "td"), (("id", "class", "itemtype", "typeof"), ("crumb",))),
    "li": (("id", "class"), CURRENT_HINTS),
    "a": (("rel", "class", "aria-current"), (*CURRENT_HINTS, "tag", "author", "categ", "true")),
    "script": (("type",), ("ld+json",)),
    "link": (("type", "rel"), ("opensearchdescription", "canonical", "alternate")),
}
"""It is also shown these tags, when one of the attributes holds one of the words, in any case."""

TELLING_TAGS = "form", *sorted(MARGIN_TAGS)
"""The place where one of these end tags is written matters, and the parser does not report it.

A browser gives fields to a form until `</form>`, however the tree was mended, and lets `</header>`
close a `<div>` left open. So a marker is put before each: a `<wbr>` with `END_TAG_MARKER`.
"""
END_TAG_MARKER = "formgrove-end"
MAX_LINKS = 100_000
WRAPPERS = 4
"""How many of the innermost open elements count as a control's wrappers, itself included."""
