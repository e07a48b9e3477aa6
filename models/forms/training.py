"""Training the form filter on labelled pages."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import cycle
from typing import NamedTuple

from msgspec.structs import replace
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression

from formgrove.models.forms.candidates import Candidate, find_candidates
from formgrove.models.forms.field import Field
from formgrove.models.forms.form import Form
from formgrove.models.forms.form_filter import Weights, clues_of, search_likeness
from formgrove.models.forms.grouping import ControlGroup
from formgrove.models.html.form_listener import BUTTON_TYPES
from formgrove.models.html.markup import Element
from formgrove.models.html.parsing import read_markup
from formgrove.models.html.words import count_words
from formgrove.models.urls import normalise_url, site_of

# A clue seen on one site says nothing about the next, and would only swell the model.
_FEWEST_SITES = 2
_SMALLEST_WEIGHT = 0.02
_WEIGHT_OF_MASKED = 0.1
_NEUTRAL_CAPTIONS = ("Go", "OK", "Submit", "")


class _Example(NamedTuple):
    site: str
    clues: dict[str, float]
    is_search: bool
    weight: float


class FormFilter:
    """Tells search forms from others. Forms are given per page, one per `<form>`, in order."""

    weights_: dict[str, float]

    def fit(
        self, pages: Iterable[tuple[str, bytes]], labels: Iterable[Sequence[bool | None]]
    ) -> "FormFilter":
        """Learn from pairs of URL and UTF-8 HTML. A form labelled None is left out."""
        forms = {}
        for (url, html), page_labels in zip(pages, labels, strict=True):
            for boxes, label in zip(_boxes_by_form(html), page_labels, strict=False):
                # A label for a whole-page form doesn't say which of its boxes is meant.
                if label is not None and len(boxes) == 1:
                    shape = [(f.name, f.type, f.label) for f in boxes[0].form.asked]
                    forms[site_of(normalise_url(url)), label, tuple(shape)] = boxes[0]
        examples = []
        for ((site, label, _), form), caption in zip(forms.items(), cycle(_NEUTRAL_CAPTIONS)):
            examples.append(_Example(site, clues_of(form), label, 1))
            # With no label either, nothing would be left to tell it by.
            if any(field.label for field in form.form.asked):
                masked = clues_of(_masked(form, caption))
                examples.append(_Example(site, masked, label, _WEIGHT_OF_MASKED))
        sightings = {(example.site, clue) for example in examples for clue in example.clues}
        sites = Counter(clue for _, clue in sightings)
        vectoriser = DictVectorizer()
        matrix = vectoriser.fit_transform(
            {clue: value for clue, value in example.clues.items() if sites[clue] >= _FEWEST_SITES}
            for example in examples
        )
        model = LogisticRegression(C=20, max_iter=1000, tol=1e-6)
        model.fit(matrix, [e.is_search for e in examples], [e.weight for e in examples])
        learnt = zip(vectoriser.feature_names_, model.coef_[0].tolist(), strict=True)
        self.weights_ = {c: round(w, 3) for c, w in learnt if abs(w) >= _SMALLEST_WEIGHT}
        self.weights_["bias"] = round(float(model.intercept_[0]), 3)
        return self

    def predict(self, pages: Iterable[tuple[str, bytes]]) -> list[list[bool]]:
        """Say for each page which of its forms hold a search."""
        weights = Weights(self.weights_)
        return [
            [any(search_likeness(box, weights) >= 0.5 for box in boxes) for boxes in forms]
            for forms in (_boxes_by_form(html) for _, html in pages)
        ]


def _masked(candidate: Candidate, caption: str) -> Candidate:
    """Return a copy with only the labels and options, and a button that says `caption`, if any.

    Nearly every real search says "search" in its button, names or markup. A filter that never saw
    one without would learn nothing else.
    """
    form = candidate.form
    fields = [replace(f, name="", type=f.type.replace("search", "text")) for f in form.asked]
    controls = [Element("input", {}, 0, type="text")] * len(fields)
    fields += [Field("", "submit", caption)] * bool(caption)
    on_buttons = count_words(" ".join(f.label for f in form.fields if f.type in BUTTON_TYPES))
    words = {w: n for w, n in form.words.items() if w not in on_buttons} | count_words(caption)
    group = ControlGroup(None, controls, 0, 0, bounded=True)
    return Candidate(Form("", "GET", fields, words), group, controls, None)


def _boxes_by_form(html: bytes) -> list[list[Candidate]]:
    markup = read_markup(html)
    candidates = find_candidates(markup)
    return [[c for c in candidates if c.group.element is form] for form in markup.forms]
