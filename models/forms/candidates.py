"""Every form on a page, before the filter."""

from collections.abc import Callable
from dataclasses import dataclass

from formgrove.models.forms.fields import FieldReader
from formgrove.models.forms.grouping import ControlGroup, control_type, group_controls
from formgrove.models.forms.source_key import source_keys
from formgrove.models.pages.features import Field, Form
from formgrove.models.pages.markup import Markup
from formgrove.models.pages.text import text_between
from formgrove.models.pages.words import count_words


@dataclass(slots=True)
class Candidate:
    """A form, with the markup that the filter reads."""

    form: Form
    group: ControlGroup

    @property
    def declares_search(self) -> bool:
        """Whether the page's author marked it as a search."""
        return any(
            control.search_region
            or control_type(control) == "search"
            or control.attributes.get("role") in ("search", "searchbox")
            for control in self.group.controls
        )


def find_candidates(
    markup: Markup, url: str, resolve: Callable[[str], str | None]
) -> list[Candidate]:
    """Return the page's forms that ask for something."""
    reader = FieldReader(markup)
    candidates = []
    for group in group_controls(markup):
        fields = reader.fields_of(group)
        if not any(field.asks for field in fields):
            continue
        attributes = group.element.attributes if group.element else {}
        written = attributes.get("action", "").strip()
        action = resolve(written) if written and written[0] not in "#?" else None
        method = "POST" if attributes.get("method", "").strip().lower() == "post" else "GET"
        words = count_words(_visible_text(markup, group, fields))
        form = Form(action or url, method, fields, words, *source_keys(url, action, fields))
        candidates.append(Candidate(form, group))
    return candidates


def _visible_text(markup: Markup, group: ControlGroup, fields: list[Field]) -> str:
    text = text_between(markup, group.start, group.end)
    # Placeholders, buttons' values and labels outside the form's range.
    start = " ".join(text[:5000].split())
    return " ".join([text, *(field.label for field in fields if field.label not in start)])
