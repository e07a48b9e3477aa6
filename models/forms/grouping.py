"""Which controls make one form, and where its text lies."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TypeAlias

from formgrove.models.html.form_listener import BUTTON_TYPES
from formgrove.models.html.markup import Element, Markup
from formgrove.models.html.text import text_between

# Fields further apart than this are separate boxes, when a form wraps the whole page.
_GAP_CHARACTERS = 300
_GAP_LINKS = 5
_NEARBY_CHUNKS = 16
_LONGEST_CAPTION = 60
_SEARCH_NAME = re.compile(r"search|query|keyword|(?:^|[\W_])q$", re.IGNORECASE)

ElementsByName: TypeAlias = dict[tuple[Element | None, str], Element]
"""By shadow root and name."""


@dataclass(slots=True)
class ControlGroup:
    """Controls that are sent together, and the range of chunks that is their text."""

    element: Element | None
    controls: list[Element]
    start: int
    end: int
    bounded: bool
    """Whether a form's own tags mark the range."""
    owned: Sequence[Element] = ()
    """Every control of a form that wraps the page, and so holds more than this group."""


def by_attribute(name: str, elements: Sequence[Element]) -> ElementsByName:
    """Index elements by an attribute such as `id`. The first with a value keeps it."""
    return {
        (e.shadow_root, e.attributes[name]): e for e in elements[::-1] if e.attributes.get(name)
    }


def named_by(name: str, control: Element, elements: ElementsByName) -> Element | None:
    """Return the element that a control's attribute, such as `list`, refers to."""
    return elements.get((control.shadow_root, control.attributes.get(name, "")))


def group_controls(markup: Markup) -> list[ControlGroup]:
    """Return a group for each form, each box within a page-wide form, and each formless box."""
    forms = by_attribute("id", [form for form in markup.forms if not form.disabled])
    owned: dict[Element, list[Element]] = defaultdict(list)
    loose: dict[Element | None, list[Element]] = defaultdict(list)
    for control in markup.controls:
        if control.disabled or "disabled" in control.attributes:
            continue
        owner = named_by("form", control, forms) if "form" in control.attributes else control.form
        if owner:
            owned[owner].append(control)
        elif control.type != "hidden":
            loose[control.search_region].append(control)
    groups = [box for form in markup.forms for box in _groups_of_form(markup, form, owned[form])]
    for region, controls in loose.items():
        boxes = [controls] if region else _split_into_boxes(markup, controls)
        groups += [_around(markup, None, box) for box in boxes]
    return groups


def _groups_of_form(markup: Markup, form: Element, controls: list[Element]) -> list[ControlGroup]:
    visible = [control for control in controls if control.type != "hidden"]
    if not visible:
        return []
    end = form.end
    if end < 0:  # One that is never closed ends with its last control.
        end = max((c.end for c in controls if c.form is form), default=form.start)
    whole = ControlGroup(form, controls, form.start, end, bounded=True)
    if not _wraps_the_page(markup, whole):
        return [whole]
    boxes = _split_into_boxes(markup, visible)
    return [replace(_around(markup, form, box), owned=controls) for box in boxes]


def _wraps_the_page(markup: Markup, form: ControlGroup) -> bool:
    if form.end - form.start < 0.6 * markup.n_chunks:
        return False
    if any(control.attributes.get("name") == "__VIEWSTATE" for control in form.controls):
        return True
    types = [control.type for control in form.controls]
    if "password" in types and any(map(_looks_like_search, form.controls)):
        return True
    text = "".join(text_between(markup, form.start, form.end).split())
    return len(text) > _GAP_CHARACTERS * (len(types) - types.count("hidden"))


def _split_into_boxes(markup: Markup, controls: list[Element]) -> list[list[Element]]:
    boxes = [[controls[0]]]
    after_password = False
    for control in controls[1:]:
        previous = boxes[-1][-1]
        after_password |= previous.type == "password"
        finished = previous.type == "submit" or (
            after_password and (previous.type == "image" or _looks_like_search(control))
        )
        is_button = control.type in BUTTON_TYPES
        starts_login = control.type == "password" and not after_password
        if (finished and not is_button) or _far_apart(markup, previous, control):
            boxes.append([])
            after_password = False
        elif starts_login and any(map(_looks_like_search, boxes[-1][:-1])):
            # A search box with no button of its own ran straight into the user name.
            boxes.append([boxes[-1].pop()])
        boxes[-1].append(control)
    return boxes


def _far_apart(markup: Markup, first: Element, second: Element) -> bool:
    if second.links_before - first.links_before >= _GAP_LINKS:
        return True
    return len("".join(text_between(markup, first.end, second.start).split())) > _GAP_CHARACTERS


def _looks_like_search(control: Element) -> bool:
    kind, name = control.type, control.attributes.get("name", "")
    return kind == "search" or (kind == "text" and bool(_SEARCH_NAME.search(name)))


def _around(markup: Markup, form: Element | None, controls: list[Element]) -> ControlGroup:
    """Take the controls' own range, and the short caption that may stand just before it."""
    start = first = controls[0].start
    for earlier in range(first - 1, max(first - _NEARBY_CHUNKS, 0) - 1, -1):
        if caption := text_between(markup, earlier, earlier + 1).strip():
            start = earlier if len(caption) <= _LONGEST_CAPTION else first
            break
    return ControlGroup(form, controls, start, controls[-1].end, bounded=False)
