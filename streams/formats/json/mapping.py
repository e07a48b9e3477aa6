"""A field mapping: where, in a crawler's own JSON, each field of the native record is."""

import re
from collections.abc import Mapping
from itertools import islice
from typing import TypeAlias

from formgrove.streams.errors import quote
from formgrove.streams.formats.json.paths import ABSENT, Item, leaves, value_at
from formgrove.streams.formats.json.shapes import is_markup, restate

FieldMapping: TypeAlias = Mapping[str, str]
"""From a native field's name to a path of keys and list indexes: `{"html": "page.bodies.0"}`."""

NATIVE_FIELDS = (
    "url",
    "html",
    "fetched_at",
    "status",
    "content_type",
    "backlinks",
    "searchable",
    "redirected_from",
    "location",
    "error",
    "request_method",
    "html_truncated",
    "crawl",
)
_NAMES_SHOWN = 20
_PLAIN_PATH = re.compile(r"[\w.-]{1,60}", re.ASCII)


def parse_fields(text: str) -> FieldMapping:
    """Read a mapping as the `--fields` setting spells it. Raises ValueError, naming the fault.

    >>> parse_fields("url=link, html=page.body")
    {'url': 'link', 'html': 'page.body'}
    """
    mapping: dict[str, str] = {}
    for pair in filter(str.strip, re.split("[,\n]", text)):
        name, _, path = (part.strip() for part in pair.partition("="))
        name = name.lower().replace("-", "_")
        if not path:
            raise ValueError(f"{pair.strip()!r} is not FIELD=PATH, as in url=link,html=page.body")
        if name not in NATIVE_FIELDS:
            raise ValueError(f"{name!r}, before the =, is not one of {', '.join(NATIVE_FIELDS)}")
        if name in mapping:
            raise ValueError(f"{name!r} is mapped twice")
        mapping[name] = path
    return mapping


def native_fields(item: Item, mapping: FieldMapping) -> Item:
    """A record's fields by their native names: where the mapping says, else where they are known.

    So one daemon can take the user's own JSON, and also what `feed` and other crawlers send.
    """
    if not mapping or {"url", "html"} <= item.keys() <= set(NATIVE_FIELDS):
        return restate(item)
    values = {name: value_at(item, path) for name, path in mapping.items()}
    found = {name: value for name, value in values.items() if value is not ABSENT}
    found["mapped"] = bool(found) and "status" not in found
    # An `html` of its own keeps a record from being taken for ACHE's, and decoded as such.
    return restate(item | {"html": found["html"]} if "html" in found else item) | found


def explain_missing(name: str, item: Item, mapping: FieldMapping) -> str:
    """List the record's fields, and propose a mapping from what they hold."""
    seen = list(islice(leaves(item), 1000))
    shown = sorted(seen, key=lambda leaf: leaf[0].count("."))[:_NAMES_SHOWN]
    names = [quote(path) + (" (empty)" if value in (None, "") else "") for path, value in shown]
    if len(seen) > len(shown):
        names.append("and more")
    # The advice gets pasted into a shell, so only plain names may stand in it.
    texts = {path: v for path, v in seen if isinstance(v, str) and _PLAIN_PATH.fullmatch(path)}
    url = next((p for p, text in texts.items() if text.startswith(("http:", "https:"))), "PATH")
    pages = [path for path, text in texts.items() if is_markup(text)]
    html = max(pages, key=lambda path: len(texts[path]), default="PATH")
    at_path = f" at {quote(mapping[name])}" if name in mapping else ""
    return (
        f'the record has no "{name}"{at_path}; its fields are: {", ".join(names) or "none"}; '
        f"map them as in --fields url={url},html={html}"
    )
