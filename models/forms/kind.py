"""Whether a form takes only keywords, or narrows records by their attributes."""

import re
from collections.abc import Sequence
from typing import Literal, TypeAlias

from formgrove.models.forms.field import CHOICE_TYPES, TEXT_TYPES, Field
from formgrove.models.forms.keyword_box import is_named_for_keywords, keyword_box
from formgrove.models.html.words import split_identifier

Kind: TypeAlias = Literal["keyword", "structured"]

# How surely a field is an attribute. A form is structured when its fields add up to _SURE.
_SURE, _PERHAPS, _HARDLY = 1.0, 0.5, 0.25
_MOST_SCOPES = 10
_OPTIONS_READ = 12
_NO_CHOICE = ("", "0", "-1", "*", "all", "any")

# What programmers call a query's settings, whatever the language of the page.
_LAYOUT = re.compile(
    r"\bsort|\border(?: ?by)?$|\blimit$|per ?page|page ?size|results$"
    r"|^(?:dir|page|num|rows|hits|view|display|layout)$",
    re.MULTILINE,
)
_MATCHING = re.compile(
    r"\bmatch|exact|phrase|operator|\bscope|site ?search|^(?:search ?)?(?:in|mode|fields?)$"
    r"|\bsearch ?(?:type|by|where)$",
    re.MULTILINE,
)
_SETTING_VALUE = re.compile(
    r"(?:^|[\W_])(?:asc|desc)(?:ending)?$"
    r"|^(?:relevan[ct]\w*|newest|a-z|exact|phrase|and|web|site|titles?)$"
)
_CATEGORY = re.compile(r"\b[ck]at(?:s|[eé]g\w*)?\b|\b(?:section|forum|tag|post type)s?\b")
_KEYWORDS = re.compile(r"(?:search|query|word)s?(?: box| input| text| field)?$")


def kind_of(fields: Sequence[Field]) -> Kind:
    """Return `structured` if the fields narrow records by more than keywords and one category.

    >>> box = Field("q", "text")
    >>> kind_of([box, Field("sort", "select", options=[("1", "Newest"), ("2", "Oldest")])])
    'keyword'
    >>> kind_of([box, Field("year", "number")])
    'structured'
    """
    asked = [field for field in fields if field.asks]
    at = keyword_box(asked)
    box = None if at is None else asked.pop(at)
    total = 0.0
    for field in asked:
        total += _of_choice(field, box) if field.type in CHOICE_TYPES else _of_box(field, box)
        if total >= _SURE:
            return "structured"
    return "keyword"


def _of_box(field: Field, box: Field | None) -> float:
    """Weigh a field that is typed in, beside the keyword `box`."""
    name = _words_of(field.name)
    if _LAYOUT.search(name) or (field.type == "textarea" and not box):
        return 0
    if not box or field.type not in TEXT_TYPES:
        return _SURE
    if field.name and field.name == box.name:
        return 0
    if not is_named_for_keywords(box):
        return _SURE
    is_copy = is_named_for_keywords(field) and field.label == box.label
    if is_copy or _KEYWORDS.search(name) or _MATCHING.search(name):
        return 0
    # Without a label, it may be a trap that a stylesheet hides.
    return _SURE if field.label else _PERHAPS


def _of_choice(field: Field, box: Field | None) -> float:
    """Weigh a menu, or a group of radio buttons or checkboxes, beside the keyword `box`."""
    name = f"{_words_of(field.name)}\n{_words_of(field.label)}"
    values = [value.lower()[:40] for value, _ in field.options[:_OPTIONS_READ]]
    texts = [text for _, text in field.options[:_OPTIONS_READ]]
    is_long = len(values) > _MOST_SCOPES
    if _LAYOUT.search(name) or (box and _MATCHING.search(name)):
        return 0
    if not is_long and (any(map(_SETTING_VALUE.search, values)) or _are_page_sizes(texts)):
        return 0
    if field.type == "checkbox" and len(values) == 1:
        return _HARDLY if box else _PERHAPS
    if _CATEGORY.search(name):
        return _PERHAPS
    if not box or field.multiple or is_long:
        return _SURE
    if 2 * sum(any(map(str.isdigit, text)) for text in texts) > len(texts):
        return _SURE
    # An attribute can be left open, whereas one of a few places to search must be chosen.
    if field.type == "select" and values[:1] and values[0] in _NO_CHOICE and len(values) > 2:
        return _SURE
    if field.label and box.label and not is_named_for_keywords(box):
        return _SURE
    return _HARDLY if field.type == "radio" else _PERHAPS


def _are_page_sizes(texts: Sequence[str]) -> bool:
    """Whether these are a few round numbers, such as 10, 25 and 50, or 12, 24 and 48."""
    sizes = [int(text) for text in texts if text.isdecimal() and len(text) < 4]
    return (
        2 <= len(sizes) == len(texts) <= 6
        and all(size and (size % 5 == 0 or size % 12 == 0) for size in sizes)
        and max(sizes) >= 2 * min(sizes)
    )


def _words_of(name: str) -> str:
    """Return the words of a name or label, less any ASP.NET prefix."""
    return " ".join(split_identifier(name.rpartition("$")[2][-80:]))
