"""Which of a form's text boxes takes the keywords."""

import re
from collections.abc import Sequence

from formgrove.models.forms.concepts import KEYWORDS, concept_of, mentions_keywords
from formgrove.models.forms.field import TEXT_TYPES, Field
from formgrove.models.forms.tokens import looks_generated, own_name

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
