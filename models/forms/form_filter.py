"""The form filter: a linear model that tells search forms from all others."""

import functools
import json
import math
import re
from collections import Counter, defaultdict
from collections.abc import Mapping
from importlib import resources
from itertools import islice

from formgrove.models.forms.candidates import Candidate
from formgrove.models.forms.field import TEXT_TYPES, Field
from formgrove.models.forms.pieces import PieceWeights, pieces_of
from formgrove.models.html.form_listener import BUTTON_TYPES
from formgrove.models.html.markup import Element
from formgrove.models.html.words import split_identifier, split_words

_MOST_FIELDS = 30
_MOST_WORDS = 60
_LONGEST_ATTRIBUTE = 120
_STRUCTURE = 0.3
# These families' clues are pieces of words, and the others' are whole.
_IN_PIECES = "name", "said", "button", "markup", "any"
_TYPED = ("text", "number")
_PERSONAL_TYPES = frozenset({"email", "tel", "password", "textarea", "file"})
_PERSONAL_NAME = re.compile(
    r"mail|e-post|correo|courriel|почт|邮箱|メール|메일|phone|t[eé]l[eé]f|телефон|电话|電話|전화"
)
_PERSONAL_TOKEN = re.compile(r"name|email|tel|password|street|bday|cc-")


class Weights:
    """The weights of `clues_of`, and the bias, arranged so that scoring need not name each clue."""

    def __init__(self, named: Mapping[str, float]) -> None:
        self.by_family: dict[str, dict[str, float]] = defaultdict(dict)
        for name, weight in named.items():
            family, _, clue = name.partition(":")
            self.by_family[family][clue] = weight
        self.pieces = {family: PieceWeights(self.by_family[family]) for family in _IN_PIECES}


def clues_of(candidate: Candidate) -> dict[str, float]:
    """Describe a form as named numbers. Each family of clues has length 1."""
    clues = dict.fromkeys((f"{kind}:{clue}" for kind, clue in _structure(candidate)), _STRUCTURE)
    for family, words in _words_by_family(candidate).items():
        members = pieces_of(words) if family in _IN_PIECES else set(words)
        clues |= dict.fromkeys((f"{family}:{m}" for m in members), max(len(members), 1) ** -0.5)
    return clues


def search_likeness(candidate: Candidate, weights: Weights | None = None) -> float:
    """Return the probability that the form searches a database."""
    weights = weights or _shipped_weights()
    known = weights.by_family
    score = known["bias"][""]
    score += _STRUCTURE * sum([known[kind].get(clue, 0) for kind, clue in _structure(candidate)])
    for family, words in _words_by_family(candidate).items():
        if family in _IN_PIECES:
            score += weights.pieces[family].score(words)
        elif members := set(words):
            score += sum(filter(None, map(known[family].get, members))) * len(members) ** -0.5
    return 0.5 + 0.5 * math.tanh(score / 2)


def _words_by_family(candidate: Candidate) -> dict[str, list[str]]:
    form, group = candidate.form, candidate.group
    fields, outer = form.fields[:_MOST_FIELDS], candidate.attributes
    asked = [field for field in fields if field.asks]
    markup = [
        attributes[name]
        for attributes in (outer, *(c.attributes for c in group.controls[:_MOST_FIELDS]))
        for name in ("id", "class", "role")
        if name in attributes
    ]
    markup += [outer.get("name", ""), outer.get("action", "").split("//")[-1].partition("/")[2]]
    markup += [outer.get("action", "").rpartition("/")[2]]
    prompts = [field.value for field in asked if field.type in TEXT_TYPES]
    name, marked = _words([field.name for field in asked]), _words(markup)
    button = _words([field.label for field in fields if field.type in BUTTON_TYPES])
    said = button + _words([field.label for field in asked] + prompts)
    options = [text for field in asked for _, text in field.options[:3]]
    return {
        "name": name,
        "exact": [field.name.lower()[:40] for field in asked],
        "said": said,
        "button": button,
        "markup": marked,
        "any": marked + said + name + _words([f.name for f in fields if not f.asks]),
        "word": [*islice(form.words, _MOST_WORDS)],
        "option": split_words(" ".join(options)),
    }


def _structure(candidate: Candidate) -> list[tuple[str, str]]:
    form = candidate.form
    types = Counter([field.type for field in form.fields])
    asked = sorted([field.type for field in form.asked])
    fields = form.fields[:_MOST_FIELDS]
    n_personal = sum(map(_is_personal, fields, candidate.controls))
    has_quantity = any(field.value == "1" and field.type in _TYPED for field in fields)
    return [
        ("personal", str(n_personal > 0)),
        ("personal", f"{min(n_personal, 2)} of {min(len(asked), 3)}"),
        ("links", str(any("/" in f.options[-1][0] for f in fields if f.options))),
        ("quantity", f"{has_quantity}:{len(asked) > 3}"),
        ("method", form.method),
        ("asks", str(min(len(asked), 8))),
        ("types", "+".join(asked[:4])),
        ("declared", str(candidate.declares_search)),
        *[("has", kind) for kind in types],
        *[("count", f"{kind}:{min(count, 4)}") for kind, count in types.items()],
        *[("lacks", k) for k in ("password", "email", "textarea", "text") if k not in types],
    ]


def _is_personal(field: Field, control: Element) -> bool:
    """Whether it asks who the visitor is or what they have to say, as a search seldom does."""
    if field.type not in _TYPED:
        return field.type in _PERSONAL_TYPES
    is_named_so = _PERSONAL_NAME.search(f"{field.name} {field.label}".lower())
    return bool(is_named_so or _PERSONAL_TOKEN.search(control.attributes.get("autocomplete", "")))


def _words(texts: list[str]) -> list[str]:
    return split_identifier(" ".join([text[:_LONGEST_ATTRIBUTE] for text in texts]))


@functools.cache
def _shipped_weights() -> Weights:
    model = resources.files("formgrove.models.forms").joinpath("form_filter.json")
    return Weights(json.loads(model.read_bytes())["weights"])
