"""Prompts: text that a box holds only to say what to type, and that a script clears."""

from collections.abc import Sequence

from formgrove.models.forms.concepts import Concept, concept_of, concepts_of
from formgrove.models.forms.field import TEXT_TYPES, Field
from formgrove.models.html.words import split_identifier, split_words


def prompted_boxes(fields: Sequence[Field]) -> list[int]:
    """Return the positions of the boxes whose default is a prompt.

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
    names_a_concept = bool(words) and concept_of(Field("", "text", field.value[:80])) != Concept()
    return trails_off or stands_for_label or names_a_concept or not own.isdisjoint(words)
