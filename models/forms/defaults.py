"""What a control holds until someone changes it, by the WHATWG HTML standard."""

import re
from contextlib import suppress

from formgrove.models.html.markup import Element, Markup
from formgrove.models.html.words import one_line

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


def default_value(markup: Markup, control: Element, kind: str) -> str:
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


def options_of(markup: Markup, owner: Element) -> tuple[list[tuple[str, str]], list[int]]:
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
