"""The form filter: a linear model that tells search forms from all others."""

import functools
import json
import math
from collections import Counter
from collections.abc import Iterable, Mapping
from importlib import resources

from formgrove.models.forms.candidates import Candidate
from formgrove.models.pages.features import BUTTON_TYPES, TEXT_TYPES
from formgrove.models.pages.words import split_identifier, split_words

_MOST_FIELDS = 30
_MOST_WORDS = 60
_LONGEST_ATTRIBUTE = 120


def clues_of(candidate: Candidate) -> dict[str, float]:
    """Describe a form as named numbers. Each family of clues has length 1."""
    form, group = candidate.form, candidate.group
    fields = form.fields[:_MOST_FIELDS]
    outer = group.element.attributes if group.element else {}
    asked = [field for field in fields if field.asks]
    said = [field.label for field in fields] + [f.value for f in asked if f.type in TEXT_TYPES]
    markup = [
        attributes.get(name, "")
        for attributes in (outer, *(c.attributes for c in group.controls[:_MOST_FIELDS]))
        for name in ("id", "class", "role")
    ]
    markup += [outer.get("name", ""), outer.get("action", "").split("//")[-1].partition("/")[2]]
    markup += [outer.get("action", "").rpartition("/")[2]]
    families: dict[str, Iterable[str]] = {
        "name": _pieces(field.name for field in asked),
        "exact": [field.name.lower()[:40] for field in asked],
        "said": _pieces(said),
        "button": _pieces(field.label for field in fields if field.type in BUTTON_TYPES),
        "markup": _pieces(markup),
        "any": _pieces([*markup, *said, *(field.name for field in fields)]),
        "word": list(form.words)[:_MOST_WORDS],
        "option": [
            w for field in asked for _, text in field.options[:3] for w in split_words(text)
        ],
    }
    clues = dict.fromkeys(_structure(candidate), 0.3)
    for family, members in families.items():
        distinct = set(members)
        clues |= dict.fromkeys((f"{family}:{m}" for m in distinct), max(len(distinct), 1) ** -0.5)
    return clues


def search_likeness(candidate: Candidate, weights: Mapping[str, float] | None = None) -> float:
    """Return the probability that the form searches a database."""
    weights = weights or _shipped_weights()
    score = weights["bias"] + sum(v * weights.get(c, 0.0) for c, v in clues_of(candidate).items())
    return 0.5 + 0.5 * math.tanh(score / 2)


def _structure(candidate: Candidate) -> list[str]:
    form = candidate.form
    types = Counter(field.type for field in form.fields)
    asked = sorted(field.type for field in form.fields if field.asks)
    return [
        f"method:{form.method}",
        f"asks:{min(len(asked), 8)}",
        f"types:{'+'.join(asked[:4])}",
        f"declared:{candidate.declares_search}",
        *(f"has:{kind}" for kind in types),
        *(f"count:{kind}:{min(count, 4)}" for kind, count in types.items()),
        *(f"lacks:{k}" for k in ("password", "email", "textarea", "text") if k not in types),
    ]


def _pieces(texts: Iterable[str]) -> set[str]:
    pieces: set[str] = set()
    for text in set(texts):
        if text:
            pieces.update(_pieces_of(text[:_LONGEST_ATTRIBUTE]))
    return pieces


@functools.lru_cache(maxsize=256)
def _pieces_of(text: str) -> list[str]:
    """Runs of five letters, which find "search" in "txtsearchbox" and need no stemmer."""
    words = [f"<{word}>" for word in split_identifier(text)]
    return [word[at : at + 5] for word in words for at in range(max(1, len(word) - 4))]


@functools.cache
def _shipped_weights() -> Mapping[str, float]:
    model = resources.files("formgrove.models.forms").joinpath("form_filter.json")
    weights: dict[str, float] = json.loads(model.read_bytes())["weights"]
    return weights
