"""The form-page model: a source as weighted stems, in a page space and a form space."""

import math
from collections.abc import Callable, Iterable, Iterator
from typing import Literal, TypeAlias

import msgspec
import numpy as np

from formgrove.models.arrays import TINY, Floats, Integers
from formgrove.models.domains import tuning
from formgrove.models.pages.features import Location
from formgrove.models.pages.languages import stemmer_of
from formgrove.models.source import Source, Words

Text: TypeAlias = Literal["both", "form", "page"]
Passage: TypeAlias = tuple[Words, float]
"""Words, and the weight of where they stand."""
PAGE, FORM = 0, 1


class Weighting(msgspec.Struct, frozen=True):
    """How words become vectors. Fitting and live assignment share it, and so agree."""

    text: Text = "both"
    uniform: bool = False
    paper: bool = False

    def term_frequencies(self, source: Source) -> tuple[Words, Words]:
        """Return location × term frequency by stem, for the page and for the form."""
        stem_of = stemmer_of(source.language, cached=False)
        page, fragments, form = self.passages(source)
        return _by_stem(page, stem_of) | fragments, _by_stem(form, stem_of)

    def passages(self, source: Source) -> tuple[list[Passage], Words, list[Passage]]:
        """Return the page's passages, pieces of its site's name, and the form's passages."""
        page = [p for p in self._page_passages(source) if all(p)] if self.text != "form" else []
        form = [*self._form_passages(source)] if self.text != "page" else []
        return page, {} if self.paper or not page else _name_fragments(source), form

    def inverse_document_frequencies(self, frequencies: Integers, n_sources: int) -> Floats:
        if self.paper:
            return np.log(n_sources / frequencies).astype(np.float32)
        # The extra source keeps a word that all of a tiny crawl shares from weighing nothing.
        rarity = np.log((n_sources + 1) / frequencies)
        # A word that hardly any sources share says little about which belong together.
        return np.asarray(rarity * np.sqrt(np.log1p(frequencies)), np.float32)

    def weigh(self, frequencies: Floats, idf: Floats, slots: Integers, rarest: float) -> Floats:
        """Apply the paper's Equation 1, and scale so that a dot product is its Equation 3.

        Each term has a slot: twice its source's row, plus its space. `rarest` is the IDF of a
        word that only one source has.
        """
        weights = (frequencies if self.paper else np.log1p(frequencies)) * idf
        n_slots = (int(slots.max(initial=0)) | 1) + 1
        squares = np.bincount(slots, weights * weights, n_slots).reshape(-1, 2)
        if self.paper:
            shares = np.full(squares.shape, 0.5 if self.text == "both" else 1.0)
        else:
            say = squares / (
                squares + tuning.WORDS_FOR_HALF_WEIGHT * (math.log(2) * rarest) ** 2 + TINY
            )
            shares = say / (say.sum(axis=1, keepdims=True) + TINY)
        scales = np.sqrt(shares / (squares + TINY)).ravel()
        return np.asarray(weights * scales[slots], np.float32)

    def _page_passages(self, source: Source) -> Iterator[tuple[Words, float]]:
        for location, words in source.page.items():
            # The form's own options count in its space. Others choose a language or a month.
            if location != "option" or self.paper or self.text == "page":
                yield words, self._location_weight(location, words)

    def _form_passages(self, source: Source) -> Iterator[tuple[Words, float]]:
        yield source.form, 1
        for words in source.option_lists:
            yield words, self._location_weight("option", words)

    def _location_weight(self, location: Location, words: Words) -> float:
        if self.uniform:
            return 1
        if self.paper:
            return tuning.PAPER_LOCATION_WEIGHTS.get(location, 1)
        if location == "option":
            # However long, a list then has the length of a single word.
            return 1 / math.sqrt(len(words) or 1)
        return tuning.LOCATION_WEIGHTS.get(location, 1)


def _name_fragments(source: Source) -> Words:
    """Return overlapping pieces of the title's words that occur in the host's name.

    A site's name runs words together, so "moviegallery" and "moviemars" share only pieces.
    """
    host = source.host
    return {
        f"#{word[at : at + tuning.SITE_NAME_FRAGMENT_LETTERS]}": 1
        for word in source.page.get("title", ())
        if word in host
        for at in range(len(word) - tuning.SITE_NAME_FRAGMENT_LETTERS + 1)
    }


def _by_stem(passages: Iterable[tuple[Words, float]], stem_of: Callable[[str], str]) -> Words:
    stems: Words = {}
    for words, weight in passages:
        if weight:
            for stem, count in zip(map(stem_of, words), words.values(), strict=True):
                stems[stem] = stems.get(stem, 0) + weight * count
    return stems
