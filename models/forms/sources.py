"""Which of a page's forms are sources."""

import math

from formgrove.models.forms.candidates import Candidate
from formgrove.models.forms.form_filter import search_likeness
from formgrove.models.pages.features import Form


def choose_sources(candidates: list[Candidate], searchable: bool | None) -> list[Form]:
    """Return the distinct searchable forms, the one that says most first."""
    if searchable is False or not candidates:
        return []
    scores = [_score(candidate) for candidate in candidates]
    if searchable:
        scores[scores.index(max(scores))] = 1.0
    passed = (c.form for c, score in zip(candidates, scores, strict=True) if score >= 0.5)
    distinct: dict[str, Form] = {}
    for form in sorted(passed, key=_how_much_it_says, reverse=True):
        distinct.setdefault(form.key, form)
    return list(distinct.values())


def _score(candidate: Candidate) -> float:
    if candidate.group.element:
        return search_likeness(candidate)
    # The filter learnt from real forms. Loose fields are mostly widgets, unless marked otherwise.
    has_password = any(field.type == "password" for field in candidate.form.fields)
    if candidate.declares_search and not has_password:
        return 0.5
    return search_likeness(candidate) / 4


def _how_much_it_says(form: Form) -> float:
    asked = [field for field in form.fields if field.asks]
    return len(form.words) + sum(1 + math.sqrt(len(field.options)) for field in asked)
