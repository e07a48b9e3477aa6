"""How a browser would send a form: where to, with which fields, and what that takes."""

import re
from functools import cached_property
from itertools import starmap
from urllib.parse import parse_qsl

import webencodings
from msgspec.structs import replace

from formgrove.models.forms.candidates import Candidate
from formgrove.models.forms.field import Field
from formgrove.models.forms.fields import FieldReader, hide
from formgrove.models.forms.form import URL_ENCODED, Access, Form
from formgrove.models.forms.grouping import ControlGroup
from formgrove.models.forms.keyword_box import text_boxes
from formgrove.models.forms.source_key import identify
from formgrove.models.forms.tokens import is_state
from formgrove.models.forms.traps import TYPED_IN
from formgrove.models.html.form_listener import BUTTON_TYPES
from formgrove.models.html.markup import Element, Markup
from formgrove.models.urls import Resolver

_OTHER_ENCTYPES = ("multipart/form-data", "text/plain")
# A browser sends no form in these, and uses UTF-8.
_NEVER_SENT_IN = ("utf-16be", "utf-16le", "replacement")
_SESSION_IN_ADDRESS = re.compile(r"sess|sid=|cftoken|zenid|/\([A-Z]\(", re.IGNORECASE)
_ALWAYS_CANCELS = re.compile(r"(?:(?!\bif\b)[^{?])*(?:return\s+false|preventDefault\(\))")
# How Vue, Alpine, Livewire and htmx take a form's sending over.
_TAKES_OVER = re.compile(r"submit\.(?:\w+\.)*prevent|^wire:submit|^hx-(?:get|post)$")
# Each box of a form that wraps the page lists the rest of that form, up to this many fields.
_MOST_OF_OTHER_BOXES = 200


class FormSender:
    """Completes the forms of one page."""

    def __init__(self, markup: Markup, url: str, resolve: Resolver, charset: str | None) -> None:
        self._markup = markup
        self._url = url
        self._resolve = resolve
        self._page_charsets = [charset or "", markup.charset]
        self._page_wide: dict[Element | None, dict[Element, Field]] = {}

    def complete(self, candidate: Candidate) -> Form:
        """Give the candidate's form its address, encoding, access and keys, and return it."""
        form = candidate.form
        if form.key:
            return form
        written = candidate.setting("action")
        address = self._resolve(written) if written else self._url
        form.action = address or self._url
        form.origin = "form" if candidate.group.element else "fields"
        accepted = candidate.attributes.get("accept-charset", "")
        form.charset = _charset([*accepted.replace(",", " ").split(), *self._page_charsets])
        enctype = candidate.setting("enctype").lower()
        is_other = form.method == "POST" and enctype in _OTHER_ENCTYPES
        form.enctype = enctype if is_other else URL_ENCODED
        form.access = "script" if not address or _needs_a_script(candidate) else None
        identify(form, self._url, names_address=bool(address and written[:1] not in "#"))
        self._list_what_is_sent(candidate)
        form.access = form.access or _access(form, written)
        return form

    def _list_what_is_sent(self, candidate: Candidate) -> None:
        form, controls = candidate.form, [*candidate.controls]
        own = set(candidate.group.controls)
        for control, field in self._page_wide_fields(candidate.group).items():
            if control not in own:
                controls.append(control)
                form.fields.append(field)
        for control, field in [*zip(controls, form.fields, strict=True)]:
            if field.type in TYPED_IN and field.name and control.attributes.get("dirname"):
                controls.append(control)
                form.fields.append(Field(control.attributes["dirname"], "hidden", value="ltr"))
            elif field.type == "hidden" and field.name.lower() == "_charset_":
                field.value = form.charset.upper() if "-" in form.charset[:4] else form.charset
        sent = (
            at
            for at, field in enumerate(form.fields)
            if field.type not in BUTTON_TYPES or controls[at] is candidate.button
            if field.name or field.type == "image"
        )
        form.sent = sorted(sent, key=lambda at: self._places[controls[at]])

    def _page_wide_fields(self, box: ControlGroup) -> dict[Element, Field]:
        """Return all that the form around a box sends, as hidden fields."""
        if box.owned and box.element not in self._page_wide:
            whole = ControlGroup(box.element, [*box.owned], 0, 0, bounded=False)
            fields = FieldReader(self._markup).fields_of(whole)
            for field in fields.values():
                if field.asks:
                    hide(field).role = "other_box"
            sent = [pair for pair in fields.items() if pair[1].name and pair[1].type == "hidden"]
            sent.sort(key=lambda pair: pair[1].role != "state")
            self._page_wide[box.element] = dict(sent[:_MOST_OF_OTHER_BOXES])
        return {c: replace(f) for c, f in self._page_wide.get(box.element, {}).items()}

    @cached_property
    def _places(self) -> dict[Element, int]:
        return {control: at for at, control in enumerate(self._markup.controls)}


def _charset(labels: list[str]) -> str:
    """Return the standard name of the first encoding that browsers know."""
    known = next(filter(None, map(webencodings.lookup, labels)), webencodings.UTF8)
    return "utf-8" if known.name in _NEVER_SENT_IN else str(known.name)


def _access(form: Form, written_action: str) -> Access:
    written = _SESSION_IN_ADDRESS.findall(written_action)
    lost_session = written_action and written != _SESSION_IN_ADDRESS.findall(form.action)
    in_query = parse_qsl(written_action.partition("?")[2]) if form.method == "POST" else []
    has_state = any(f.role == "state" for f in form.fields) or any(starmap(is_state, in_query))
    if has_state or lost_session:
        return "session"
    return "post" if form.method == "POST" else "url"


def _needs_a_script(candidate: Candidate) -> bool:
    fields, attributes = candidate.form.fields, candidate.attributes
    if candidate.group.element is None or candidate.setting("method").lower() == "dialog":
        return True
    if _ALWAYS_CANCELS.match(attributes.get("onsubmit", "")):
        return True
    has_action = bool(candidate.setting("action").partition("#")[0])
    if not has_action and any(map(_TAKES_OVER.search, attributes)):
        return True
    main = [fields[at] for at in text_boxes(fields)[:1]] or fields
    if not any(field.name for field in main if field.asks):
        return True
    if candidate.button:
        return False
    # Enter sends a form with one box. A script sends any other, presumably to its action.
    has_one_box = sum(field.type in TYPED_IN for field in fields) == 1
    return bool(candidate.group.owned) or not (has_one_box or has_action)
