"""The Louvain method for finding communities in a graph (Blondel et al., 2008).

Neither scikit-learn nor scipy has it, and igraph's is under the GPL.
"""

import numpy as np
from scipy import sparse

from formgrove.models.arrays import Floats, Integers

_MOST_SWEEPS = 10


def louvain(weights: Floats, random: np.random.Generator) -> Integers:
    """Return each node's part, given a symmetric matrix of edge weights."""
    parts: Integers = np.arange(len(weights))
    if weights.sum() <= 0:
        return parts
    merged = weights
    while True:
        moved = move_nodes(merged, np.arange(len(merged)), random)
        if moved.max() + 1 == len(merged):
            # Merging can carry a node into a part that no longer suits it.
            return move_nodes(weights, parts, random)
        parts = moved[parts]
        members = sparse.csr_array(
            (np.ones(len(moved), np.float32), (moved, np.arange(len(moved))))
        )
        merged = members @ (members @ merged).T


def move_nodes(weights: Floats, parts: Integers, random: np.random.Generator) -> Integers:
    """Move nodes between `parts` while modularity rises: the method's first phase."""
    count = len(weights)
    degrees = weights.sum(axis=1, dtype=np.float64)
    shares = degrees / (degrees.sum() or 1)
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
