"""A domain grown from a few of its sources."""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from formgrove.models.domains.arrays import TINY, UNASSIGNED, Floats, Integers, Sparse
from formgrove.models.domains.centroids import renumber, squared_lengths
from formgrove.models.domains.merging import merge_alike
from formgrove.models.domains.refinement import leave_one_out_similarities

Mask: TypeAlias = NDArray[np.bool_]

_MOST_ROUNDS = 12
# A member scores at least this share of the median member's score.
_DRAWING_SHARE = 0.4
# However little a few examples share, their centroid is taken to be at most this much noise.
_MOST_NOISE = 0.75


def grow(vectors: Sparse, labels: Integers, seeds: Mask, pins: Mask, barred: Mask) -> Mask:
    """Draw the sources that are nearer to the growing group than to any other."""
    members, selves = seeds, squared_lengths(vectors)
    for _ in range(_MOST_ROUNDS):
        scores = _likeness_to(vectors, selves, members)
        staying = _scores_elsewhere(vectors, labels, members)
        least = _DRAWING_SHARE * np.median(scores[members])
        drawn = (scores > np.maximum(staying, least)) & ~barred | pins
        if not drawn.any() or np.array_equal(drawn, members):
            break
        members = drawn
    return members


def one_topic(vectors: Sparse, first: Mask, second: Mask) -> bool:
    both = first | second
    return bool(merge_alike(vectors[both], second[both].astype(int)).max() == 0)


def _likeness_to(vectors: Sparse, selves: Floats, members: Mask) -> Floats:
    """Estimate each source's cosine with the centroid of the topic that `members` sample.

    The centroid of three sources is mostly their own rare words, and would lose to any large one.
    """
    size = int(members.sum())
    total = members.astype(np.float32) @ vectors
    means = (vectors @ total - selves * members) / (size - members).clip(1)
    square = float(total @ total)
    within = (square - selves[members].sum()) / max(1, size * (size - 1))
    return np.asarray(means / np.sqrt(max(within, (1 - _MOST_NOISE) * square / size**2, TINY)))


def _scores_elsewhere(vectors: Sparse, labels: Integers, members: Mask) -> Floats:
    """Return each source's similarity to the nearest cluster, once `members` have left."""
    left = renumber(np.where(members, UNASSIGNED, labels))
    if left.max() == UNASSIGNED:
        return np.zeros(len(labels))
    return np.asarray(leave_one_out_similarities(vectors, left).max(axis=1))
