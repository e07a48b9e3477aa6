"""The rules for the few elements that say more than their text: forms, margins and metadata."""

from collections.abc import Mapping

from formgrove.models.html.form_listener import FORM_TAGS, FormListener, is_shadow_root
from formgrove.models.html.margins import DIALOG_ROLES, Margin, marks_margin
from formgrove.models.html.markup import Element, Markup
from formgrove.models.html.tags import BODY, HEADING_TAGS, LOCATION_OF_TAG, SIGNPOST_TAGS, UNSEEN

META_NAMES = {"description", "og:description", "og:site_name", "application-name", "refresh"}
META_NAMES |= {"article:section"}
_MOST_TRANSLATIONS = 200


class Landmarks:
    """Adds to a page's `Markup` the elements that a listener shows it. `tags.py` says which.

    A `depth` is the number of open elements, and counts one that is being entered.
    """

    def __init__(self) -> None:
        self.markup = Markup()
        self.margin: Margin | None = None
        """The innermost open one."""
        self.end_tags = 0
        """How many markers of end tags came as tags, and not inside some text."""
        self._content: Element | None = None
        self._svg: Element | None = None
        self._forms = FormListener(self.markup)

    def enter(self, element: Element, outer: int, depth: int) -> int:
        """Note an element that opens in the location `outer`. Return its own location."""
        tag, attributes = element.tag, element.attributes
        if tag == "option":
            self._forms.enter_option(element)
        elif tag == "script":
            if outer != UNSEEN and "ld+json" in attributes.get("type", "").lower():
                self.markup.linked_data.append(element)
        elif tag in HEADING_TAGS:
            self.markup.headings.append(element)
        elif tag == "svg":
            self._svg = self._svg or element
        elif tag == "title" and self._svg:
            return UNSEEN
        else:
            has_role = "role" in attributes
            if tag in FORM_TAGS or (has_role and attributes["role"].lower() == "search"):
                self._forms.enter(element)
            else:
                self._note_metadata(element, outer)
            if has_role or (tag not in FORM_TAGS and tag != "meta"):
                self._note_region(element, depth)
            if tag == "template" and is_shadow_root(element):
                return BODY
        return LOCATION_OF_TAG.get(tag, BODY)

    def leave(self, element: Element, position: int, depth: int) -> None:
        """Note that an element closes before the chunk at `position`."""
        tag = element.tag
        if element.end < 0 and tag != "form":
            element.end = position
        if tag == "option":
            return
        if self.margin and self.margin.depth > depth:
            self._end_margin(self.margin, position)
        if element is self._content:
            self._content = None
        elif element is self._svg:
            self._svg = None
        self._forms.leave(element)

    def note_end_tag(self, tag: str, position: int) -> None:
        """Note an end tag where it was written, whichever element the parser closes for it."""
        self.end_tags += 1
        if tag == "form":
            self._forms.end_form(position)
        elif self.margin and (margin := self.margin.closed_by(tag)):
            self._end_margin(margin, position)

    def _note_metadata(self, element: Element, outer: int) -> None:
        markup, tag, attributes = self.markup, element.tag, element.attributes
        if tag in SIGNPOST_TAGS:
            markup.signposts.append(element)
        elif tag == "meta":
            _note_meta(markup, attributes)
        elif tag == "title" and outer != UNSEEN:
            markup.title = markup.title or element
        elif tag == "base":
            markup.base = markup.base or attributes.get("href", "")
        elif tag == "html":
            markup.language = markup.language or attributes.get("lang", "")
        elif tag == "link":
            _note_link(markup, attributes)

    def _note_region(self, element: Element, depth: int) -> None:
        tag, attributes, margin = element.tag, element.attributes, self.margin
        if tag == "main" or attributes.get("role") == "main":
            self._content = self._content or element
            if margin:
                margin.mark_as_content()
        elif tag == "article":
            self._content = self._content or element
        elif tag != "form":
            in_content = self._content is not None and (margin is None or margin.holds_content)
            if marks_margin(tag, attributes, in_content=in_content):
                is_dialog = tag == "dialog" or attributes.get("role") in DIALOG_ROLES
                self.margin = Margin(margin, tag, depth, is_dialog, element.start)

    def _end_margin(self, margin: Margin, position: int) -> None:
        margin.end = position
        self.margin = margin.outer


def _note_link(markup: Markup, attributes: Mapping[str, str]) -> None:
    href = attributes.get("href", "")
    if "opensearchdescription" in attributes.get("type", "").lower():
        markup.opensearch = markup.opensearch or href
    elif "canonical" in attributes.get("rel", "").lower():
        markup.canonical = markup.canonical or href
    elif "hreflang" in attributes and len(markup.translations) < _MOST_TRANSLATIONS:
        markup.translations.append(href)


def _note_meta(markup: Markup, attributes: Mapping[str, str]) -> None:
    content = attributes.get("content", "")
    name = attributes.get("property") or attributes.get("name") or attributes.get("http-equiv", "")
    if content and name.lower() in META_NAMES:
        markup.meta.setdefault(name.lower(), content)
    if attributes.get("name", "").lower() in ("description", "keywords"):
        markup.summaries.append(content)
    elif attributes.get("itemprop") in ("target", "urlTemplate"):
        markup.search_targets.append(content)
    elif attributes.get("http-equiv", "").lower() == "content-type":
        markup.charset = markup.charset or content.lower().partition("charset=")[2].strip("'\"; ")
    else:
        markup.charset = markup.charset or attributes.get("charset", "")
