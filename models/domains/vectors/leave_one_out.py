"""Comparing each source with its own group as if it weren't a member.

Otherwise a source's rare words match its own centroid, and make any small group look tight.
"""

import numpy as np

from formgrove.models.arrays import Floats, Integers, Sparse
from formgrove.models.domains.vectors.centroids import (
    dot_products,
    group_sums,
    members_of,
    squared_lengths,
)

# Below this, what is left of a sum after taking a source out is rounding error.
_LEAST_SQUARED_LENGTH = 1e-4


def leave_one_out_similarities(vectors: Sparse, labels: Integers) -> Floats:
    """Return each source's cosine with each centroid, as if the source had just arrived."""
    sums = group_sums(vectors, members_of(labels))
    products, squares = dot_products(vectors, sums), squared_lengths(sums)
    members = np.flatnonzero(labels >= 0)
    own = members, labels[members]
    selves = squared_lengths(vectors)[members]
    rest = squares[labels[members]] - 2 * products[own] + selves
    left_out = (products[own] - selves) / np.sqrt(rest.clip(_LEAST_SQUARED_LENGTH))
    products /= np.sqrt(squares.clip(_LEAST_SQUARED_LENGTH))
    products[own] = np.where(rest > _LEAST_SQUARED_LENGTH, left_out, 0)
    return products
