"""Which of a page's forms are sources."""

import math
from collections.abc import Sequence

from msgspec.structs import replace

from formgrove.models.forms.candidates import Candidate, find_candidates
from formgrove.models.forms.false_sources import is_false_source, without_second_boxes
from formgrove.models.forms.form import Form
from formgrove.models.forms.form_filter import search_likeness
from formgrove.models.forms.search_actions import find_search_actions
from formgrove.models.forms.sending import FormSender
from formgrove.models.forms.source_key import MOST_SOURCES_OF_A_SITE, is_address_family
from formgrove.models.html.markup import Markup
from formgrove.models.urls import Resolver


def find_sources(
    markup: Markup,
    url: str,
    resolve: Resolver,
    searchable: bool | None,
    charset: str | None,
    vouched_for: Sequence[Form] = (),
) -> list[Form]:
    """Return the page's distinct searches, the one that says most first.

    A form that sends the same request as one in `vouched_for` counts, whatever the filter says.
    """
    if searchable is False:
        return []
    declared = find_search_actions(markup, url, resolve)
    candidates = find_candidates(markup)
    passed = _searchable(candidates, must_have_one=bool(searchable and not declared))
    sender = FormSender(markup, url, resolve, charset)
    real = [c for c in passed if sender.complete(c) and not is_false_source(c, url)]
    passed = real if real or declared or not searchable else passed
    if requests := {*map(_request_of, vouched_for)}:
        passed += [c for c in candidates if _request_of(sender.complete(c)) in requests]
    distinct: dict[str, Form] = {}
    for candidate in sorted(passed, key=_how_much_it_says, reverse=True):
        form = candidate.form
        # Of two copies, one may need a script where the other doesn't.
        if distinct.setdefault(form.key, form).access == "script" != form.access:
            distinct[form.key] = form
        if len(distinct) > MOST_SOURCES_OF_A_SITE:  # That is enough to show the site to be a trap.
            break
    for action in declared:
        _add_search_action(distinct, action)
    return [*distinct.values()] if vouched_for else without_second_boxes([*distinct.values()])


def _request_of(form: Form) -> tuple[str, ...]:
    return form.action, *sorted(field.name for field in form.asked)


def _add_search_action(forms: dict[str, Form], action: Form) -> None:
    """Add a declared search, unless a form has its address.

    A keyword box that only a script can send is taken to be this search, and lends it its key.
    """
    same = [form for form in forms.values() if action.key in form.families]
    if any(form.access != "script" for form in same):
        return
    without_address = (f for f in forms.values() if not any(map(is_address_family, f.families)))
    for box in same or without_address:
        if box.access == "script" and box.kind == "keyword":
            keys = {"key": box.key, "addressed_key": box.addressed_key}
            families = [*dict.fromkeys([action.key, *box.families])]
            forms[box.key] = replace(action, **keys, families=families, words=box.words)
            return
    if not same:
        forms.setdefault(action.key, action)


def _searchable(candidates: list[Candidate], must_have_one: bool) -> list[Candidate]:
    scores = [_score(candidate) for candidate in candidates]
    if must_have_one and scores:
        scores[scores.index(max(scores))] = 1.0
    return [candidate for candidate, score in zip(candidates, scores, strict=True) if score >= 0.5]


def _score(candidate: Candidate) -> float:
    if candidate.group.element:
        return search_likeness(candidate)
    # The filter learnt from real forms. Loose fields are mostly widgets, unless marked otherwise.
    has_password = any(field.type == "password" for field in candidate.form.fields)
    if candidate.declares_search and not has_password:
        return 0.5
    return search_likeness(candidate) / 4


def _how_much_it_says(candidate: Candidate) -> float:
    form = candidate.form
    return len(form.words) + sum(1 + math.sqrt(len(field.options)) for field in form.asked)
