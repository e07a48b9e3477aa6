"""Which form owns each control, as a browser decides it (WHATWG HTML, "form owner")."""

from formgrove.models.html.markup import Element, Markup

MAX_FORMS = 2_000
MAX_CONTROLS = 20_000

CONTROL_TAGS = frozenset({"input", "select", "textarea", "button"})
FORM_TAGS = CONTROL_TAGS | {
    *("form", "label", "fieldset", "legend", "optgroup", "datalist", "template", "search")
}
BUTTON_TYPES = frozenset({"submit", "image", "button", "reset"})
_INPUT_TYPES = BUTTON_TYPES | {
    *("hidden", "search", "password", "email", "tel", "url", "number", "range", "checkbox"),
    *("radio", "file", "color", "date", "month", "week", "time", "datetime-local"),
}


def is_shadow_root(element: Element) -> bool:
    """Whether a `<template>` is shown, as a declarative shadow root, and not kept for scripts."""
    return element.attributes.get("shadowrootmode", "").lower() in ("open", "closed")


class FormListener:
    """Adds forms, controls and labels to a page's `Markup`, as `Landmarks` meets them."""

    def __init__(self, markup: Markup) -> None:
        self.form: Element | None = None
        """The form that owns the next control. Only `</form>` ends it, however tags nest."""
        self._markup = markup
        self._open: dict[str, Element] = {}
        """By tag, the open `label`, `select`, `optgroup`, `datalist` and inert `template`.

        `search` is any search region. `legend` is that of the one disabled fieldset, which stays
        enabled.
        """
        self._shadow_roots: list[tuple[Element, Element | None]] = []
        """Each with the form that was open outside it."""
        self._disabled: list[Element] = []
        """The open fieldsets that are disabled."""

    def enter(self, element: Element) -> None:
        """Note an element of `FORM_TAGS`, or one with `role=search`."""
        tag, markup, around = element.tag, self._markup, self._open
        if tag == "form":
            if len(markup.forms) >= MAX_FORMS:
                raise too_many(MAX_FORMS, "forms")
            markup.forms.append(element)
            element.disabled = self.form is not None or "template" in around
        if "template" in around:
            return
        element.shadow_root = self._shadow_roots[-1][0] if self._shadow_roots else None
        if tag in CONTROL_TAGS:
            if "datalist" not in around:
                self._add_control(element)
        elif tag == "form":
            self.form = self.form or element
        elif tag == "template" and is_shadow_root(element):
            self._shadow_roots.append((element, self.form))
            self.form = None
        elif tag in ("label", "datalist"):
            around[tag] = element
            (markup.labels if tag == "label" else markup.datalists).append(element)
        elif tag in ("optgroup", "template") or (tag == "legend" and len(self._disabled) == 1):
            around[tag] = element
        elif tag == "fieldset" and "disabled" in element.attributes:
            self._disabled.append(element)
        elif tag == "search" or element.attributes.get("role", "").lower() == "search":
            around["search"] = element

    def enter_option(self, option: Element) -> None:
        around = self._open
        if "template" not in around and (owner := around.get("datalist") or around.get("select")):
            option.disabled = "optgroup" in around and "disabled" in around["optgroup"].attributes
            owner.options.append(option)

    def leave(self, element: Element) -> None:
        if element is self._open.get(element.tag):
            del self._open[element.tag]
        elif element is self._open.get("search"):
            del self._open["search"]
        elif self._shadow_roots and element is self._shadow_roots[-1][0]:
            self.form = self._shadow_roots.pop()[1]
        elif self._disabled and element is self._disabled[-1]:
            self._disabled.pop()

    def end_form(self, position: int) -> None:
        """Note a `</form>` as it was written."""
        if self.form and "template" not in self._open:
            self.form.end = position
            self.form = None

    def _add_control(self, control: Element) -> None:
        controls, around = self._markup.controls, self._open
        control.type, control.form = _type_of(control), self.form
        control.label, control.search_region = around.get("label"), around.get("search")
        control.disabled = len(self._disabled) > ("legend" in around)
        if control.attributes.get("type", "").lower() != "hidden":
            around.pop("label", None)  # A label names only the first control inside it.
        if controls and controls[-1].end < 0:
            controls[-1].end = control.start  # An unclosed one stops at the next.
        if len(controls) >= MAX_CONTROLS:
            raise too_many(MAX_CONTROLS, "form fields")
        controls.append(control)
        if control.tag != "button":
            around.pop("select", None)
            around.pop("optgroup", None)
        if control.tag == "select":
            around["select"] = control


def _type_of(control: Element) -> str:
    """Return the type as a browser sees it: an input with none, or an unknown one, is text."""
    declared = control.attributes.get("type", "").strip().lower()
    if control.tag == "input":
        return declared if declared in _INPUT_TYPES else "text"
    if control.tag == "button":
        return declared if declared in ("button", "reset") else "submit"
    return control.tag


def too_deep(limit: int) -> ValueError:
    return ValueError(f"the page is nested deeper than the limit of {limit:,}")


def too_many(limit: int, what: str) -> ValueError:
    return ValueError(f"the page has more than the limit of {limit:,} {what}")
