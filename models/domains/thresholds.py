"""How near a source must be to fit a domain."""

import numpy as np

from formgrove.models.domains.arrays import Floats, Integers, Sparse
from formgrove.models.domains.centroids import members_of
from formgrove.models.domains.refinement import leave_one_out_similarities

FITTING_SHARE = 0.3
"""A source fits when it scores this share of what the domain's median member does."""
_LEAST_THRESHOLD = 0.02


def fit_thresholds(vectors: Sparse, labels: Integers) -> Floats:
    """Domains differ in how alike their members are, so each has its own threshold."""
    typical = typical_scores(own_scores(vectors, labels), labels)
    return (FITTING_SHARE * typical).clip(_LEAST_THRESHOLD)


def own_scores(vectors: Sparse, labels: Integers) -> Floats:
    """Return each source's similarity to the rest of its group. The unassigned get 0."""
    scores = np.zeros(len(labels))
    members = np.flatnonzero(labels >= 0)
    scores[members] = leave_one_out_similarities(vectors, labels)[members, labels[members]]
    return scores


def typical_scores(scores: Floats, labels: Integers) -> Floats:
    return np.array([np.median(scores[group]) for group in members_of(labels)])
