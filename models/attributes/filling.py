"""Filling in a form with values for its attributes. Nothing is sent."""

import re
from collections.abc import Mapping, Sequence
from typing import Literal, TypeAlias

from msgspec import Struct

from formgrove.models.attributes.options import options_for
from formgrove.models.attributes.profiles import prompt_of
from formgrove.models.attributes.schema import Attribute
from formgrove.models.forms.concepts import (
    KEYWORDS,
    Concept,
    concept_of,
    concept_of_label,
    concepts_of,
)
from formgrove.models.forms.field import CHOICE_TYPES, TEXT_TYPES, Field
from formgrove.models.forms.form import Form
from formgrove.models.forms.keyword_box import keyword_box, prompted_boxes
from formgrove.models.html.words import folded
from formgrove.models.pages.languages import stop_words_of

Obstacle: TypeAlias = Literal[
    "outdated", "no_field", "no_option", "bad_value", "script", "required", "doubtful"
]

_SWITCH = {"yes": True, "true": True, "on": True, "1": True}
_SWITCH |= {"no": False, "false": False, "off": False, "0": False}
_NUMBER = r"-?\d+(?:\.\d+)?", "a number"
_FORMATS = {"number": _NUMBER, "range": _NUMBER, "date": (r"\d{4}-\d\d-\d\d", "a date, YYYY-MM-DD")}
_OPTIONS_NAMED = 5
_MOST_SCOPES = 20


class CannotFill(ValueError):
    """The form can't take the query. The message says why."""

    def __init__(self, obstacle: Obstacle, reason: str) -> None:
        super().__init__(reason)
        self.obstacle = obstacle


class Filling(Struct):
    values: dict[int, list[str]] = {}
    """By the fields' positions, as `request_of` takes them."""
    notes: list[str] = []
    """Whatever was not taken word for word, and each default that was cleared or kept."""
    is_exact: bool = True
    """Whether each value is sought only in what it was given for."""


class Term(Struct):
    """One part of a query. Its key is known by a domain's attribute, by its concept, or both."""

    key: str
    values: Sequence[str]
    attribute: Attribute | None

    @property
    def name(self) -> str:
        return self.attribute.name if self.attribute else self.key

    @property
    def concept(self) -> Concept:
        if not (self.attribute and self.attribute.profiles):
            return concept_of(Field(self.key, "text"))
        profile = self.attribute.profiles[0]
        name = KEYWORDS if self.attribute.name == "Keywords" else profile.concept
        return Concept(name, "words" if name == KEYWORDS else profile.kind, profile.end)

    @property
    def may_be_keywords(self) -> bool:
        """Whether its values are words that a search of whole records would find."""
        is_typed = self.attribute is not None and bool(TEXT_TYPES & {*self.attribute.types[:1]})
        name, kind, end = self.concept
        return kind == "words" or (is_typed and not end and (kind == "codes" or not name))


def fill(form: Form, matched: Mapping[int, Attribute], query: Sequence[Term]) -> Filling:
    """Put each term's values in its field, as `Schema.match` gave it. Raises `CannotFill`.

    Words that have no field of their own go in the keyword box.
    """
    if form.access is None:
        raise CannotFill("outdated", "an older release read its page, which must be fetched again")
    positions, box = {a.id: at for at, a in matched.items()}, keyword_box(form.fields)
    own = {
        positions[t.attribute.id]: t for t in query if t.attribute and t.attribute.id in positions
    }
    if box in own and own[box].concept.name == KEYWORDS:
        del own[box]
    rest = [term for term in query if term not in own.values()]
    scope = _scope_of(form.fields[box]) if box is not None and box not in own else None
    loose = [term for term in rest if scope and term.may_be_keywords]
    taken = [term for term in loose if scope == KEYWORDS or term.concept.name in (KEYWORDS, scope)]
    if missing := [term.name for term in rest if term not in taken]:
        raise CannotFill("no_field", f"it has no field for {' or '.join(missing)}")
    if form.access == "script":
        raise CannotFill("script", "only a browser that runs its scripts can send it")
    filling, concepts = Filling(), concepts_of(form.fields)
    for at, term in own.items():
        _refuse_if_doubtful(form.fields[at], concepts[at], term)
        filling.values[at] = _values_for(form.fields[at], term.values, filling.notes)
    if rest and box is not None:
        _fill_keyword_box(form, box, rest, filling)
    unsent = [at for at in filling.values if at not in form.sent]
    if unsent and not form.declared_template:
        raise CannotFill("script", f"only a script reads {_called(form.fields[unsent[0]])}")
    prompted = prompted_boxes(form.fields)
    for at, field in enumerate(form.fields):
        is_text = field.type in TEXT_TYPES or field.type == "textarea"
        if is_text and at not in filling.values and field.value.strip():
            if at in prompted:
                filling.values[at] = [""]
            done = "is cleared of its prompt" if at in filling.values else "keeps its default"
            filling.notes.append(f'{_called(field)} {done}, "{field.value[:80]}"')
        if field.type == "select" and at not in filling.values and (text := _kept_choice(field)):
            filling.notes.append(f'{_called(field)} keeps its default, "{text}"')
        if field.required and not any(filling.values.get(at, [field.value])):
            raise CannotFill("required", f"it requires a value for {_called(field)}")
    return filling


def _refuse_if_doubtful(field: Field, concept: Concept, term: Term) -> None:
    """A wrong field is worse than none, so all that the field says must agree with the term."""
    labelled, wanted = concept_of_label(field.label), term.concept
    for said in concept, labelled:
        is_other = wanted.name and set(said.name.split()).isdisjoint(wanted.name.split())
        if is_other and said.name not in ("", KEYWORDS):
            raise CannotFill("doubtful", f"{_called(field)} may ask for {said.name} instead")
    if wanted.kind == "amounts" and field.type in TEXT_TYPES:
        if wanted.end and not concept.end and not field.options:
            raise CannotFill("doubtful", f"{_called(field)} doesn't say which end of a range it is")
        if not all(any(map(str.isdigit, value)) for value in term.values):
            raise CannotFill("bad_value", f"{_called(field)} takes a number")


def _fill_keyword_box(form: Form, box: int, terms: Sequence[Term], filling: Filling) -> None:
    """Put all the terms' words in the box, and set any "search by" menu to what they are."""
    filling.values[box] = [" ".join(value for term in terms for value in term.values)]
    wanted = terms[0] if len(terms) == 1 else Term(KEYWORDS, (), None)
    scope = _scope_of(form.fields[box])
    for at, menu in enumerate(form.fields):
        options = menu.options[:_MOST_SCOPES] if menu.type in ("select", "radio") else []
        offered = [concept_of_label(text or sent) for sent, text in options]
        n_scopes = sum(concept.kind == "words" and concept.name != KEYWORDS for concept in offered)
        if at in filling.values or n_scopes < 2:
            continue
        for (sent, text), concept in zip(options, offered, strict=True):
            if folded(text) == folded(wanted.name) or concept.name == (wanted.concept.name or None):
                filling.values[at], scope = [sent], wanted.concept.name
                filling.notes.append(f'{_called(menu)} is set to "{text or sent}"')
                break
        else:
            scope = next((offered[n].name for n in menu.selected[:1] if n < len(offered)), "")
            if scope in ("title", "author") and wanted.concept.name != KEYWORDS:
                raise CannotFill("no_option", f"{_called(menu)} can't search by {wanted.name}")
            scope = scope or KEYWORDS
    if len(terms) > 1 or scope != wanted.concept.name:
        filling.is_exact = False
        names = " and ".join(term.name for term in terms)
        filling.notes.append(f"{_called(form.fields[box])} takes {names} as {scope}")


def _scope_of(box: Field) -> str:
    """Return what a keyword box searches: titles, authors, or else whole records."""
    return name if (name := concept_of(box).name) in ("title", "author") else KEYWORDS


def _values_for(field: Field, values: Sequence[str], notes: list[str]) -> list[str]:
    takes_several = field.multiple or (field.type == "checkbox" and len(field.options) > 1)
    if len(values) > 1 and not (field.type in CHOICE_TYPES and takes_several):
        raise CannotFill("bad_value", f"{_called(field)} takes only one value")
    if field.is_switch and values[0].lower() in _SWITCH:
        return [field.options[0][0]] * _SWITCH[values[0].lower()]
    if field.type in CHOICE_TYPES:
        return [*dict.fromkeys(_chosen(field, value, notes) for value in values)]
    pattern, wanted = _FORMATS.get(field.type, (".*", ""))
    if field.type == "file" or not re.fullmatch(pattern, values[0], re.DOTALL):
        raise CannotFill("bad_value", f"{_called(field)} takes {wanted or 'a file'}")
    return [*values]


def _chosen(field: Field, value: str, notes: list[str]) -> str:
    fitting = [field.options[at] for at in options_for(value, field.options)]
    if len(fitting) != 1:
        options = fitting or field.options
        named = ", ".join(text or sent for sent, text in options[:_OPTIONS_NAMED])
        named += ", …" * (len(options) > _OPTIONS_NAMED)
        problem = "several options" if fitting else "no option"
        raise CannotFill("no_option", f'{_called(field)} has {problem} for "{value}" ({named})')
    [(sent, text)] = fitting
    if text and folded(text) != folded(value):
        notes.append(f'{_called(field)} takes "{value}" as "{text}"')
    return sent


def _kept_choice(field: Field) -> str:
    """Return the text of a menu's default if that may narrow the results, unlike "All makes"."""
    options = field.options[bool(prompt_of(field, stop_words_of("en"))) :]
    return next((text for sent, text in options if sent and sent == field.value), "")


def _called(field: Field) -> str:
    return f'the field "{field.label or field.name}"'
