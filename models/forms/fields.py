"""A form's fields, with their labels and options."""

from formgrove.models.forms.grouping import ControlGroup, control_type
from formgrove.models.pages.features import BUTTON_TYPES, TEXT_TYPES, Field
from formgrove.models.pages.markup import Element, Markup
from formgrove.models.pages.text import text_between
from formgrove.models.pages.words import one_line

_LONGEST_LABEL = 80
# Longer hidden values are page state, such as ASP.NET's, and are stale by the next request.
_LONGEST_VALUE = 200
_NEARBY_CHUNKS = 40


class FieldReader:
    """Reads the fields of one page's forms."""

    def __init__(self, markup: Markup) -> None:
        self._markup = markup
        self._label_for = {label.attributes.get("for"): label for label in reversed(markup.labels)}

    def fields_of(self, group: ControlGroup) -> list[Field]:
        fields = []
        choices: dict[tuple[str, str], Field] = {}
        visible = [control for control in group.controls if control_type(control) != "hidden"]
        for at, control in enumerate(visible):
            kind, name = control_type(control), control.attributes.get("name", "")
            value = control.attributes.get("value", "")[:_LONGEST_VALUE]
            if kind in BUTTON_TYPES:
                text = self._markup.text_of(control).strip() or value
                label = text or control.attributes.get("alt") or self._own_label(control)
                fields.append(Field(name, kind, _label(label), value))
                continue
            before = self._text_before(control, visible[at - 1].end if at else group.start)
            if kind in ("radio", "checkbox"):
                end = visible[at + 1].start if at + 1 < len(visible) else group.end
                text = _label(self._own_label(control) or self._text_after(control, end))
                if not name or (name, kind) not in choices:
                    choices[name, kind] = Field(name, kind, _label(before), options=[])
                    fields.append(choices[name, kind])
                choices[name, kind].options.append(
                    (value if "value" in control.attributes else "on", text)
                )
                continue
            # Outside a form's own tags, the text before a box changes from page to page.
            guess = before if group.bounded or at else ""
            label = _label(self._own_label(control) or guess)
            prompt = value if kind in TEXT_TYPES else ""
            fields.append(Field(name, kind, label, prompt, self._options_of(control)))
        for field in fields:
            # The text before a lone checkbox is usually its neighbour's.
            if field.type == "checkbox" and len(field.options) == 1:
                field.label = field.options[0][1] or field.label
        return fields + [
            Field(control.attributes["name"], "hidden", value=control.attributes.get("value", ""))
            for control in group.controls
            if control_type(control) == "hidden"
            and "name" in control.attributes
            and len(control.attributes.get("value", "")) <= _LONGEST_VALUE
        ]

    def _own_label(self, control: Element) -> str:
        attributes = control.attributes
        label = self._label_for.get(attributes.get("id", "\0")) or control.label
        if label:
            end = min(label.end, label.start + _NEARBY_CHUNKS)
            if text := text_between(self._markup, label.start, end).strip():
                return text
        return (
            attributes.get("aria-label")
            or attributes.get("placeholder")
            or attributes.get("title", "")
        )

    def _text_before(self, control: Element, earliest: int) -> str:
        start = max(earliest, control.start - _NEARBY_CHUNKS)
        return text_between(self._markup, start, control.start).strip().rpartition("\n")[2]

    def _text_after(self, control: Element, latest: int) -> str:
        end = min(latest, control.end + _NEARBY_CHUNKS)
        return text_between(self._markup, control.end, end).strip().partition("\n")[0]

    def _options_of(self, control: Element) -> list[tuple[str, str]]:
        texts = (one_line(self._markup.text_of(option)) for option in control.options)
        return [
            (option.attributes.get("value", text), text)
            for option, text in zip(control.options, texts, strict=True)
        ]


def _label(text: str) -> str:
    return one_line(text, _LONGEST_LABEL).strip(" :*")
