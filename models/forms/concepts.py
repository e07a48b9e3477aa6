"""What a field asks for, such as a price or a place, going by its name, label, type and options."""

import functools
import re
import tomllib
from collections.abc import Sequence
from importlib import resources
from typing import Literal, NamedTuple, TypeAlias

from formgrove.models.forms.field import Field
from formgrove.models.html.words import folded, split_identifier, split_words

End: TypeAlias = Literal["low", "high", ""]

KEYWORDS = "keywords"
_RANGED = "amounts", "dates", "places"
_SHORTEST_PART = 5
_CURRENCY = re.compile(r"[$€£¥₹₽]|\b(?:kr|zł|chf|eur|usd|руб)\b", re.IGNORECASE)
_DATE_PATTERN = re.compile(
    r"(?i)\b(?:\d\d?|dd|mm|tt|jj)[./-](?:\d\d?|dd|mm)[./-]\w\w|\b\w{4}-\w\w-\w\w\b"
)
_NESTING = re.compile(r"[$.\[\]]+\d*\]?")
_OPTIONS_READ = 12


class Concept(NamedTuple):
    """`name` joins all that a field's words name, as in "age children". It is empty if unknown."""

    name: str = ""
    kind: str = ""
    """The kind of its values: a table's name in `concepts.toml`."""
    end: End = ""


def concepts_of(fields: Sequence[Field]) -> list[Concept]:
    """Return the concept of each of a form's fields, taking their neighbours into account.

    >>> fields = [Field("", "text", label) for label in ("Year", "to", "City")]
    >>> [(concept.name, concept.end) for concept in concepts_of(fields)]
    [('year', 'low'), ('year', 'high'), ('location', '')]
    """
    concepts = [*map(concept_of, fields)]
    for at in range(1, len(fields)):
        first, second = concepts[at - 1 : at + 1]
        is_alike = fields[at - 1].type == fields[at].type and first.kind in _RANGED
        continues = second.name == first.name or (not second.name and second.end == "high")
        may_pair = first.end != "high" and second.end != "low"
        if is_alike and continues and may_pair and (first.end or second.end):
            concepts[at - 1 : at + 1] = first._replace(end="low"), first._replace(end="high")
    # A form's only place is simply where to look, though it may be called the destination.
    is_journey = sum(concept.kind == "places" for concept in concepts) > 1
    return [c._replace(end="") if c.kind == "places" and not is_journey else c for c in concepts]


def concept_of(field: Field) -> Concept:
    """Read a field's name first, since a label may have been taken from its neighbour.

    >>> concept_of(Field("MileageTo", "text", "Price"))
    Concept(name='mileage', kind='amounts', end='high')
    """
    *_, own_name = "", *filter(None, _NESTING.split(field.name[-80:]))
    value, prompt = field.options[0] if field.options else ("", field.value)
    if value[:1] not in ("", "0", "-", "*"):  # It is a real choice, as "Author" to sort by.
        prompt = ""
    texts = split_identifier(own_name), split_words(field.label), split_words(prompt[:80])
    said = [_named_in(words) for words in (texts[0] or [own_name], *texts[1:])]
    ends = next(filter(None, (names & {"low", "high"} for names in said)), set())
    # Programmers put "search" in the name of any field of a search form.
    subjects = (names - {"low", "high", KEYWORDS} for names in said)
    names = next(filter(None, subjects), None) or _shown_by_values(field)
    # A box named "q" that says "Find a book or author" takes any words.
    if said[0] == {KEYWORDS} and len(texts[0]) <= 1 and len(texts[1]) > 2 and not field.options:
        names = {name for name in names if _kinds()[name] not in ("words", "codes")}
    if not (names or field.options) and (field.type == "search" or KEYWORDS in set().union(*said)):
        names = {KEYWORDS}
    # In "model year" and "departure date month", the more definite word is the one that counts.
    kind = min((_kinds()[name] for name in names), default="")
    names = {name for name in names if _kinds()[name] == kind}
    has_end = len(ends) == 1 and kind in (*_RANGED, "")
    end: End = "" if not has_end else "low" if "low" in ends else "high"
    return Concept(" ".join(sorted(names - {"date"} or names)), kind, end)


def concept_of_label(label: str) -> Concept:
    return concept_of(Field("", "text", label))


def mentions_keywords(text: str) -> bool:
    return KEYWORDS in _named_in(split_words(text))


def _named_in(words: list[str]) -> set[str]:
    joined = _lexicon().get("".join(words), ())  # As in "Check-in".
    return {*joined} or {name for word in words for name in _named_by(folded(word))}


def _shown_by_values(field: Field) -> set[str]:
    texts = [text for _, text in field.options[:_OPTIONS_READ]]
    n_prices = sum(bool(_CURRENCY.search(text)) for text in texts)
    if 2 * n_prices > len(texts) or _CURRENCY.search(field.label):
        return {"price"}
    if 2 * sum(text.isdecimal() and 1900 < int(text[:5]) < 2100 for text in texts) > len(texts):
        return {"year"}
    is_date = field.type in ("date", "datetime-local")
    shows_date = _DATE_PATTERN.search(f"{field.label} {field.value[:80]}")
    return {"date"} if is_date or shows_date else set()


@functools.lru_cache(1 << 14)
def _named_by(word: str) -> frozenset[str]:
    """Return the concepts of which this is a word, or else those whose words are parts of it."""
    if exact := _lexicon().get(word):
        return frozenset(exact)
    parts = [part for part in _lexicon() if len(part) >= _SHORTEST_PART and part in word]
    named = {name for part in parts for name in _lexicon()[part]}
    rest = functools.reduce(lambda left, part: left.replace(part, ""), parts, word)
    return frozenset(named.union(_lexicon().get(rest, ())))


@functools.cache
def _tables() -> dict[str, dict[str, str]]:
    return tomllib.loads(resources.files(__package__).joinpath("concepts.toml").read_text("utf-8"))


@functools.cache
def _kinds() -> dict[str, str]:
    return {name: kind for kind, table in _tables().items() for name in table}


@functools.cache
def _lexicon() -> dict[str, list[str]]:
    lexicon: dict[str, list[str]] = {}
    for table in _tables().values():
        for name, words in table.items():
            for word in folded(words).split():
                lexicon.setdefault(word, []).append(name)
    return lexicon
