"""The form-page model: a source as weighted stems, in a page space and a form space."""

import math
from typing import Literal, TypeAlias

import msgspec
import numpy as np

from formgrove.models.arrays import TINY, Floats, Integers
from formgrove.models.domains import tuning
from formgrove.models.html.words import Location
from formgrove.models.source import Source, Words

Text: TypeAlias = Literal["both", "form", "page"]
Passage: TypeAlias = tuple[Words, float]
"""Words, and the weight of where they stand."""


class Weighting(msgspec.Struct, frozen=True):
    """How words become vectors. Fitting and live assignment share it, and so agree."""

    text: Text = "both"
    uniform: bool = False
    paper: bool = False

    def passages(self, source: Source) -> tuple[list[Passage], list[Passage]]:
        """Return the passages of the page space and of the form space, less any of weight 0."""
        # The form's options count in the form space. Others are mostly languages or months.
        has_options = self.paper or self.text == "page"
        kept = [(at, words) for at, words in source.page.items() if at != "option" or has_options]
        page = [(words, self._location_weight(at, words)) for at, words in kept]
        options = [(words, self._location_weight("option", words)) for words in source.option_lists]
        return (
            [passage for passage in page if all(passage)] if self.text != "form" else [],
            [(source.form, 1), *options] if self.text != "page" else [],
        )

    def inverse_document_frequencies(self, frequencies: Integers, n_sources: int) -> Floats:
        if self.paper:
            return np.log(n_sources / frequencies).astype(np.float32)
        # The extra source keeps a word that all of a tiny crawl shares from weighing nothing.
        rarity = np.log((n_sources + 1) / frequencies)
        # A word that hardly any sources share says little about which belong together.
        return np.asarray(rarity * np.sqrt(np.log1p(frequencies)), np.float32)

    def weigh(self, frequencies: Floats, idf: Floats, n_page_terms: int, rarest: float) -> Floats:
        """Apply the paper's Equation 1, and scale so that a dot product is its Equation 3.

        The page's terms come first, and the form's after them. `rarest` is the IDF of a word that
        only one source has.
        """
        weights = (frequencies if self.paper else np.log1p(frequencies)) * idf
        page, form = weights[:n_page_terms], weights[n_page_terms:]
        squares = np.array([page @ page, form @ form], float)
        if self.paper:
            shares = np.full(2, 0.5 if self.text == "both" else 1.0)
        else:
            half = tuning.WORDS_FOR_HALF_WEIGHT * (math.log(2) * rarest) ** 2
            say = squares / (squares + half + TINY)
            shares = say / (say.sum() + TINY)
        scales = np.sqrt(shares / (squares + TINY))
        page *= scales[0]
        form *= scales[1]
        return weights

    def _location_weight(self, location: Location, words: Words) -> float:
        if self.uniform:
            return 1
        if self.paper:
            return tuning.PAPER_LOCATION_WEIGHTS.get(location, 1)
        if location == "option":
            # However long, a list then has the length of a single word.
            return 1 / math.sqrt(len(words) or 1)
        return tuning.LOCATION_WEIGHTS.get(location, 1)
