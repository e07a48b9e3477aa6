"""Completing a fitted model with what only live assignment needs."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse

from formgrove.models.arrays import TINY, Integers, Sparse
from formgrove.models.domains.assignment import model_of
from formgrove.models.domains.examples import MOST_EXAMPLES, Examples
from formgrove.models.domains.guidance.taxonomy import NAMES_A_SOURCE
from formgrove.models.domains.model import DomainModel
from formgrove.models.domains.thresholds import fit_thresholds
from formgrove.models.domains.vectors.centroids import members_of, squared_lengths
from formgrove.models.domains.vectors.corpus import Corpus


def with_empty_topics(model: DomainModel, names: Sparse) -> DomainModel:
    """Add a domain for each name that has no members yet, so that its first one finds it."""
    if not names.shape[0]:
        return model
    thresholds = np.append(model.thresholds, [NAMES_A_SOURCE] * names.shape[0])
    return model_of(model.vocabulary, sparse.vstack([model.centroids, names]), thresholds)


def complete_for_meaning(
    model: DomainModel, corpus: Corpus, labels: Integers, positions: Sequence[int]
) -> None:
    """Add examples of each domain, and thresholds for a source whose meaning is still awaited.

    `positions` has the number by which each of the corpus's sources is known as an example.
    """
    groups = members_of(labels)
    spread = [group[:: 1 + (len(group) - 1) // MOST_EXAMPLES].tolist() for group in groups]
    model.examples = [
        Examples([positions[at] for at in group], [corpus.meanings[at] for at in group])
        for group in spread + [[]] * (model.n_domains - len(groups))
    ]
    words = corpus.words(np.arange(len(labels)))
    words.data /= np.repeat(np.sqrt(squared_lengths(words) + TINY), np.diff(words.indptr))
    model.word_thresholds = model.thresholds.copy()
    model.word_thresholds[: len(groups)] = fit_thresholds(words, labels)
