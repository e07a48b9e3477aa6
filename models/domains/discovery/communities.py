"""Groups found in the content: communities in the graph of nearest neighbours."""

from collections.abc import Iterator

import numpy as np
from scipy import sparse

from formgrove.models.arrays import Floats, Integers, Mask, Sparse
from formgrove.models.domains import tuning
from formgrove.models.graphs.louvain import move_nodes

_ROWS_AT_ONCE = 512


def neighbour_graph(vectors: Sparse, n_neighbours: int) -> Sparse:
    """Link each source to those most like it. Edges weigh their similarity."""
    n_sources = vectors.shape[0]
    n_neighbours = min(n_neighbours, n_sources)
    columns, weights = [], []
    for start, similarities in _similarity_blocks(vectors):
        np.fill_diagonal(similarities[:, start:], 0)
        nearest = np.argpartition(-similarities, n_neighbours - 1)[:, :n_neighbours]
        columns.append(nearest.flatten())
        weights.append(np.take_along_axis(similarities, nearest, axis=1).ravel())
    ends = np.arange(n_sources + 1) * n_neighbours
    graph = sparse.csr_array(
        (np.concatenate(weights).clip(0), np.concatenate(columns), ends),
        shape=(n_sources, n_sources),
    )
    return graph + graph.T


def find_copies(vectors: Sparse) -> tuple[Mask, Mask]:
    """Return which rows are near-copies of an earlier row, and which of a later one."""
    is_copy, is_copied = np.zeros((2, vectors.shape[0]), bool)
    for start, similarities in _similarity_blocks(vectors):
        earlier = np.tril(similarities > tuning.COPY_SIMILARITY, start - 1)
        is_copy[start : start + len(earlier)] = earlier.any(axis=1)
        is_copied |= earlier.any(axis=0)
    return is_copy, is_copied


def find_communities(graph: Sparse, random: np.random.Generator) -> Integers:
    """Return each node's community, by the first phase of the Louvain method.

    The later phases are left out, because they join more readily as a graph grows.
    """
    return move_nodes(graph.toarray(), np.arange(graph.shape[0]), random)


def _similarity_blocks(vectors: Sparse) -> Iterator[tuple[int, Floats]]:
    """Yield blocks of rows of the similarity matrix, each with the number of its first row.

    Columns that most rows have, as meaning's are, multiply far faster as a dense array. scikit-
    learn's `kneighbors_graph` takes one kind of matrix or the other.
    """
    is_dense = 2 * np.bincount(vectors.indices, minlength=vectors.shape[1]) > vectors.shape[0]
    dense, rest = vectors[:, is_dense].toarray(), vectors[:, ~is_dense]
    by_term = rest.T.tocsr()
    for start in range(0, vectors.shape[0], _ROWS_AT_ONCE):
        rows = slice(start, start + _ROWS_AT_ONCE)
        yield start, (rest[rows] @ by_term).toarray() + dense[rows] @ dense.T
