"""A field mapping: where, in a crawler's own JSON, each field of the native record is."""

import re
from collections.abc import Mapping
from typing import TypeAlias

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
)
EXAMPLE = "url=link,html=page.body"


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
            raise ValueError(f"{pair.strip()!r} is not FIELD=PATH, as in {EXAMPLE}")
        if name not in NATIVE_FIELDS:
            raise ValueError(f"{name!r}, before the =, is not one of {', '.join(NATIVE_FIELDS)}")
        if name in mapping:
            raise ValueError(f"{name!r} is mapped twice")
        mapping[name] = path
    return mapping
