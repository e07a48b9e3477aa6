"""A form's fields, with their labels, options and defaults, by the WHATWG HTML standard."""

import re
from collections.abc import Sequence
from contextlib import suppress

from formgrove.models.forms.field import CHOICE_TYPES, Field
from formgrove.models.forms.grouping import ControlGroup, by_attribute, named_by
from formgrove.models.forms.tokens import is_state
from formgrove.models.forms.traps import find_traps
from formgrove.models.html.form_listener import BUTTON_TYPES
from formgrove.models.html.markup import Element, Markup
from formgrove.models.html.text import text_between
from formgrove.models.html.words import one_line

_LONGEST_LABEL = 80
_NEARBY_CHUNKS = 40
_LONGEST_VALUE = 2000
# A page's state can take megabytes, and is stale by the next request.
_LONGEST_STATE = 200
# Any number of boxes can share one datalist.
_MOST_SUGGESTIONS = 200
_SPACES = re.compile(r"[ \t\n\f\r]+")
_DATE, _TIME = r"\d{4,}-\d\d-\d\d", r"\d\d:\d\d(?::\d\d(?:\.\d{1,3})?)?"
# A browser empties a value that doesn't have its type's shape.
_SHAPES = {
    "number": r"-?(?:\d+(?:\.\d+)?|\.\d+)(?:[eE][-+]?\d+)?",
    "date": _DATE,
    "month": r"\d{4,}-\d\d",
    "week": r"\d{4,}-W\d\d",
    "time": _TIME,
    "datetime-local": f"{_DATE}[T ]{_TIME}",
    "color": r"#[0-9a-fA-F]{6}",
}


class FieldReader:
    """Reads the fields of one page's forms."""

    def __init__(self, markup: Markup) -> None:
        self._markup = markup
        self._labels = by_attribute("for", markup.labels)
        self._datalists = by_attribute("id", markup.datalists)
        self._suggestions = {
            datalist: _options_of(markup, datalist)[0][:_MOST_SUGGESTIONS]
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
        fields: dict[Element, Field] = {}
        choices: dict[tuple[str, str], Field] = {}
        for at, control in enumerate(controls):
            kind, name = control.type, control.attributes.get("name", "")
            if kind in BUTTON_TYPES:
                fields[control] = self._button(control, kind)
                continue
            before = self._line_before(control, controls[at - 1].end if at else group.start)
            if kind in ("radio", "checkbox"):
                if not name or (name, kind) not in choices:
                    fields[control] = choices[name, kind] = Field(name, kind, _tidy(before))
                end = controls[at + 1].start if at + 1 < len(controls) else group.end
                text = self._own_label(control)
                text = text or self._text_from(control.end, end).partition("\n")[0]
                _add_choice(choices[name, kind], control, _tidy(text))
            else:
                # Outside a form's own tags, the text before a box changes from page to page.
                label = self._own_label(control) or (before if group.bounded or at else "")
                fields[control] = self._box(control, kind, _tidy(label))
        for field in fields.values():
            if field.selected:
                field.value = field.options[field.selected[0]][0]
            # The text before a lone checkbox is usually its neighbour's.
            if field.is_switch:
                field.label = field.options[0][1] or field.label
        return fields

    def _button(self, control: Element, kind: str) -> Field:
        attributes = control.attributes
        value = attributes.get("value", "")[:_LONGEST_VALUE]
        text = self._markup.text_of(control).strip() or value
        label = text or attributes.get("alt") or self._own_label(control)
        if control.tag == "input" and kind == "submit" and "value" not in attributes:
            value = "Submit"  # What an English browser shows, and sends.
        return Field(attributes.get("name", ""), kind, _tidy(label), value)

    def _box(self, control: Element, kind: str, label: str) -> Field:
        attributes = control.attributes
        field = Field(attributes.get("name", ""), kind, label)
        field.required, field.multiple = "required" in attributes, "multiple" in attributes
        if kind == "select":
            field.options, field.selected = _options_of(self._markup, control)
            return field
        field.value = _default_value(self._markup, control, kind)[:_LONGEST_VALUE]
        if datalist := named_by("list", control, self._datalists):
            field.options = self._suggestions[datalist]
        return field

    def _own_label(self, control: Element) -> str:
        """Return the text of the control's `<label>`, or else of an attribute that names it."""
        label = named_by("id", control, self._labels) or control.label
        text = self._text_from(label.start, label.end) if label else ""
        own = control.attributes
        return text or own.get("aria-label") or own.get("placeholder") or own.get("title", "")

    def _line_before(self, control: Element, earliest: int) -> str:
        start = max(earliest, control.start - _NEARBY_CHUNKS)
        return self._text_from(start, control.start).rpartition("\n")[2]

    def _text_from(self, start: int, latest: int) -> str:
        return text_between(self._markup, start, min(latest, start + _NEARBY_CHUNKS)).strip()


def _tidy(label: str) -> str:
    return one_line(label, _LONGEST_LABEL).strip(" :*")


def hide(field: Field) -> Field:
    """Make a field one that is sent as it is, and that nobody is asked for."""
    if field.type in CHOICE_TYPES and not field.selected:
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


def _default_value(markup: Markup, control: Element, kind: str) -> str:
    """Return the value of a control that has no options to choose from."""
    value = control.attributes.get("value", "")
    if kind in ("text", "search", "tel", "password"):
        return value.replace("\n", "").replace("\r", "")
    if kind in ("email", "url"):
        return value.replace("\n", "").replace("\r", "").strip()
    if kind == "textarea":
        return markup.text_of(control).removeprefix("\n")
    if kind == "range":
        return _slider_position(control)
    if kind == "file" or (kind in _SHAPES and not re.fullmatch(_SHAPES[kind], value)):
        return "#000000" if kind == "color" else ""
    return value


def _options_of(markup: Markup, owner: Element) -> tuple[list[tuple[str, str]], list[int]]:
    """Return the enabled options of a select or datalist, and the positions of the selected."""
    enabled = [o for o in owner.options if not o.disabled and "disabled" not in o.attributes]
    chosen = [option for option in owner.options if "selected" in option.attributes]
    if owner.tag == "datalist":
        chosen = []
    elif "multiple" not in owner.attributes:
        is_drop_down = _number(owner, "size", 1) <= 1
        chosen = chosen[-1:] or enabled[:is_drop_down]
    options = []
    for option in enabled:
        text = markup.text_of(option)
        value = option.attributes.get("value")
        if value is None:
            value = _SPACES.sub(" ", text).strip(" ")
        shown = one_line(option.attributes.get("label") or text)
        options.append((value, shown or (one_line(value) if owner.tag == "datalist" else "")))
    selected = set(chosen)
    return options, [at for at, option in enumerate(enabled) if option in selected]


def _slider_position(control: Element) -> str:
    least = _number(control, "min", 0)
    most = max(least, _number(control, "max", 100))
    middle = least + (most - least + 1) // 2
    return f"{min(max(_number(control, 'value', middle), least), most):.15g}"


def _number(control: Element, attribute: str, otherwise: float) -> float:
    with suppress(KeyError, ValueError):
        return float(control.attributes[attribute])
    return otherwise
