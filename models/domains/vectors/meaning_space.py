"""Meaning as a third space, beside the words of a source's page and of its form."""

import math

import numpy as np
from scipy import sparse

from formgrove.models.arrays import TINY, Floats, Integers, Sparse
from formgrove.models.domains import tuning
from formgrove.models.domains.vectors.centroids import rescale_terms, squared_lengths
from formgrove.models.domains.vectors.vocabulary import Vocabulary
from formgrove.models.meaning.vectors import Centre

_TERMS_AT_ONCE = 8192


def add_meaning(words: Sparse, meanings: Floats, voters: Integers, terms: Vocabulary) -> Sparse:
    """Return `words`, focused on topics, with a further column for each dimension of meaning.

    `terms` is changed to match, so that it gives a new source the same kind of vector.
    """
    terms.centre = Centre.of(meanings[voters])
    meanings = terms.centre.remove_from(meanings)
    terms.focus = tuning.LEAST_TERM_FOCUS + _agreement(words[voters], meanings[voters])
    terms.unknown_focus = tuning.LEAST_TERM_FOCUS

    rescale_terms(words, terms.focus, terms.unknown_focus)
    words.data *= math.sqrt(1 - tuning.MEANING_SHARE)
    meanings *= math.sqrt(tuning.MEANING_SHARE)
    return sparse.hstack([words, _as_sparse(meanings)], format="csr")


def _agreement(words: Sparse, meanings: Floats) -> Floats:
    """Return, for each term, how alike in meaning the sources that use it are.

    "Impressum" is shared by German sites of every topic and scores nothing, where "Rezept" scores
    high. Weighted so, words stop grouping sources by language.
    """
    by_term = words.T.tocsr()
    lengths = [
        np.square(by_term[start : start + _TERMS_AT_ONCE] @ meanings).sum(axis=1)
        for start in range(0, by_term.shape[0], _TERMS_AT_ONCE)
    ]
    selves, totals = squared_lengths(by_term), by_term.sum(axis=1).astype(float)
    mean_cosines = (np.concatenate([*lengths, []]) - selves) / (totals**2 - selves + TINY)
    n_users = np.diff(by_term.indptr).clip(1)
    # Two sources can agree by chance, and one has nobody to agree with.
    return np.asarray(mean_cosines.clip(0, 1) * (n_users - 1) / n_users, np.float32)


def _as_sparse(rows: Floats) -> Sparse:
    n_rows, width = rows.shape
    columns = np.tile(np.arange(width, dtype=np.int32), n_rows)
    ends = np.arange(n_rows + 1, dtype=np.int32) * width
    return sparse.csr_array((rows.ravel(), columns, ends), shape=rows.shape)
