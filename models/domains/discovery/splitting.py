"""Making more groups, when more are asked for than the content shows."""

import numpy as np

from formgrove.models.arrays import Floats, Integers
from formgrove.models.domains import tuning
from formgrove.models.domains.paper.steps import cafc_c, select_seeds
from formgrove.models.domains.vectors.centroids import group_sums, members_of, squared_lengths
from formgrove.models.domains.vectors.corpus import Corpus


def split_up_to(
    corpus: Corpus, labels: Integers, n_groups: int, random: np.random.Generator
) -> Integers:
    """Halve the group that its centroid describes worst, until there are `n_groups`.

    Every source must be in a group.
    """
    labels = labels.copy()
    for new_label in range(labels.max() + 1, n_groups):
        sizes = np.bincount(labels)
        spreads = np.where(sizes > 1, sizes - _total_similarities(corpus, labels), -np.inf)
        members = np.flatnonzero(labels == spreads.argmax())
        part = Corpus(corpus.vectors[members], corpus.vocabulary, [])
        tries = [
            cafc_c(part, select_seeds(len(members), 2, random)) for _ in range(tuning.SPLIT_TRIES)
        ]
        halves = tries[np.argmax([_total_similarities(part, each).sum() for each in tries])]
        labels[members[halves == 1]] = new_label
    return labels


def _total_similarities(corpus: Corpus, labels: Integers) -> Floats:
    return np.sqrt(squared_lengths(group_sums(corpus.vectors, members_of(labels))))
