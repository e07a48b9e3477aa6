"""Filling in a form with values for its attributes. Nothing is sent."""

import re
from collections.abc import Mapping, Sequence
from typing import Literal, TypeAlias

from msgspec import Struct

from formgrove.models.attributes.options import options_for
from formgrove.models.attributes.profiles import prompt_of
from formgrove.models.attributes.schema import Attribute
from formgrove.models.forms.field import TEXT_TYPES, Field
from formgrove.models.forms.form import Form
from formgrove.models.html.words import folded, split_identifier, split_words
from formgrove.models.pages.languages import stop_words_of

Obstacle: TypeAlias = Literal[
    "outdated", "no_field", "no_option", "bad_value", "script", "required"
]

_CHOICES = ("select", "radio", "checkbox")
_SWITCH = {"yes": True, "true": True, "on": True, "1": True}
_SWITCH |= {"no": False, "false": False, "off": False, "0": False}
_NUMBER = r"-?\d+(?:\.\d+)?", "a number"
_FORMATS = {"number": _NUMBER, "range": _NUMBER, "date": (r"\d{4}-\d\d-\d\d", "a date, YYYY-MM-DD")}
_OPTIONS_NAMED = 5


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


def fill(
    form: Form, matched: Mapping[int, Attribute], query: Sequence[tuple[Attribute, Sequence[str]]]
) -> Filling:
    """Put each attribute's values in its field, as `Schema.match` gave it. Raises `CannotFill`."""
    if form.access is None:
        raise CannotFill("outdated", "an older release read its page, which must be fetched again")
    positions = {attribute.id: at for at, attribute in matched.items()}
    if missing := [attribute.name for attribute, _ in query if attribute.id not in positions]:
        raise CannotFill("no_field", f"it has no field for {' or '.join(missing)}")
    if form.access == "script":
        raise CannotFill("script", "only a browser that runs its scripts can send it")
    filling = Filling()
    for attribute, values in query:
        at = positions[attribute.id]
        if at not in form.sent and not form.declared_template:
            raise CannotFill("script", f"only a script reads {_called(form.fields[at])}")
        filling.values[at] = _values_for(form.fields[at], values, filling.notes)
    for at, field in enumerate(form.fields):
        is_text = field.type in TEXT_TYPES or field.type == "textarea"
        if is_text and at not in filling.values and field.value.strip():
            if _holds_a_prompt(field):
                filling.values[at] = [""]
            done = "is cleared of its prompt" if at in filling.values else "keeps its default"
            filling.notes.append(f'{_called(field)} {done}, "{field.value[:80]}"')
        if field.type == "select" and at not in filling.values and (text := _kept_choice(field)):
            filling.notes.append(f'{_called(field)} keeps its default, "{text}"')
        if field.required and not any(filling.values.get(at, [field.value])):
            raise CannotFill("required", f"it requires a value for {_called(field)}")
    return filling


def _values_for(field: Field, values: Sequence[str], notes: list[str]) -> list[str]:
    if len(values) > 1 and not (field.type in _CHOICES and _takes_several(field)):
        raise CannotFill("bad_value", f"{_called(field)} takes only one value")
    if field.type == "checkbox" and len(field.options) == 1 and values[0].lower() in _SWITCH:
        return [field.options[0][0]] * _SWITCH[values[0].lower()]
    if field.type in _CHOICES:
        return [*dict.fromkeys(_chosen(field, value, notes) for value in values)]
    pattern, wanted = _FORMATS.get(field.type, (".*", ""))
    if field.type == "file" or not re.fullmatch(pattern, values[0], re.DOTALL):
        raise CannotFill("bad_value", f"{_called(field)} takes {wanted or 'a file'}")
    return [*values]


def _takes_several(field: Field) -> bool:
    return field.multiple or (field.type == "checkbox" and len(field.options) > 1)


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


def _holds_a_prompt(field: Field) -> bool:
    """Whether a box's default tells what to type, so that a script clears it on the first click."""
    words = split_words(field.value)
    own = {*split_words(field.label), *split_identifier(field.name)}
    trails_off = field.value.rstrip().endswith(("..", "…", ":", "?"))
    stands_for_label = not field.label and any(len(w) > 2 or not w.isascii() for w in words)
    return trails_off or stands_for_label or not own.isdisjoint(words)


def _called(field: Field) -> str:
    return f'the field "{field.label or field.name}"'
