"""Whether a form takes only keywords, or narrows records by their attributes."""

from collections.abc import Sequence

from formgrove.models.pages.features import TEXT_TYPES, Field, Kind


def kind_of(fields: Sequence[Field]) -> Kind:
    asked = [field.type for field in fields if field.asks]
    return "keyword" if len(asked) == 1 and asked[0] in TEXT_TYPES else "structured"
