"""Completing a request whose form carries a token or view state."""

from typing import cast

import msgspec

from formgrove.daemon.answers.ready_requests import request_for
from formgrove.daemon.client import rows
from formgrove.models.attributes.filling import Filling
from formgrove.models.forms.form import Form
from formgrove.models.pages.extraction import extract


def complete_request(request: rows.SourceRequest, html: str) -> rows.SourceRequest:
    """Return a `session` request with the tokens of `html`, a fresh load of its `page`.

    Send it with the cookies of that load. Raises ValueError if the page no longer has the form.
    """
    given: dict[str, list[str]] = {}
    for name, value in request["parameters"]:
        given.setdefault(name, []).append(value)

    def likeness(form: Form) -> tuple[int, int]:
        has_name = [field.name in given for field in form.fields if field.asks]
        return sum(has_name), -len(has_name)

    page = extract(request["page"], html, searchable=True, charset=request["charset"])
    forms = [form for form in page.forms if form.method == request["method"] and likeness(form)[0]]
    if not forms:
        raise ValueError(f"{request['page']} no longer has the form of source {request['source']}")
    form = max(forms, key=likeness)
    asked = [(at, field) for at, field in enumerate(form.fields) if field.asks]
    values = {}
    for at, field in asked:
        # Boxes that share a name take a value each, in order.
        left = given.get(field.name, [])
        is_last = not any(other.name == field.name for later, other in asked if later > at)
        values[at] = left if is_last or not left else [left.pop(0)]
    filling = Filling(values, request["notes"], request["exact"])
    fresh = request_for(request["source"], request["site"], request["page"], form, filling)
    return cast(rows.SourceRequest, msgspec.to_builtins(fresh))
