"""What a field says about itself: the words around it, its options and its type."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from hashlib import blake2b
from itertools import chain, compress
from typing import Literal, TypeAlias

import msgspec

from formgrove.models.attributes import tuning
from formgrove.models.attributes.ranges import ends_of, names_an_end
from formgrove.models.forms.concepts import End, concepts_of
from formgrove.models.forms.field import CHOICE_TYPES, TEXT_TYPES, Field
from formgrove.models.forms.keyword_box import is_named_for_keywords, text_boxes
from formgrove.models.html.words import folded, split_identifier, split_words
from formgrove.models.pages.languages import stemmer_of, stop_words_of

Shape: TypeAlias = Literal["box", "list", "switch"]
Weights: TypeAlias = dict[str, float]

KEYWORDS = "keyword"
"""The word that a keyword box has, whatever its label."""
_MOST_FIELDS = 60
_MOST_OPTIONS = 40
_MOST_TERMS = 100
_LONGEST = 80
_SIZE_MARK = "#"
_ASIDE = re.compile(r"[(\[].*?(?:[)\]]|$)")
_NUMBER = re.compile(r"\d(?:[\d.,]*\d)?")


class Profile(msgspec.Struct, array_like=True):
    """A field as it is compared: its concept, and two vectors of length 1 or empty."""

    shape: Shape
    words: Weights
    options: Weights
    end: End = ""
    concept: str = ""
    kind: str = ""

    @property
    def digest(self) -> int:
        """Equal for fields that can't be told apart."""
        encoded = msgspec.msgpack.encode(self, order="deterministic")
        return int.from_bytes(blake2b(encoded, digest_size=6).digest())


def asked_fields(fields: Sequence[Field]) -> dict[int, Field]:
    """Return the fields to match by their positions, cut down to what matching reads.

    Radio buttons without names are a field each, so a row of them is joined under the first.
    """
    asked: dict[int, Field] = {}
    last = Field("", "")
    for at, field in enumerate(fields):
        is_in_row = field.type == last.type == "radio" and not (field.name or last.name)
        if is_in_row and last.options and field.label == last.options[-1][1]:
            last.options = [*last.options[-_MOST_OPTIONS:], *field.options]
        elif field.asks and len(asked) < _MOST_FIELDS:
            texts = [(value[:1], text) for value, text in field.options[:_MOST_OPTIONS]]
            last = asked[at] = Field(
                field.name[-_LONGEST:], field.type, field.label, field.value[:_LONGEST], texts
            )
    return asked


def profiles_of(fields: Sequence[Field], language: str) -> list[Profile]:
    """Return a profile of each of a form's `asked_fields`."""
    stop_words, stem = stop_words_of(language), stemmer_of(language)
    said = [_weighted_words(field, stop_words) for field in fields]
    # What several fields of a form say, as in "Vehicle make" and "Vehicle model", names none.
    ends = ends_of(fields, stop_words)
    is_counted = (not f.is_switch and end != "high" for f, end in zip(fields, ends, strict=True))
    repeats = Counter(chain.from_iterable(compress(said, is_counted)))
    boxes, concepts = text_boxes(fields), concepts_of(fields)
    profiles: list[Profile] = []
    for at, field in enumerate(fields):
        options = _option_terms(field, stop_words)
        # "From" names what a box for a town asks for, but not what a list of numbers does.
        left_out = stop_words if ends[at] and lists_numbers(options) else ()
        words: Weights = {}
        for word, weight in said[at].items():
            if not (names_an_end(word) or word in left_out):
                words[folded(stem(word))] = weight / max(repeats[word], 1)
        has_subject = any(not (word in stop_words or names_an_end(word)) for word in said[at])
        signs = (len(fields) == 1) + is_named_for_keywords(field)
        if signs and boxes[:1] == [at]:
            words = unit(words)
            words[KEYWORDS] = words.get(KEYWORDS, 0) + signs * tuning.KEYWORD_WEIGHT
        elif ends[at - 1 : at + 1] == ["low", "high"] and not has_subject:
            words |= profiles[-1].words
        elif profiles and not has_subject and not ends[at]:
            # A field that says nothing, such as a day after its month, is known by the one before.
            words |= {f">{word}": x for word, x in strongest(profiles[-1].words, 8).items()}
        name, kind, end = concepts[at]
        end = end if name and end else ends[at]
        profiles.append(Profile(_shape_of(field), unit(words), options, end, name, kind))
    return profiles


def prompt_of(field: Field, stop_words: frozenset[str]) -> str:
    """Return text that stands in the field and is no value: "Title...", or "All makes"."""
    if not field.options:
        return field.value if field.type in TEXT_TYPES and not field.label else ""
    value, text = field.options[0]
    is_prompt = not value or not text[:1].isalnum() or not stop_words.isdisjoint(split_words(text))
    return text if field.type == "select" and is_prompt and not _NUMBER.search(text) else ""


def values_of(field: Field, stop_words: frozenset[str]) -> list[str]:
    """Return the texts of the options, less a prompt. A lone checkbox has none."""
    options = field.options[bool(prompt_of(field, stop_words)) :]
    return [text for _, text in options if text and not field.is_switch]


def strongest(weights: Weights, most: int) -> Weights:
    return dict(Counter(weights).most_common(most))


def mean(vectors: Sequence[Weights]) -> Weights:
    total: Weights = defaultdict(float)
    for vector in vectors:
        for term, weight in vector.items():
            total[term] += weight
    return unit(strongest(total, _MOST_TERMS))


def unit(weights: Weights) -> Weights:
    length = sum(weight * weight for weight in weights.values()) ** 0.5
    return {term: round(weight / length, 3) for term, weight in weights.items()}


def _shape_of(field: Field) -> Shape:
    return "switch" if field.is_switch else "list" if field.type in CHOICE_TYPES else "box"


def _weighted_words(field: Field, stop_words: frozenset[str]) -> Weights:
    label = split_words(_ASIDE.sub(" ", field.label))
    has_label = not stop_words.issuperset(label)
    parts = [
        (split_identifier(field.name.rpartition("$")[2]), tuning.NAME_WEIGHT if has_label else 1),
        (split_words(field.label), tuning.ASIDE_WEIGHT),
        (split_words(prompt_of(field, stop_words)), tuning.PROMPT_WEIGHT),
        (label, 1),
    ]
    weights: Weights = {}
    for words, weight in parts:
        for word in words:
            share = tuning.ASIDE_WEIGHT if word in stop_words else 1
            weights[word] = max(weights.get(word, 0), weight * share)
    return weights


def _option_terms(field: Field, stop_words: frozenset[str]) -> Weights:
    """Return the options' words and numbers, and for a list of numbers also their sizes.

    Two lists of prices may share no number, yet their sizes tell them from a list of years.
    """
    values = values_of(field, stop_words)
    text = folded("\n".join(values))
    words = [word for word in split_words(text) if word not in stop_words]
    numbers = [re.sub(r"\D", "", number) for number in _NUMBER.findall(text)]
    terms = unit(dict.fromkeys([*words, *numbers][: 2 * _MOST_OPTIONS], 1))
    n_with_numbers = sum(bool(_NUMBER.search(value)) for value in values)
    if 2 * n_with_numbers > len(values) and 2 * len(numbers) > len(words):
        sizes = unit(dict(Counter(map(_size_of, numbers))))
        terms = unit(terms | {size: tuning.SIZES_WEIGHT * x for size, x in sizes.items()})
    return terms


def _size_of(digits: str) -> str:
    """Return a term for a number's length, or for a year. Round numbers are taken for amounts.

    >>> [*map(_size_of, ["1998", "2500", "2000", "15000"])]
    ['#year', '#4', '#4', '#5']
    """
    is_year = len(digits) == 4 and 1800 < int(digits) < 2100 and int(digits) % 500
    return f"{_SIZE_MARK}{'year' if is_year else len(digits)}"


def lists_numbers(options: Weights) -> bool:
    """Whether a profile's options are amounts or years."""
    of_sizes = (weight**2 for term, weight in options.items() if term.startswith(_SIZE_MARK))
    return sum(of_sizes) > tuning.LEAST_SHARE_OF_SIZES
