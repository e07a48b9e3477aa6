"""Which of a form's text boxes takes the keywords."""

import re
from collections.abc import Sequence

from formgrove.models.forms.field import TEXT_TYPES, Field
from formgrove.models.forms.tokens import looks_generated, own_name

_KEYWORD_NAME = re.compile(r"search|query|keyword|(?:^|[\W_])(?:q|s|kw|terms?)\]?$", re.IGNORECASE)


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
    """Return the position of the box that takes the keywords, if there is any text box."""
    return next(iter(text_boxes(fields)), None)
