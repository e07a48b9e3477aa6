"""Spam traps: boxes that people don't see, so that only a robot fills them in."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence

from formgrove.models.forms.field import TEXT_TYPES, Field
from formgrove.models.forms.keyword_box import is_named_for_keywords, text_boxes
from formgrove.models.forms.tokens import looks_generated, looks_random, own_name
from formgrove.models.html.markup import Element

TYPED_IN = TEXT_TYPES | {"email", "url", "tel", "textarea"}
"""The types that a robot fills in."""
_UNSEEN_STYLE = re.compile(
    r"display:none|visibility:(?:hidden|collapse)|clip:rect\(|clip-path:inset\((?:50|100)%|scale\(0\)"
    r"|(?:^|;)(?:opacity|(?:max-)?(?:width|height)):(?:0|1(?=px))(?:px|em|%)?(?:$|[;!])"
)
_OFF_SCREEN = re.compile(r"(?:left|right|top|bottom|indent):-(?:\d{3}|\d\d(?:r?em|v[wh]))")
_UNSEEN_CLASS = re.compile(
    r"(?:^|\s)(?:hidden|hide|invisible|d-none|sr-only|visually-?hidden|off-?screen)(?:$|\s)"
)
_HONEYPOT = re.compile(r"honey_?-?pot|(?:^|[\W_])hp(?:$|[\W_])")


def find_traps(fields: Sequence[Field], controls: Sequence[Element]) -> list[Field]:
    """Return those of a form's fields that are traps. `controls` has each field's first control.

    The keyword box is never one, since many are out of sight until a button opens them.
    """
    if sum(field.asks for field in fields) < 2:
        return []
    members = Counter(id(wrapper) for control in controls for wrapper in control.wrappers)
    suspects = [
        field
        for field, control in zip(fields, controls, strict=True)
        if field.asks and _is_suspect(field, control, members)
    ]
    # Some sites scramble every name.
    if not suspects or all(looks_random(f.name) and f.label for f in fields if f.type in TYPED_IN):
        return []
    boxes = [fields[at] for at in text_boxes(fields)]
    suspect_ids = set(map(id, suspects))
    plain = [box for box in boxes if id(box) not in suspect_ids]
    if boxes and not any(map(is_named_for_keywords, plain)):
        has_others = any(field.asks and id(field) not in suspect_ids for field in fields)
        if is_named_for_keywords(boxes[0]) or not has_others:
            return [field for field in suspects if field is not boxes[0]]
    return suspects if len(suspects) < sum(field.asks for field in fields) else []


def could_be_a_trap(field: Field) -> bool:
    """Whether a robot would fill it in, tick it, or take its one option beside a blank."""
    return field.asks and len(field.options) <= 1 + (field.type == "select")


def has_a_traps_name(field: Field) -> bool:
    """Whether its name gives it away, as when a stylesheet hides it."""
    is_odd = looks_random if field.label else looks_generated
    return field.type in TYPED_IN and is_odd(own_name(field.name))


def _is_suspect(field: Field, control: Element, members: Mapping[int, int]) -> bool:
    # Scripts hide selects and checkboxes to draw their own, so there it takes an odd name too.
    is_odd_checkbox = field.type == "checkbox" and looks_generated(field.name)
    if field.type not in TYPED_IN and not is_odd_checkbox:
        return False
    if has_a_traps_name(field) or control.attributes.get("tabindex") == "-1":
        return "readonly" not in control.attributes
    # A hidden panel of several fields is one that a button opens.
    return any(is_unseen(each, is_alone=members[id(each)] == 1) for each in control.wrappers)


def is_unseen(attributes: Mapping[str, str], is_alone: bool) -> bool:
    style = "".join(attributes.get("style", "").lower().split())
    classes = attributes.get("class", "").lower()
    if _OFF_SCREEN.search(style) or _HONEYPOT.search(classes):
        return True
    return is_alone and bool(
        "hidden" in attributes
        or attributes.get("aria-hidden") == "true"
        or _UNSEEN_STYLE.search(style)
        or _UNSEEN_CLASS.search(classes)
    )
