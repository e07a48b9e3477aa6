"""CAFC-CH's seeds: hub clusters that lie far apart (the paper's Algorithm 3)."""

from collections.abc import Collection, Iterable, Sequence

import numpy as np

from formgrove.models.arrays import Floats, Integers
from formgrove.models.domains.vectors.centroids import compute_centroids, dot_products
from formgrove.models.domains.vectors.corpus import Corpus

# Bounds the distance matrix. The paper had 164.
_MOST_COMPARED = 1000


def generate_hubs(
    cited: Iterable[Collection[int]], n_sources: int, smallest: int
) -> list[Integers]:
    """Return the distinct sets of co-cited sources that are large enough, in a fixed order."""
    distinct = {tuple(sorted(set(hub))) for hub in cited}
    if any(hub and not 0 <= hub[0] <= hub[-1] < n_sources for hub in distinct):
        raise ValueError(f"a hub cites a position outside the {n_sources} sources")
    return [np.array(hub) for hub in sorted(distinct) if len(hub) >= smallest]


def select_hub_clusters(corpus: Corpus, hubs: Sequence[Integers], n_seeds: int) -> list[Integers]:
    """Choose `n_seeds` hub clusters greedily, or all of them when there are no more."""
    if len(hubs) <= n_seeds:
        return list(hubs)
    hubs = hubs[:: max(1, len(hubs) // max(_MOST_COMPARED, n_seeds))]
    distances = create_distance_matrix(corpus, hubs)
    chosen = two_most_distant(distances)
    while len(chosen) < n_seeds:
        chosen = add_distant_point(chosen, distances)
    return [hubs[at] for at in chosen[:n_seeds]]


def create_distance_matrix(corpus: Corpus, hubs: Sequence[Integers]) -> Floats:
    centroids = compute_centroids(corpus.vectors, hubs, corpus.vocabulary)
    return 1 - dot_products(centroids, centroids)


def two_most_distant(distances: Floats) -> list[int]:
    firsts, seconds = np.triu_indices(len(distances), 1)
    pair = distances[firsts, seconds].argmax()
    return [int(firsts[pair]), int(seconds[pair])]


def add_distant_point(chosen: list[int], distances: Floats) -> list[int]:
    """Add the cluster with the greatest total distance to those chosen."""
    totals = distances[chosen].sum(axis=0)
    totals[chosen] = -np.inf
    return [*chosen, int(totals.argmax())]
