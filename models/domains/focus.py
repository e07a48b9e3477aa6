"""Weighing terms again, once the domains show which of them tell domains apart."""

import numpy as np

from formgrove.models.domains.arrays import TINY, Floats, Integers, Sparse
from formgrove.models.domains.centroids import group_sums, members_of, squared_lengths
from formgrove.models.domains.corpus import Corpus
from formgrove.models.domains.vocabulary import restoring_scale


def focus_on_domains(corpus: Corpus, labels: Integers) -> None:
    """Scale each term, in place, by the share of its weight that its main domain holds.

    IDF can't tell "artist" from "state": as many sources have each, but only one names a topic.
    """
    corpus.vocabulary.focus = focus_rows(corpus.vectors, labels)


def focus_rows(vectors: Sparse, labels: Integers) -> Floats:
    """Return each term's scale, after applying it."""
    groups = members_of(labels)
    means = group_sums(vectors, groups)
    means.data /= np.repeat([len(group) for group in groups], np.diff(means.indptr))
    largest = np.zeros(vectors.shape[1], np.float32)
    np.maximum.at(largest, means.indices, means.data)
    focus = np.asarray((largest + TINY) / (means.sum(axis=0) + TINY), np.float32)

    before = squared_lengths(vectors)
    vectors.data *= focus[vectors.indices]
    scales = restoring_scale(before, squared_lengths(vectors))
    vectors.data *= np.repeat(scales.astype(np.float32), np.diff(vectors.indptr))
    return focus
