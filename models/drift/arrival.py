"""What the detector remembers of a source."""

import heapq
from typing import Self

from msgspec import Struct

from formgrove.models.html.words import Location
from formgrove.models.pages.languages import stemmer_of
from formgrove.models.source import Source

_TERMS_PER_SOURCE = 20
_LOCATIONS: dict[Location, float] = {"title": 10, "summary": 2, "heading": 2, "margin": 0.5}
_FORM_WEIGHT = 10


class Arrival(Struct, array_like=True):
    """One new source. `score` and `fitted` are from its live assignment, if there was a model.

    A score from a rebuild would be too high, since the source then helped to make its own centroid.
    """

    id: int
    url: str
    site: str
    terms: dict[str, str]
    """Its main stems, each with a spelling."""
    domain: int | None = None
    score: float | None = None
    fitted: bool = False
    scale: str = ""
    """Names how `score` was computed, such as by which encoder. Only like scores are compared."""
    meaning: bytes = b""
    """The source's embedding. All those in one detector must come from the same encoder."""
    language: str = ""
    is_sought: bool = False
    """Whether it is on its crawl's target. More of those are no drift."""

    @classmethod
    def of(
        cls, id: int, source: Source, domain: int | None = None, score: float | None = None
    ) -> Self:
        site = source.host.removeprefix("www.")
        terms, fitted = _main_terms(source), domain is not None
        return cls(
            id, source.url, site, terms, domain, score, fitted, "", source.meaning, source.language
        )


def _main_terms(source: Source) -> dict[str, str]:
    """Return the source's heaviest stems, each with a spelling.

    The weights don't depend on the domain model, so a rebuild can't mask a new topic's words.
    """
    stem_of = stemmer_of(source.language)
    weights: dict[str, float] = {}
    spellings: dict[str, str] = {}
    passages = [(w, _LOCATIONS.get(at, 1)) for at, w in source.page.items() if at != "option"]
    for words, weight in (source.form, _FORM_WEIGHT), *passages:
        for word, count in words.items():
            stem = stem_of(word)
            weights[stem] = weights.get(stem, 0) + weight * count
            spellings.setdefault(stem, word)
    main = heapq.nlargest(_TERMS_PER_SOURCE, weights, key=weights.__getitem__)
    return {stem: spellings[stem] for stem in main}
