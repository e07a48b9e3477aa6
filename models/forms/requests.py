"""The request that a form makes (WHATWG HTML, "constructing the entry list"). Nothing is sent."""

import hashlib
import re
import shlex
from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING
from urllib.parse import quote_plus

import webencodings
from msgspec import Struct

from formgrove.models.forms.field import CHOICE_TYPES, Field
from formgrove.models.forms.keyword_box import keyword_box, prompted_boxes

if TYPE_CHECKING:
    from formgrove.models.forms.form import Form

SEARCH_TERMS = "{searchTerms}"
_IN_QUOTES = str.maketrans({'"': "%22", "\r": "%0D", "\n": "%0A"})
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
    query = _query_of(parameters, form.charset)
    return Request(form.method, f"{form.action.partition('?')[0]}?{query}", parameters)


def encoded(request: Request, enctype: str, charset: str) -> tuple[dict[str, str], str | None]:
    """Return the request's headers, and its body as text, which is to be sent in `charset`."""
    if request.method != "POST":
        return {}, None
    pairs = request.parameters
    if enctype == "multipart/form-data":
        # A hash of the contents can't be among them.
        boundary = hashlib.sha256(repr(pairs).encode()).hexdigest()[:32]
        part = '--{}\r\nContent-Disposition: form-data; name="{}"\r\n\r\n{}\r\n'
        parts = (part.format(boundary, name.translate(_IN_QUOTES), value) for name, value in pairs)
        body, enctype = f"{''.join(parts)}--{boundary}--\r\n", f"{enctype}; boundary={boundary}"
    elif enctype == "text/plain":
        body = "".join(f"{name}={value}\r\n" for name, value in pairs)
    else:
        body = _query_of(pairs, charset)
    as_sent = webencodings.encode(body, charset, "xmlcharrefreplace")
    return {"Content-Type": enctype}, webencodings.decode(as_sent, charset)[0]


def curl_line(url: str, headers: Mapping[str, str], body: bytes | None) -> str:
    """Return one line for a POSIX shell, in which crawled text can only be data.

    >>> curl_line("https://a.example/find", {}, b"q=it's")
    "printf 'q=it\\\\047s' | curl --globoff --data-binary @- https://a.example/find"
    """
    words = ["curl", "--globoff", *(w for h in headers.items() for w in ("-H", ": ".join(h)))]
    if body is None:
        return shlex.join([*words, url])
    if re.fullmatch(rb"[ -&(-~]*", body):
        return shlex.join([*words, "--data-raw", body.decode(), url])
    escaped = re.sub(rb"^-|[^ -$&(-\[\]-~]", lambda byte: b"\\%03o" % ord(byte[0]), body).decode()
    return f"printf '{escaped}' | {shlex.join([*words, '--data-binary', '@-', url])}"


def _query_of(parameters: Sequence[tuple[str, str]], charset: str) -> str:
    return "&".join("=".join(url_encoded(text, charset) for text in pair) for pair in parameters)


def url_template_of(form: "Form") -> str | None:
    """Return the form's URL with `{searchTerms}` for its keyword box, if a GET will do."""
    if form.access != "url":
        return None
    values = keyword_values(form, _STAND_IN)
    parts = request_of(form, values).url.rsplit("%00", [_STAND_IN] in values.values())
    return form.declared_template or SEARCH_TERMS.join(parts)


def keyword_values(form: "Form", words: str) -> dict[int, list[str]]:
    """Return the values that put words in the keyword box, if any, and clear every prompt."""
    box, cleared = keyword_box(form.fields), {at: [""] for at in prompted_boxes(form.fields)}
    return cleared if box is None else cleared | {box: [words]}


def url_encoded(text: str, charset: str) -> str:
    """Escape a name or value as a browser does.

    >>> url_encoded("щи & ✓", "windows-1251")
    '%F9%E8+%26+%26%2310003%3B'
    """
    as_sent = webencodings.encode(text, charset, "xmlcharrefreplace")
    return quote_plus(as_sent, safe="*").replace("~", "%7E")


def _entries(field: Field, given: Sequence[str] | None) -> Iterator[tuple[str, str]]:
    if field.type == "image":
        yield from ((f"{field.name}.{axis}" if field.name else axis, "0") for axis in "xy")
    elif given is not None:
        yield from ((field.name, value) for value in given)
    elif field.type in CHOICE_TYPES:
        yield from ((field.name, field.options[at][0]) for at in field.selected)
    else:
        yield field.name, field.value
