"""A domain grown from a few of its sources."""

import math

import numpy as np

from formgrove.models.arrays import TINY, UNASSIGNED, Floats, Integers, Mask, Sparse
from formgrove.models.domains import tuning
from formgrove.models.domains.vectors.centroids import renumber, squared_lengths
from formgrove.models.domains.vectors.leave_one_out import leave_one_out_similarities

_MOST_ROUNDS = 12


def grow(
    vectors: Sparse, labels: Integers, seeds: Mask, pins: Mask, barred: Mask, fixed: bool
) -> Mask:
    """Return the sources that belong with `seeds`.

    A growing group can drift over a neighbouring topic. So the seeds grow again, with that group
    as their rival, and if they stop at a topic of their own, that is the answer.
    """
    members = _draw(vectors, labels, seeds, pins, barred)
    for _ in range(tuning.GROWTH_NARROWINGS):
        rivals = np.where(members, labels.max() + 1, labels)
        narrower = _draw(vectors, rivals, seeds, pins, ~members)
        if one_topic(vectors, narrower, members & ~narrower, fixed):
            break
        members = narrower
    return members


def one_topic(vectors: Sparse, group: Mask, rest: Mask, fixed: bool = False) -> bool:
    """Say whether `rest` is more of the same as `group`, or too little to stand alone."""
    if rest.sum() <= tuning.GROWTH_LEFTOVER_SHARE * group.sum():
        return True
    return _likeness(vectors, group, rest) >= (
        tuning.GROWTH_LIKENESS_IF_FIXED if fixed else tuning.GROWTH_LIKENESS
    )


def typify(vectors: Sparse, examples: Mask, group: Mask) -> bool:
    """Whether `examples` could be a random sample of `group`. True with nothing to compare."""
    rest = group & ~examples
    return (
        not (examples.any() and rest.any())
        or _likeness(vectors, examples, rest) >= tuning.TYPICAL_PINS_LIKENESS
    )


def _likeness(vectors: Sparse, first: Mask, second: Mask) -> float:
    """Mean similarity between two groups, over that within them. One topic scores about 1."""
    return float(_centre(vectors, first) @ _centre(vectors, second))


def _draw(vectors: Sparse, labels: Integers, seeds: Mask, pins: Mask, barred: Mask) -> Mask:
    """Draw the sources that are nearer to the growing group than to any other."""
    members, selves = seeds, squared_lengths(vectors)
    for _ in range(_MOST_ROUNDS):
        size = members.sum()
        own = members * selves / (size * _shared_length(vectors[members]))
        scores = (vectors @ _centre(vectors, members) - own) * size / (size - members).clip(1)
        least = tuning.GROWTH_SCORE_SHARE * np.median(scores[members])
        elsewhere = _scores_elsewhere(vectors, labels, members)
        drawn = (scores > np.maximum(elsewhere, least)) & ~barred | pins
        if not drawn.any() or np.array_equal(drawn, members) or not typify(vectors, pins, drawn):
            break
        members = drawn
    return members


def _centre(vectors: Sparse, members: Mask) -> Floats:
    """Estimate the unit centroid of the topic that `members` are a sample of.

    The mean of three sources is mostly their own rare words. Scaled by its whole length, it
    would lose to any large cluster.
    """
    rows = vectors[members]
    return np.asarray(rows.sum(axis=0) / (rows.shape[0] * _shared_length(rows)), np.float32)


def _shared_length(rows: Sparse) -> float:
    """Return the root of the mean similarity between different rows."""
    size, total = rows.shape[0], rows.sum(axis=0)
    square = float(total @ total)
    within = (square - squared_lengths(rows).sum()) / max(1, size * (size - 1))
    return math.sqrt(max(within, (1 - tuning.MOST_CENTROID_NOISE) * square / size**2, TINY))


def _scores_elsewhere(vectors: Sparse, labels: Integers, members: Mask) -> Floats:
    """Return each source's similarity to the nearest cluster, once `members` have left."""
    left = renumber(np.where(members, UNASSIGNED, labels))
    if left.max() == UNASSIGNED:
        return np.zeros(len(labels))
    return np.asarray(leave_one_out_similarities(vectors, left).max(axis=1))
