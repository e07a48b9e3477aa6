"""When two forms of a site are the same source: when they send the same request.

A form's *key* covers what one page can show: its method, its address, the names of the fields that
a person fills in, and the fixed values that pick a database.

Only further pages show that a name or value changes each time. So a form also has *families*: keys
that leave such a part out. Once a family has enough members, they are all one source.
"""

import hashlib
import json
import re
from collections.abc import Iterable
from urllib.parse import parse_qsl

from msgspec.structs import replace

from formgrove.models.forms.field import Field
from formgrove.models.forms.form import Form
from formgrove.models.forms.keyword_box import text_boxes
from formgrove.models.forms.tokens import is_state, is_token, looks_generated, own_name
from formgrove.models.forms.traps import TYPED_IN, could_be_a_trap, has_a_traps_name
from formgrove.models.html.words import split_identifier, split_words
from formgrove.models.urls import match_key, path_of, site_of

SOURCE_KEY_VERSION = 2
MOST_SOURCES_OF_A_SITE = 200
"""A site with more is a trap for crawlers, and its further forms are not sources."""

# A family's first letter says what its members may differ in.
OTHER_NAMES = "n"
"""The names of further boxes, which are then traps. Or the query of a form's own page."""
OTHER_VALUES = "v"
"""Fixed parameters, and the labels of fields without names."""
SAME_ADDRESS = "s"
"""Anything but the address. A `SearchAction` belongs to any form of this family."""
COPIES = "c"
"""The language, or the mobile or mirror host, in the address. See `copies.py`."""
FEWEST_TO_UNITE = {COPIES: 2, OTHER_NAMES: 3, OTHER_VALUES: 10}
"""It takes more values than names, since a site may well have several databases."""

OUTDATED = 3
"""The preference of a form that an older extractor read."""

_PORT = re.compile(r":\d+$")
_NUMBERED = re.compile(r"\[\d+\]")
_WORDS = re.compile(r"[^\W\d_][\w:./ -]{0,39}")
# A hidden field with one of these in its name says how to show results, or whence one came.
_PICKS_NOTHING = frozenset(
    {"lang", "language", "locale", "hl", "ie", "oe", "charset", "enc", "encoding", "utf"}
    | {"sort", "sortby", "order", "orderby", "ordering", "layout", "display", "theme", "device"}
    | {"ref", "referer", "referrer", "from", "origin", "return", "redirect", "back", "next"}
    | {"destination", "continue"}
    | {"current", "url", "utm", "tracking", "placement", "position", "date", "time", "submit", "js"}
)
_NAMES_A_DATABASE = frozenset({"db", "database", "collection", "catalog", "catalogue", "corpus"})


def identify(form: Form, url: str, names_address: bool) -> None:
    """Give a form on the page at `url` its `key`, `addressed_key` and `families`.

    One page can't tell a form that posts back to whichever page it is on from a site-wide box
    seen on its own results page. Such a form gets both keys, and the site's other pages decide.
    """
    site, address = site_of(url), _address(form.action)
    addresses = [address] if names_address else []
    posts_back = _port_of(url)  # In place of an address, so that a server's pages all share it.
    if not names_address or address == _address(url):
        addresses.insert(0, posts_back)
    # A GET's own fields replace the query of its action.
    query = form.action.partition("?")[2] if names_address and form.method == "POST" else ""
    in_query = _picking(parse_qsl(query))
    fixed = [field for field in form.fields if field.type == "hidden" and not field.role]
    in_fields = _picking((f.name, f.value) for f in fixed)
    picking = sorted(in_query + in_fields)
    named = [field for field in form.asked if field.name]
    names = _names(named)
    labels = [] if named else sorted({_words(f.label) for f in form.asked})

    has_address = names_address or form.access != "script"
    # A GET with no action goes to this page's address, which other pages' forms may name.
    implied = [address] if has_address and not names_address and form.method == "GET" else []
    keys = [_hash(site, form.method, each, picking, names, labels) for each in addresses + implied]
    form.key, form.addressed_key = keys[0], "".join(keys[1:])
    families = [address_family(url, form.action, some) for some in ([], picking) if has_address]
    # A short menu is seldom the trap, so the form is described both with its name and without.
    suspects = [field for field in named if could_be_a_trap(field)]
    rests = _without_names_of_other_boxes(named, [f for f in suspects if f.type != "select"])
    if any(field.type == "select" for field in suspects):
        rests += _without_names_of_other_boxes(named, suspects)
    for each in addresses:
        request = site, form.method, each
        families += [OTHER_NAMES + _hash(*request, picking, rest) for rest in rests]
        if each == posts_back and in_query:
            families.append(OTHER_NAMES + _hash(*request, in_fields, names, labels))
        if picking or labels:
            shape = len(picking), names, len(labels)
            families.append(OTHER_VALUES + _hash(*request, shape))
    form.families = [*dict.fromkeys(families)]


def copy_family(form: Form, site: str, action: str) -> str:
    """Return the family of a form's copies, given the site and action of their original.

    A menu beside a keyword box only narrows the same search, so it doesn't count.
    """
    typed = [field for field in form.asked if field.type in TYPED_IN]
    names = _names(typed if form.kind == "keyword" else form.asked)
    address = _address(action), bool(form.addressed_key)
    return COPIES + _hash(site, address, picking_parameters(form), names)


def picking_parameters(form: Form) -> list[tuple[str, str]]:
    """Return the form's fixed parameters that may pick a database."""
    query = form.action.partition("?")[2] if form.method == "POST" else ""
    fixed = [(f.name, f.value) for f in form.fields if f.type == "hidden" and not f.role]
    return _picking(fixed + parse_qsl(query))


def identify_outdated(form: Form, url: str) -> Form:
    """Return a form that the first extractor read, with the keys that its fields now give."""
    fields = [replace(field) for field in form.fields]
    box = text_boxes(fields)[:1]
    for at, field in enumerate(fields):
        if at not in box and has_a_traps_name(field):
            field.type, field.role = "hidden", "trap"
    renewed = replace(form, fields=fields)
    identify(renewed, url, names_address=bool(form.addressed_key) or form.action != url)
    return renewed


def address_family(url: str, action: str, fixed: Iterable[tuple[str, str]]) -> str:
    """Return the family of whatever searches at `action` with these fixed parameters."""
    return SAME_ADDRESS + _hash(site_of(url), _address(action), _picking(fixed))


def is_address_family(key: str) -> bool:
    """Whether this is such a family, or the key of a `SearchAction` that has no form."""
    return key.startswith(SAME_ADDRESS)


def preference_of(form: Form) -> int:
    """Rank the forms of one source. It is shown by the lowest: its best copy's easiest to use.

    The lowest two bits give the ease, and the others are the `copy_rank`.
    """
    if form.access is None:
        return OUTDATED
    ease = 2 if form.access == "script" else int(form.origin == "search_action")
    return form.copy_rank << 2 | ease


def _address(url: str) -> str:
    path = "/".join("*" if is_token(part) else part for part in path_of(url).split("/"))
    return match_key(f"http://{site_of(url)}{_port_of(url)}{path}")


def _port_of(url: str) -> str:
    """Return a port with its colon, or nothing for the scheme's own."""
    port = _PORT.search(url.split("/", 3)[2])
    return port[0] if port else ""


def _picking(fixed: Iterable[tuple[str, str]]) -> list[tuple[str, str]]:
    """Keep the fixed parameters that may pick a database. Most numbers are a page's own id."""
    kept = set()
    for name, value in fixed:
        words = split_identifier(name)
        if is_state(name, value) or looks_generated(name) or _PICKS_NOTHING.intersection(words):
            continue
        is_word = _WORDS.fullmatch(value) and "//" not in value and not looks_generated(value)
        if is_word or (value and _NAMES_A_DATABASE.intersection(words)):
            kept.add((name, value.lower()))
    return sorted(kept)


def _names(fields: Iterable[Field]) -> list[str]:
    """Return the fields' names, less the parts that frameworks number or generate."""
    lasting = (_NUMBERED.sub("[]", own_name(field.name)) for field in fields)
    return sorted({"*" if looks_generated(name) else name for name in lasting})


def _without_names_of_other_boxes(named: list[Field], boxes: list[Field]) -> list[object]:
    """Describe the fields once for each of the two likeliest keyword boxes.

    The other `boxes` count by their labels, which tell an author from a title.
    """
    box_ids = set(map(id, boxes))
    choices = [field for field in named if id(field) not in box_ids]
    mains: list[Field | None] = [named[at] for at in text_boxes(named)[:2] if len(boxes) > 1]
    if not mains and boxes and choices:
        mains = [None]
    return [
        [
            _names(filter(None, [main, *choices])),
            sorted(_words(f.label) for f in boxes if f is not main),
        ]
        for main in mains
    ]


def _words(label: str) -> str:
    """Labels count by their words, so that "Search 1,204 jobs" survives a new total."""
    return " ".join(split_words(label))


def _hash(*parts: object) -> str:
    return hashlib.blake2b(json.dumps(parts).encode(), digest_size=12).hexdigest()
