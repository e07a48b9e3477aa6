"""Every form on a page, before the filter."""

from collections.abc import Mapping
from dataclasses import dataclass

from formgrove.models.forms.field import Field
from formgrove.models.forms.fields import FieldReader
from formgrove.models.forms.form import Form
from formgrove.models.forms.grouping import ControlGroup, group_controls
from formgrove.models.html.markup import Element, Markup
from formgrove.models.html.text import text_between
from formgrove.models.html.words import count_words


@dataclass(slots=True)
class Candidate:
    """A form, with the markup that the filter reads.

    The form has its method, fields and words. `FormSender` adds the rest to those that pass.
    """

    form: Form
    group: ControlGroup
    controls: list[Element]
    """The first control of each field."""
    button: Element | None
    """The one that the Enter key presses."""

    @property
    def attributes(self) -> Mapping[str, str]:
        """Those of its `<form>`, if it has one."""
        return self.group.element.attributes if self.group.element else {}

    @property
    def declares_search(self) -> bool:
        """Whether the page's author marked it as a search."""
        return any(
            control.search_region
            or control.type == "search"
            or control.attributes.get("role") in ("search", "searchbox")
            for control in self.group.controls
        )

    def setting(self, name: str) -> str:
        """Return the form's `action`, `method` or `enctype`, which its button may override."""
        on_button: Mapping[str, str] = self.button.attributes if self.button else {}
        return on_button.get(f"form{name}", self.attributes.get(name, "")).strip()


def find_candidates(markup: Markup) -> list[Candidate]:
    """Return the page's forms that ask for something."""
    reader = FieldReader(markup)
    candidates = []
    for group in group_controls(markup):
        by_control = reader.fields_of(group)
        fields = [*by_control.values()]
        if not any(field.asks for field in fields):
            continue
        button = next((c for c, f in by_control.items() if f.type in ("submit", "image")), None)
        form = Form("", "GET", fields, count_words(_visible_text(markup, group, fields)))
        candidates.append(Candidate(form, group, [*by_control], button))
        if candidates[-1].setting("method").lower() == "post":
            form.method = "POST"
    return candidates


def _visible_text(markup: Markup, group: ControlGroup, fields: list[Field]) -> str:
    text = text_between(markup, group.start, group.end)
    # Placeholders, buttons' values and labels outside the form's range.
    start = " ".join(text[:5000].split())
    return " ".join([text, *(field.label for field in fields if field.label not in start)])
