"""Modularity: how much more alike the pages within parts are than chance would make them."""

import numpy as np

from formgrove.models.arrays import Floats, Integers, Sparse
from formgrove.models.sections.matrices import membership, squared_lengths

_SETS_AT_ONCE = 500


def modularity(vectors: Sparse, parts: Integers) -> float:
    """Score a partition on the complete graph of similarities, in time linear in the vectors.

    It is the share of similarity that lies inside parts, less the share that chance puts there.
    """
    inside, by_chance = cohesion(vectors, membership(parts))
    return float((inside - by_chance) @ by_chance)


def cohesion(vectors: Sparse, members: Sparse) -> tuple[Floats, Floats]:
    """Return the share of each set's similarity that stays in it, and the share by chance.

    `members` is sets × pages.
    """
    own = squared_lengths(vectors)
    degrees = np.maximum(vectors @ vectors.sum(axis=0) - own, 0)
    volumes = members @ degrees
    blocks = (members[at : at + _SETS_AT_ONCE] for at in range(0, len(volumes), _SETS_AT_ONCE))
    inside = np.concatenate([[], *(squared_lengths(block @ vectors) for block in blocks)])
    return (inside - members @ own) / np.maximum(volumes, 1e-6), volumes / max(degrees.sum(), 1e-6)
