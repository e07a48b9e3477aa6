"""What a crawl looks for, and how near a page or a link is to it."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from formgrove.models.arrays import Floats
from formgrove.models.html.words import folded, one_line, split_identifier, split_words
from formgrove.models.meaning.vectors import unit, unpack
from formgrove.models.pages.languages import stemmer_of, stop_words_of
from formgrove.models.urls import path_of, site_of

SOURCES_ADDED = 30
_SUBJECTS_ADDED = 8
# The cosines at which a page, and a link's few words, are as likely on target as not.
_PAGE_COSINE, _LINK_COSINE = 0.3, 0.2
_DOUBT = 0.07
_ORIGIN_WEIGHT = 0.2


class Evidence(NamedTuple):
    """What is known of a page or link. `meaning` is empty if there is no encoder."""

    text: str
    meaning: bytes = b""


class Target:
    """A direction among meanings, and some word stems for when there are none.

    What all of the general `subjects` share is taken out of every meaning, so that a cosine says
    the same in an empty store as in a full one.
    """

    def __init__(self, words: str, meanings: Sequence[bytes] = (), subjects: Sequence[bytes] = ()):
        self._stems = _stems_of(words)
        self._direction: Floats | None = None
        if meanings:
            self._shared = unit(unpack(subjects).mean(axis=0))
            self._direction = unit(self._centred(meanings).sum(axis=0))
            self._lean_to(subjects, _SUBJECTS_ADDED, least_cosine=0)

    @property
    def has_meaning(self) -> bool:
        return self._direction is not None

    def sharpen(self, sources: Sequence[bytes]) -> None:
        """Move towards those of these sources that are on target."""
        if sources:
            self._lean_to(sources, SOURCES_ADDED, _PAGE_COSINE)

    def relevance(self, page: Evidence) -> float:
        """Return a figure from 0 to 1. From a half on, the page is on target."""
        if self._direction is None or not page.meaning:
            return self.share_of_words(page.text)
        return _chance(self._centred([page.meaning])[0] @ self._direction - _PAGE_COSINE)

    def promise(self, link: Evidence, origin: Evidence | None) -> float:
        """As `relevance`, for a link to an unknown site. `origin` is the site that it stands on."""
        if self._direction is None or not link.meaning:
            of_origin = self.relevance(origin) if origin else 0
            return 0.8 * self.share_of_words(link.text) + 0.2 * of_origin
        vector = self._centred([link.meaning])[0]
        if origin and origin.meaning:
            vector += _ORIGIN_WEIGHT * self._centred([origin.meaning])[0]
        return _chance(vector @ self._direction - _LINK_COSINE)

    def share_of_words(self, text: str) -> float:
        """Return the share of the target's words that a text has. Three are as good as all."""
        return min(len(self._stems & _stems_of(text)) / min(len(self._stems) or 1, 3), 1)

    def _lean_to(self, meanings: Sequence[bytes], most: int, least_cosine: float) -> None:
        assert self._direction is not None
        vectors = self._centred(meanings)
        cosines = vectors @ self._direction
        nearest = np.argsort(-cosines)[: min(most, int((cosines > least_cosine).sum()))]
        trust = len(nearest) / (len(nearest) + 2)
        mean = unit(cosines[nearest] ** 2 @ vectors[nearest])
        self._direction = unit(self._direction + trust * mean)

    def _centred(self, meanings: Sequence[bytes]) -> Floats:
        vectors = unpack(meanings)
        return unit(vectors - np.outer(vectors @ self._shared, self._shared))


def link_passages(url: str, text: str, context: str) -> list[str]:
    """Return what an encoder reads of a link. A passage is given its weight by being repeated."""
    site = site_of(url)
    own = " ".join([one_line(text, 80), *split_identifier(path_of(url)[:100])[:8]]).strip()
    name = " ".join(re.split("[.-]", site)[:-1])
    return [*filter(None, [own, site, name] * 3 + [one_line(context, 160)])]


def _stems_of(text: str) -> set[str]:
    stem, skipped = stemmer_of("en"), stop_words_of("en")
    return {stem(word) for word in split_words(folded(text)) if word not in skipped}


def _chance(margin: float) -> float:
    return float(1 / (1 + np.exp(-margin / _DOUBT)))
