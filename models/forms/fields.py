"""A form's fields, with their labels, options and defaults."""

from collections.abc import Sequence

from formgrove.models.forms.defaults import default_value, options_of
from formgrove.models.forms.field import Field
from formgrove.models.forms.grouping import ControlGroup, by_attribute, named_by
from formgrove.models.forms.labels import LabelReader, tidy_label
from formgrove.models.forms.tokens import is_state
from formgrove.models.forms.traps import find_traps
from formgrove.models.html.form_listener import BUTTON_TYPES
from formgrove.models.html.markup import Element, Markup

_LONGEST_VALUE = 2000
# A page's state can take megabytes, and is stale by the next request.
_LONGEST_STATE = 200
# Any number of boxes can share one datalist.
_MOST_SUGGESTIONS = 200


class FieldReader:
    """Reads the fields of one page's forms."""

    def __init__(self, markup: Markup) -> None:
        self._markup = markup
        self._labels = LabelReader(markup)
        self._datalists = by_attribute("id", markup.datalists)
        self._suggestions = {
            datalist: options_of(markup, datalist)[0][:_MOST_SUGGESTIONS]
            for datalist in markup.datalists
        }

    def fields_of(self, group: ControlGroup) -> dict[Element, Field]:
        """Return each field by its first control. The hidden ones come last."""
        visible = [control for control in group.controls if control.type != "hidden"]
        fields = self._visible_fields(group, visible)
        for trap in find_traps([*fields.values()], [*fields]):
            hide(trap).role = "trap"
        for control in group.controls:
            if control.type == "hidden" and control.attributes.get("name"):
                fields[control] = _hidden_field(control)
        return dict(sorted(fields.items(), key=lambda pair: pair[1].type == "hidden"))

    def _visible_fields(
        self, group: ControlGroup, controls: Sequence[Element]
    ) -> dict[Element, Field]:
        labels = self._labels
        fields: dict[Element, Field] = {}
        choices: dict[tuple[str, str], Field] = {}
        for at, control in enumerate(controls):
            kind, name = control.type, control.attributes.get("name", "")
            if kind in BUTTON_TYPES:
                fields[control] = self._button(control, kind)
                continue
            before = labels.line_before(control, controls[at - 1].end if at else group.start)
            if kind in ("radio", "checkbox"):
                if not name or (name, kind) not in choices:
                    fields[control] = choices[name, kind] = Field(name, kind, tidy_label(before))
                end = controls[at + 1].start if at + 1 < len(controls) else group.end
                text = labels.own_label(control) or labels.line_after(control, end)
                _add_choice(choices[name, kind], control, tidy_label(text))
            else:
                # Outside a form's own tags, the text before a box changes from page to page.
                label = labels.own_label(control) or (before if group.bounded or at else "")
                fields[control] = self._box(control, kind, tidy_label(label))
        for field in fields.values():
            if field.selected:
                field.value = field.options[field.selected[0]][0]
            # The text before a lone checkbox is usually its neighbour's.
            if field.type == "checkbox" and len(field.options) == 1:
                field.label = field.options[0][1] or field.label
        return fields

    def _button(self, control: Element, kind: str) -> Field:
        attributes = control.attributes
        value = attributes.get("value", "")[:_LONGEST_VALUE]
        text = self._markup.text_of(control).strip() or value
        label = text or attributes.get("alt") or self._labels.own_label(control)
        if control.tag == "input" and kind == "submit" and "value" not in attributes:
            value = "Submit"  # What an English browser shows, and sends.
        return Field(attributes.get("name", ""), kind, tidy_label(label), value)

    def _box(self, control: Element, kind: str, label: str) -> Field:
        attributes = control.attributes
        field = Field(attributes.get("name", ""), kind, label)
        field.required, field.multiple = "required" in attributes, "multiple" in attributes
        if kind == "select":
            field.options, field.selected = options_of(self._markup, control)
            return field
        field.value = default_value(self._markup, control, kind)[:_LONGEST_VALUE]
        if datalist := named_by("list", control, self._datalists):
            field.options = self._suggestions[datalist]
        return field


def hide(field: Field) -> Field:
    """Make a field one that is sent as it is, and that nobody is asked for."""
    if field.type in ("select", "radio", "checkbox") and not field.selected:
        field.name = ""  # A field without a name is not sent.
    field.type, field.label, field.options, field.selected = "hidden", "", [], []
    field.required = field.multiple = False
    return field


def _add_choice(field: Field, control: Element, text: str) -> None:
    if "checked" in control.attributes:
        if field.type == "radio":
            field.selected.clear()
        field.selected.append(len(field.options))
    field.options.append((control.attributes.get("value", "on")[:_LONGEST_VALUE], text))
    field.required |= "required" in control.attributes


def _hidden_field(control: Element) -> Field:
    name, value = control.attributes["name"], control.attributes.get("value", "")
    if not is_state(name, value):
        return Field(name, "hidden", value=value)
    return Field(name, "hidden", value=value if len(value) <= _LONGEST_STATE else "", role="state")
