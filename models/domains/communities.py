"""Groups found in the content: communities in the graph of nearest neighbours."""

import numpy as np
from scipy import sparse

from formgrove.models.domains.arrays import Integers, Sparse

_ROWS_AT_ONCE = 512
_MOST_SWEEPS = 20


def neighbour_graph(vectors: Sparse, n_neighbours: int) -> Sparse:
    """Link each source to those most like it. Edges weigh their similarity."""
    n_sources = vectors.shape[0]
    n_neighbours = min(n_neighbours, n_sources)
    by_term = vectors.T.tocsr()
    columns, weights = [], []
    for start in range(0, n_sources, _ROWS_AT_ONCE):
        similarities = (vectors[start : start + _ROWS_AT_ONCE] @ by_term).toarray()
        np.fill_diagonal(similarities[:, start:], 0)
        nearest = np.argpartition(-similarities, n_neighbours - 1)[:, :n_neighbours]
        columns.append(nearest.flatten())
        weights.append(np.take_along_axis(similarities, nearest, axis=1).ravel())
    ends = np.arange(n_sources + 1) * n_neighbours
    graph = sparse.csr_array(
        (np.concatenate(weights), np.concatenate(columns), ends), shape=(n_sources, n_sources)
    )
    return graph + graph.T


def find_communities(graph: Sparse, random: np.random.Generator) -> Integers:
    """Move nodes between communities while modularity rises: the first phase of Louvain.

    Its later phases join communities more readily as a graph grows, so they are left out.
    """
    n_nodes = graph.shape[0]
    ends, targets, weights = graph.indptr.tolist(), graph.indices.tolist(), graph.data.tolist()
    degrees = graph.sum(axis=1).tolist()
    total = sum(degrees) or 1.0
    labels, volumes = list(range(n_nodes)), list(degrees)
    for _ in range(_MOST_SWEEPS):
        before = list(labels)
        for node in random.permutation(n_nodes).tolist():
            pulls = {labels[node]: 0.0}
            for edge in range(ends[node], ends[node + 1]):
                label = labels[targets[edge]]
                pulls[label] = pulls.get(label, 0.0) + weights[edge]
            volumes[labels[node]] -= degrees[node]
            share = degrees[node] / total
            gains = {label: pull - share * volumes[label] for label, pull in pulls.items()}
            labels[node] = max(gains, key=gains.__getitem__)
            volumes[labels[node]] += degrees[node]
        if labels == before:
            break
    return np.unique(labels, return_inverse=True)[1]
