"""The text that names each of a page's controls."""

from formgrove.models.forms.grouping import by_attribute, named_by
from formgrove.models.html.markup import Element, Markup
from formgrove.models.html.text import text_between
from formgrove.models.html.words import one_line

_LONGEST_LABEL = 80
_NEARBY_CHUNKS = 40


class LabelReader:
    """Finds labels in one page's markup."""

    def __init__(self, markup: Markup) -> None:
        self._markup = markup
        self._labels = by_attribute("for", markup.labels)

    def own_label(self, control: Element) -> str:
        """Return the text of the control's `<label>`, or else of an attribute that names it."""
        attributes = control.attributes
        if label := named_by("id", control, self._labels) or control.label:
            end = min(label.end, label.start + _NEARBY_CHUNKS)
            if text := text_between(self._markup, label.start, end).strip():
                return text
        return (
            attributes.get("aria-label")
            or attributes.get("placeholder")
            or attributes.get("title", "")
        )

    def line_before(self, control: Element, earliest: int) -> str:
        start = max(earliest, control.start - _NEARBY_CHUNKS)
        return text_between(self._markup, start, control.start).strip().rpartition("\n")[2]

    def line_after(self, control: Element, latest: int) -> str:
        end = min(latest, control.end + _NEARBY_CHUNKS)
        return text_between(self._markup, control.end, end).strip().partition("\n")[0]


def tidy_label(text: str) -> str:
    return one_line(text, _LONGEST_LABEL).strip(" :*")
