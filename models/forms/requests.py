"""The request that a form makes (WHATWG HTML, "constructing the entry list"). Nothing is sent."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING
from urllib.parse import quote_plus

import webencodings
from msgspec import Struct

from formgrove.models.forms.field import Field
from formgrove.models.forms.keyword_box import keyword_box

if TYPE_CHECKING:
    from formgrove.models.forms.form import Form

SEARCH_TERMS = "{searchTerms}"
_LINE_BREAK = re.compile(r"\r\n?|\n")
# The parser drops NULs from pages, so no default can hold this.
_STAND_IN = "\0"


class Request(Struct):
    """For a GET, `url` holds the parameters too. For a POST, they are its body."""

    method: str
    url: str
    parameters: list[tuple[str, str]]


def request_of(form: "Form", values: Mapping[int, Sequence[str]] | None = None) -> Request:
    """Return what a browser asks for when the form is sent.

    `values` replaces defaults. Its keys are positions in `form.fields`, and a choice takes its
    options' values.
    """
    given = values or {}
    parameters = [
        (name, _LINE_BREAK.sub("\r\n", value))
        for at in form.sent
        for name, value in _entries(form.fields[at], given.get(at))
    ]
    if form.declared_template:
        terms = url_encoded(" ".join(given.get(0, ())), form.charset).replace("+", "%20")
        return Request(form.method, form.declared_template.replace(SEARCH_TERMS, terms), parameters)
    if form.method == "POST":
        return Request(form.method, form.action, parameters)
    query = "&".join("=".join(url_encoded(t, form.charset) for t in pair) for pair in parameters)
    return Request(form.method, f"{form.action.partition('?')[0]}?{query}", parameters)


def url_template_of(form: "Form") -> str | None:
    """Return the form's URL with `{searchTerms}` for its keyword box, if a GET will do."""
    if form.access != "url":
        return None
    box = keyword_box(form.fields)
    url = request_of(form, {} if box is None else {box: [_STAND_IN]}).url
    return form.declared_template or SEARCH_TERMS.join(url.rsplit("%00", box is not None))


def url_encoded(text: str, charset: str) -> str:
    """Escape a name or value as a browser does.

    >>> url_encoded("щи & ✓", "windows-1251")
    '%F9%E8+%26+%26%2310003%3B'
    """
    encoded = webencodings.encode(text, charset, "xmlcharrefreplace")
    return quote_plus(encoded, safe="*").replace("~", "%7E")


def _entries(field: Field, given: Sequence[str] | None) -> Iterator[tuple[str, str]]:
    if field.type == "image":
        yield from ((f"{field.name}.{axis}" if field.name else axis, "0") for axis in "xy")
    elif given is not None:
        yield from ((field.name, value) for value in given)
    elif field.type in ("select", "radio", "checkbox"):
        yield from ((field.name, field.options[at][0]) for at in field.selected)
    else:
        yield field.name, field.value
