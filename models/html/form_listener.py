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
        self._label: Element | None = None
        self._search_region: Element | None = None
        self._select: Element | None = None
        self._optgroup: Element | None = None
        self._datalist: Element | None = None
        self._template: Element | None = None
        self._shadow_roots: list[tuple[Element, Element | None]] = []
        """Each with the form that was open outside it."""
        self._disabled_fieldsets: list[Element] = []
        self._legend: Element | None = None
        """The legend of the one disabled fieldset, which stays enabled."""

    def enter(self, element: Element) -> None:
        """Note an element of `FORM_TAGS`, or one with `role=search`."""
        tag, markup = element.tag, self._markup
        if tag == "form":
            if len(markup.forms) >= MAX_FORMS:
                raise too_many(MAX_FORMS, "forms")
            markup.forms.append(element)
            element.disabled = bool(self.form or self._template)
        if self._template:
            return
        element.shadow_root = self._shadow_roots[-1][0] if self._shadow_roots else None
        if tag in CONTROL_TAGS:
            if not self._datalist:
                self._add_control(element)
        elif tag == "form":
            self.form = self.form or element
        elif tag == "label":
            self._label = element
            markup.labels.append(element)
        elif tag == "optgroup":
            self._optgroup = element
        elif tag == "datalist":
            self._datalist = element
            markup.datalists.append(element)
        elif tag == "template" and is_shadow_root(element):
            self._shadow_roots.append((element, self.form))
            self.form = None
        elif tag == "template":
            self._template = element
        elif tag == "fieldset" and "disabled" in element.attributes:
            self._disabled_fieldsets.append(element)
        elif tag == "legend" and len(self._disabled_fieldsets) == 1:
            self._legend = element
        elif tag == "search" or element.attributes.get("role", "").lower() == "search":
            self._search_region = element

    def enter_option(self, option: Element) -> None:
        if not self._template and (owner := self._datalist or self._select):
            option.disabled = bool(self._optgroup and "disabled" in self._optgroup.attributes)
            owner.options.append(option)

    def leave(self, element: Element) -> None:
        if element is self._label:
            self._label = None
        elif element is self._select:
            self._select = None
        elif element is self._search_region:
            self._search_region = None
        elif element is self._optgroup:
            self._optgroup = None
        elif element is self._datalist:
            self._datalist = None
        elif element is self._template:
            self._template = None
        elif element is self._legend:
            self._legend = None
        elif self._shadow_roots and element is self._shadow_roots[-1][0]:
            self.form = self._shadow_roots.pop()[1]
        elif self._disabled_fieldsets and element is self._disabled_fieldsets[-1]:
            self._disabled_fieldsets.pop()

    def end_form(self, position: int) -> None:
        """Note a `</form>` as it was written."""
        if self.form and not self._template:
            self.form.end = position
            self.form = None

    def _add_control(self, control: Element) -> None:
        controls = self._markup.controls
        control.type, control.form, control.label = _type_of(control), self.form, self._label
        control.search_region = self._search_region
        control.disabled = len(self._disabled_fieldsets) > bool(self._legend)
        if control.attributes.get("type", "").lower() != "hidden":
            self._label = None  # A label names only the first control inside it.
        if controls and controls[-1].end < 0:
            controls[-1].end = control.start  # An unclosed one stops at the next.
        if len(controls) >= MAX_CONTROLS:
            raise too_many(MAX_CONTROLS, "form fields")
        controls.append(control)
        if control.tag != "button":
            self._select = control if control.tag == "select" else None
            self._optgroup = None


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
