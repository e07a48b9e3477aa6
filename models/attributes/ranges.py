"""Which fields of a form are the two ends of a range, as in "Price … to …"."""

import re
from collections.abc import Sequence

from formgrove.models.forms.concepts import End
from formgrove.models.forms.field import Field
from formgrove.models.html.words import split_identifier, split_words

# Most European languages share the first of each.
_LOW = re.compile(r"m[ií]n(?:im\w+)?|lowest|earliest|oldest")
_HIGH = re.compile(r"m[aá]x(?:im\w+)?|highest|latest|newest")
AT_MOST = re.compile(r"[<≤]|\b(?:under|below|less|up ?to|before|max)\b", re.IGNORECASE)
AT_LEAST = re.compile(r"[>≥+]|\b(?:over|above|more|at least|after|min|and up)\b", re.IGNORECASE)
_FEWEST_BOUNDS = 3


def names_an_end(word: str) -> bool:
    return bool(_LOW.fullmatch(word) or _HIGH.fullmatch(word))


def ends_of(fields: Sequence[Field], stop_words: frozenset[str]) -> list[End]:
    """Return the end that each field is, if any.

    >>> fields = [Field("", "text", label) for label in ("Year", "to", "Max price")]
    >>> ends_of(fields, frozenset({"to"}))
    ['low', 'high', 'high']
    """
    ends = [_stated_end(field) or _end_of_options(field) for field in fields]
    # From the last, so that "Model", "From", "To" pairs the two that have no subject.
    for at in reversed(range(1, len(fields))):
        is_open = ends[at - 1] != "high" and ends[at] != "low"
        if is_open and _continues(fields[at - 1], fields[at], stop_words):
            ends[at - 1 : at + 1] = "low", "high"
    return ends


def _stated_end(field: Field) -> End:
    """Return the end that a label or name says, or "No maximum" at the top of a list of amounts."""
    words = [*split_words(field.label), *split_identifier(field.name)]
    if len(field.options) == len(_amounts(field)) + 1 > _FEWEST_BOUNDS:
        words += split_words(field.options[0][1])
    is_low, is_high = (any(map(end.fullmatch, words)) for end in (_LOW, _HIGH))
    return "" if is_low == is_high else "low" if is_low else "high"


def _end_of_options(field: Field) -> End:
    """Return the end that a list of bounds is. "Under 500", "Under 1,000" and so on are `high`."""
    amounts = _amounts(field)
    n_high, n_low = (sum(map(bool, map(sign.search, amounts))) for sign in (AT_MOST, AT_LEAST))
    if max(n_high, n_low) < max(_FEWEST_BOUNDS, len(amounts) // 2 + 1):
        return ""
    return "high" if n_high > n_low else "low"


def _amounts(field: Field) -> list[str]:
    return [text for _, text in field.options if any(map(str.isdecimal, text))]


def _continues(first: Field, second: Field, stop_words: frozenset[str]) -> bool:
    """Whether `second` has no subject of its own, and asks for the same kind of value."""
    if first.type != second.type or first.type in ("radio", "checkbox"):
        return False
    said = split_words(second.label)
    if not stop_words.issuperset(said):
        return False
    ours, theirs = ({text for _, text in field.options} for field in (first, second))
    if len(ours) > 1 and len(theirs) > 1:
        return 2 * len(ours & theirs) >= min(len(ours), len(theirs))
    return bool(said) and said != split_words(first.label)
