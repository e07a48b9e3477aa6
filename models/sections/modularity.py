"""Modularity, and the Louvain method for raising it (Blondel et al., 2008)."""

import numpy as np

from formgrove.models.sections.arrays import NONE, Floats, Ints, Sparse
from formgrove.models.sections.similarity import membership

_MOST_SWEEPS = 10


def modularity(vectors: Sparse, parts: Ints) -> float:
    """Score a partition on the complete graph of similarities, in time linear in the vectors.

    It is the share of similarity that lies inside parts, less the share that chance puts there.
    """
    inside, by_chance, _ = _shares(vectors, parts)
    return inside - by_chance


def assortativity(vectors: Sparse, parts: Ints) -> float:
    """Return modularity over the most that parts of these sizes could have, so 1 at best."""
    inside, by_chance, covered = _shares(vectors, parts)
    return (inside - by_chance) / max(covered - by_chance, 1e-3)


def cohesion(vectors: Sparse, parts: Ints) -> tuple[Floats, Floats]:
    """Return the share of each part's similarity that stays in it, and the share by chance."""
    members = membership(parts)
    own = members @ vectors.multiply(vectors).sum(axis=1)
    degrees = vectors @ vectors.sum(axis=0)
    sums = members @ vectors
    volumes = np.maximum(members @ degrees - own, 1e-6)
    total = max(degrees.sum() - np.square(vectors.data).sum(), 1e-6)
    return (sums.multiply(sums).sum(axis=1) - own) / volumes, volumes / total


def louvain(weights: Floats, random: np.random.Generator) -> Ints:
    """Return each node's part, given a symmetric matrix of edge weights."""
    parts: Ints = np.arange(len(weights))
    if weights.sum() <= 0:
        return parts
    merged = weights
    while True:
        moved = _move_nodes(merged, np.arange(len(merged)), random)
        if moved.max() + 1 == len(merged):
            # Merging can carry a node into a part that no longer suits it.
            return _move_nodes(weights, parts, random)
        parts = moved[parts]
        members = membership(moved)
        merged = members @ (members @ merged).T


def _move_nodes(weights: Floats, parts: Ints, random: np.random.Generator) -> Ints:
    count = len(weights)
    degrees = weights.sum(axis=1, dtype=np.float64)
    shares = degrees / degrees.sum()
    part_degrees = np.bincount(parts, degrees, count)
    for _ in range(_MOST_SWEEPS):
        before = parts.copy()
        for node in random.permutation(count).tolist():
            current = parts[node]
            part_degrees[current] -= degrees[node]
            gains = np.bincount(parts, weights[node], count) - shares[node] * part_degrees
            gains[current] += 1e-6 * degrees[node] - weights[node, node]
            best = gains.argmax()
            if gains[best] > gains[current]:
                parts[node] = best
            part_degrees[parts[node]] += degrees[node]
        if np.array_equal(before, parts):
            break
    return np.unique(parts, return_inverse=True)[1]


def _shares(vectors: Sparse, parts: Ints) -> tuple[float, float, float]:
    """Return the shares of all similarity: inside parts, inside by chance, and touching parts."""
    own = vectors.multiply(vectors).sum(axis=1)
    degrees = vectors @ vectors.sum(axis=0) - own
    total = degrees.sum()
    if total <= 1e-6 or parts.max() == NONE:
        return 0.0, 0.0, 0.0
    members = membership(parts)
    inside = np.square((members @ vectors).data).sum() - own[parts != NONE].sum()
    shares = members @ degrees / total
    return float(inside / total), float(np.square(shares).sum()), float(shares.sum())
