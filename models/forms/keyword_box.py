"""Which of a form's text boxes takes the keywords, and which hold only a prompt."""

import re
from collections.abc import Sequence

from formgrove.models.forms.concepts import (
    KEYWORDS,
    Concept,
    concept_of,
    concept_of_label,
    concepts_of,
    mentions_keywords,
)
from formgrove.models.forms.field import TEXT_TYPES, Field
from formgrove.models.forms.tokens import looks_generated, own_name
from formgrove.models.html.words import split_identifier, split_words

_KEYWORD_NAME = re.compile(r"search|query|keyword|(?:^|[\W_])(?:q|s|kw|terms?)\]?$", re.IGNORECASE)
_FOR_KEYWORDS, _FOR_WORDS, _UNREAD, _OTHER = range(4)


def is_named_for_keywords(field: Field) -> bool:
    return field.type == "search" or bool(_KEYWORD_NAME.search(own_name(field.name)))


def text_boxes(fields: Sequence[Field]) -> list[int]:
    """Return the positions of the text boxes, the likeliest keyword box first."""

    def unlikeliness(at: int) -> tuple[bool, ...]:
        field = fields[at]
        return (
            not field.name,
            field.type != "search",
            not is_named_for_keywords(field),
            looks_generated(own_name(field.name)),
            not field.label,
        )

    return sorted((at for at, f in enumerate(fields) if f.type in TEXT_TYPES), key=unlikeliness)


def keyword_box(fields: Sequence[Field]) -> int | None:
    """Return the position of the box that takes words, unlike one for a price, date or place.

    >>> keyword_box([Field("maxprice", "text"), Field("title", "text")])
    1
    """
    boxes = text_boxes(fields)
    ranks = {at: _rank_for_words(fields[at], is_alone=len(boxes) == 1) for at in boxes}
    best = min(boxes, key=ranks.__getitem__, default=None)
    if best is None or ranks[best] == _OTHER:
        return None
    # Among several labelled boxes that can't be read, the first may ask for anything.
    unread = [at for at in boxes if ranks[at] == _UNREAD and fields[at].label]
    is_a_guess = best in unread[: len(unread) - 1] and not is_named_for_keywords(fields[best])
    return None if is_a_guess else best


def _rank_for_words(field: Field, is_alone: bool) -> int:
    # "Search by title or city" lists what keywords may be, unless the name says otherwise.
    by_name = concept_of(Field(field.name, field.type))
    may_be_search = not by_name.name or is_named_for_keywords(field)
    is_search = by_name.name == KEYWORDS or (may_be_search and mentions_keywords(field.label))
    concept = concept_of(field)
    if concept.name == KEYWORDS or (is_search and (is_alone or mentions_keywords(field.label))):
        return _FOR_KEYWORDS
    if concept.kind == "words":
        return _FOR_WORDS
    return _OTHER if concept.name or (concept.end and not is_alone) else _UNREAD


def prompted_boxes(fields: Sequence[Field]) -> list[int]:
    """Return the positions of boxes whose default only says what to type. Scripts clear it.

    >>> prompted_boxes([Field("low", "text", "Price", "any"), Field("high", "text", "to", "900")])
    [0]
    """
    filled = [at for at, f in enumerate(fields) if f.value and f.type in (*TEXT_TYPES, "textarea")]
    concepts = concepts_of(fields) if filled else []
    return [at for at in filled if _is_prompt(fields[at], concepts[at])]


def _is_prompt(field: Field, concept: Concept) -> bool:
    words = split_words(field.value[:200])
    if concept.kind in ("amounts", "dates") and words:
        return not any(map(str.isdigit, field.value))
    own = {*split_words(field.label), *split_identifier(field.name)}
    trails_off = field.value.rstrip().endswith(("..", "…", ":", "?"))
    is_unlabelled = not field.label and field.type in TEXT_TYPES
    stands_for_label = is_unlabelled and any(len(w) > 2 or not w.isascii() for w in words)
    names_a_concept = bool(words) and concept_of_label(field.value[:80]) != Concept()
    return trails_off or stands_for_label or names_a_concept or not own.isdisjoint(words)
