"""Training the form filter on labelled pages."""

from collections import Counter
from collections.abc import Iterable, Sequence

from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression

from formgrove.models.forms.candidates import Candidate, find_candidates
from formgrove.models.forms.form_filter import by_family, clues_of, search_likeness
from formgrove.models.pages.parsing import read_markup
from formgrove.models.urls import normalise_url, site_of

# A clue seen on one site says nothing about the next, and would only swell the model.
_FEWEST_SITES = 2
_SMALLEST_WEIGHT = 0.01


class FormFilter:
    """Tells search forms from others. Forms are given per page, one per `<form>`, in order."""

    weights_: dict[str, float]

    def fit(
        self, pages: Iterable[tuple[str, bytes]], labels: Iterable[Sequence[bool | None]]
    ) -> "FormFilter":
        """Learn from pairs of URL and UTF-8 HTML. A form labelled None is left out."""
        examples = {}
        for (url, html), page_labels in zip(pages, labels, strict=True):
            for boxes, label in zip(_boxes_by_form(html), page_labels, strict=False):
                # A label for a whole-page form doesn't say which of its boxes is meant.
                if label is not None and len(boxes) == 1:
                    site = site_of(normalise_url(url))
                    form = boxes[0].form
                    shape = site, *((f.name, f.type, f.label) for f in form.fields if f.asks)
                    examples[shape, label] = (site, clues_of(boxes[0]))
        sightings = {(site, clue) for site, clues in examples.values() for clue in clues}
        sites = Counter(clue for _, clue in sightings)
        vectoriser = DictVectorizer()
        matrix = vectoriser.fit_transform(
            {clue: value for clue, value in clues.items() if sites[clue] >= _FEWEST_SITES}
            for _, clues in examples.values()
        )
        model = LogisticRegression(C=20, class_weight="balanced", max_iter=1000)
        model.fit(matrix, [label for _, label in examples])
        learnt = zip(vectoriser.feature_names_, model.coef_[0].tolist(), strict=True)
        self.weights_ = {c: round(w, 3) for c, w in learnt if abs(w) >= _SMALLEST_WEIGHT}
        self.weights_["bias"] = round(float(model.intercept_[0]), 3)
        return self

    def predict(self, pages: Iterable[tuple[str, bytes]]) -> list[list[bool]]:
        """Say for each page which of its forms hold a search."""
        weights = by_family(self.weights_)
        return [
            [
                any(search_likeness(box, weights) >= 0.5 for box in boxes)
                for boxes in _boxes_by_form(html)
            ]
            for _, html in pages
        ]


def _boxes_by_form(html: bytes) -> list[list[Candidate]]:
    markup = read_markup(html)
    candidates = find_candidates(markup)
    return [[c for c in candidates if c.group.element is form] for form in markup.forms]
