"""Modularity: how much more alike the pages within parts are than chance would make them."""

import numpy as np

from formgrove.models.arrays import UNASSIGNED, Floats, Integers, Sparse
from formgrove.models.sections.matrices import membership


def modularity(vectors: Sparse, parts: Integers) -> float:
    """Score a partition on the complete graph of similarities, in time linear in the vectors.

    It is the share of similarity that lies inside parts, less the share that chance puts there.
    """
    inside, by_chance, _ = _shares(vectors, parts)
    return inside - by_chance


def assortativity(vectors: Sparse, parts: Integers) -> float:
    """Return modularity over the most that parts of these sizes could have, so 1 at best."""
    inside, by_chance, covered = _shares(vectors, parts)
    return (inside - by_chance) / max(covered - by_chance, 1e-3)


def cohesion(vectors: Sparse, parts: Integers) -> tuple[Floats, Floats]:
    """Return the share of each part's similarity that stays in it, and the share by chance."""
    members = membership(parts)
    own = members @ vectors.multiply(vectors).sum(axis=1)
    degrees = vectors @ vectors.sum(axis=0)
    sums = members @ vectors
    volumes = np.maximum(members @ degrees - own, 1e-6)
    total = max(degrees.sum() - np.square(vectors.data).sum(), 1e-6)
    return (sums.multiply(sums).sum(axis=1) - own) / volumes, volumes / total


def _shares(vectors: Sparse, parts: Integers) -> tuple[float, float, float]:
    """Return the shares of all similarity: inside parts, inside by chance, and touching parts."""
    own = vectors.multiply(vectors).sum(axis=1)
    degrees = vectors @ vectors.sum(axis=0) - own
    total = degrees.sum()
    if total <= 1e-6 or parts.max() == UNASSIGNED:
        return 0.0, 0.0, 0.0
    members = membership(parts)
    inside = np.square((members @ vectors).data).sum() - own[parts != UNASSIGNED].sum()
    shares = members @ degrees / total
    return float(inside / total), float(np.square(shares).sum()), float(shares.sum())
