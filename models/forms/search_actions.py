"""Searches that a page declares as a schema.org `SearchAction`, in JSON-LD or microdata."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any
from urllib.parse import parse_qsl

from formgrove.models.forms.field import Field
from formgrove.models.forms.form import Form
from formgrove.models.forms.requests import SEARCH_TERMS
from formgrove.models.forms.source_key import address_family
from formgrove.models.html.markup import Markup
from formgrove.models.urls import Resolver

_PLACEHOLDER = re.compile(r"(?:\{|%7B)([\w-]+)(?:\}|%7D)", re.IGNORECASE)
_QUERY_EXPANSION = re.compile(r"\{([?&])([\w-]+)[\w,-]*\}")  # RFC 6570's `{?q}`
_INPUT_NAME = re.compile(r"""(?:\bname=|valueName': ')([\w-]+)""")
# It passes through URL resolution unchanged, as braces would not.
_STAND_IN = "formgrove-search-terms"
_MOST_ON_A_PAGE = 20
_NOT_JSON = re.compile(r"<!\[CDATA\[|,(?=\s*[}\]])")


def find_search_actions(markup: Markup, url: str, resolve: Resolver) -> list[Form]:
    """Return each declared search as a form with one keyword box. Faulty ones are left out."""
    declared = [(target, "", "GET") for target in markup.search_targets]
    with suppress(RecursionError):
        declared += _declared_in(markup)
    forms = (_form_of(*each, url, resolve) for each in declared[:_MOST_ON_A_PAGE])
    return [form for form in forms if form]


def linked_objects(markup: Markup, sought: str) -> Iterator[dict[str, Any]]:
    """Yield the objects of the page's JSON-LD scripts that have this text, and can be read."""
    for text in map(markup.text_of, markup.linked_data):
        with suppress(ValueError, RecursionError):
            yield from objects_in(text) if sought in text else ()


def objects_in(text: str) -> list[dict[str, Any]]:
    """Return every object of a JSON-LD script, at any depth."""
    objects: list[dict[str, Any]] = []

    def keep(found: dict[str, Any]) -> dict[str, Any]:
        objects.append(found)
        return found

    # Pages wrap the JSON in comments or CDATA, follow it with `;`, break lines in strings, and
    # leave a comma after the last member.
    text = _NOT_JSON.sub("", text)
    start = re.search(r"\{|\[\s*\{", text)
    json.JSONDecoder(object_hook=keep, strict=False).raw_decode(text, start.start() if start else 0)
    return objects


def _declared_in(markup: Markup) -> Iterator[tuple[str, str, str]]:
    """Yield each `SearchAction`'s URL template, the name of its input, and its method."""
    for action in linked_objects(markup, "SearchAction"):
        if any(str(kind).endswith("SearchAction") for kind in _each(action.get("@type"))):
            name = _INPUT_NAME.search(str(action.get("query-input") or action.get("query")))
            for target in _each(action.get("target")):
                entry = target if isinstance(target, dict) else {"urlTemplate": target}
                method = "POST" if str(entry.get("httpMethod")).upper() == "POST" else "GET"
                for template in _each(entry.get("urlTemplate") or entry.get("url")):
                    if isinstance(template, str):
                        yield template, name[1] if name else "", method


def _each(value: object) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _form_of(template: str, name: str, method: str, url: str, resolve: Resolver) -> Form | None:
    template = template.encode(errors="replace").decode().replace("&amp;", "&")
    template = _QUERY_EXPANSION.sub(r"\1\2={\2}", template)
    if not (placeholders := _PLACEHOLDER.findall(template)):
        return None
    name = name if name in placeholders else placeholders[0]
    marked = _PLACEHOLDER.sub(lambda found: _STAND_IN * (found[1] == name), template.strip())
    if not (target := resolve(marked)):
        return None
    address, _, query = target.partition("?")
    parameters = parse_qsl(query, keep_blank_values=True)
    box = next((key for key, value in parameters if _STAND_IN in value), "")
    fixed = [(key, value) for key, value in parameters if _STAND_IN not in key + value]
    fields = [Field(box or name, "search"), *(Field(k, "hidden", value=v) for k, v in fixed)]
    action = address.partition(_STAND_IN)[0]
    if _STAND_IN in address[: address.index("/", 8)]:
        return None
    key = address_family(url, action, fixed)
    form = Form(action, method, fields, {}, key, origin="search_action")
    form.sent = [at for at in range(len(fields)) if at or box]
    # Terms that stand in the fragment never reach the server.
    form.access = "script" if _STAND_IN not in target else "url" if method == "GET" else "post"
    form.declared_template = target.replace(_STAND_IN, SEARCH_TERMS)
    return form
