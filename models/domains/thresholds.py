"""How near a source must be to fit a domain."""

import numpy as np

from formgrove.models.domains.arrays import Floats, Integers, Sparse
from formgrove.models.domains.centroids import members_of
from formgrove.models.domains.refinement import leave_one_out_similarities

_SHARE_OF_TYPICAL = 0.35
_LEAST_THRESHOLD = 0.02


def fit_thresholds(vectors: Sparse, labels: Integers) -> Floats:
    """Domains differ in how alike their members are, so each has its own threshold."""
    similarities = leave_one_out_similarities(vectors, labels)
    typical = [np.median(similarities[group, at]) for at, group in enumerate(members_of(labels))]
    return np.asarray(np.maximum(_SHARE_OF_TYPICAL * np.array(typical), _LEAST_THRESHOLD))
