"""The terms that a model knows, and one source's vector over them."""

import math
from itertools import chain, repeat

import numpy as np

from formgrove.models.arrays import TINY, Floats, Integers
from formgrove.models.domains import tuning
from formgrove.models.domains.vectors.weighting import FORM, PAGE, Weighting
from formgrove.models.meaning.vectors import Centre, unpack
from formgrove.models.source import Source


class Vocabulary:
    """A column for each stem in each space. The page space's columns come first.

    With a `centre`, a column for each dimension of meaning comes last.
    """

    def __init__(
        self,
        weighting: Weighting,
        stems: list[str],
        words: list[str],
        n_page_terms: int,
        idf: Floats,
        rarest: float,
        focus: Floats | None = None,
        unknown_focus: float = 1,
        centre: Centre | None = None,
    ) -> None:
        self.weighting = weighting
        self.stems = stems
        self.words = words
        """The commonest spelling of each stem. Empty for a fragment of a site's name."""
        self.n_page_terms = n_page_terms
        self.idf = idf
        self.rarest = rarest
        """The IDF of a word that only one source has, and of any word outside the vocabulary."""
        self.focus = np.ones_like(idf) if focus is None else focus
        """From 0 to 1: how well each term tells the domains apart."""
        self.unknown_focus = unknown_focus
        """The focus of a word outside the vocabulary."""
        self.centre = centre
        self._page_columns = {stem: at for at, stem in enumerate(stems[:n_page_terms])}
        self._form_columns = {s: at for at, s in enumerate(stems[n_page_terms:], n_page_terms)}
        self._idf_or_rarest = np.append(idf, np.float32(rarest))

    def vector(self, source: Source) -> tuple[Integers, Floats]:
        """Return columns and weights, with the source's meaning if both sides have one."""
        columns, weights = self._word_vector(source)
        if not (self.centre and source.meaning):
            return columns, weights
        if len(source.meaning) != len(self.centre.direction):
            raise ValueError("the source's meaning is from another encoder than the model's")
        [meaning] = self.centre.remove_from(unpack([source.meaning]))
        return (
            np.append(columns, len(self.stems) + np.arange(len(meaning))),
            np.append(
                weights * math.sqrt(1 - tuning.MEANING_SHARE),
                meaning * math.sqrt(tuning.MEANING_SHARE),
            ),
        )

    def _word_vector(self, source: Source) -> tuple[Integers, Floats]:
        """Return the columns and weights of a source's known words. Unknown ones lower them."""
        page, form = self.weighting.term_frequencies(source)
        found = chain(
            map(self._page_columns.get, page, repeat(-1)),
            map(self._form_columns.get, form, repeat(-1)),
        )
        columns = np.fromiter(found, np.intp)
        weights = self.weighting.weigh(
            np.fromiter(chain(page.values(), form.values()), np.float32),
            self._idf_or_rarest[columns],
            np.repeat([PAGE, FORM], [len(page), len(form)]),
            self.rarest,
        )
        columns, weights = columns[columns >= 0], weights[columns >= 0]
        focused = weights * self.focus[columns]
        scale = restoring_scale(weights @ weights, focused @ focused, self.unknown_focus)
        return columns, focused * scale


def restoring_scale(before: Floats, after: Floats, unknown_focus: float = 1) -> Floats:
    """Return what restores a unit vector's length, given its known terms' squared length."""
    return np.asarray(1 / np.sqrt(unknown_focus**2 * np.maximum(1 - before, 0) + after + TINY))
