"""CAFC step by step, as published (Barbosa, Freire and Silva, ICDE 2007).

The form-page model (section 2.1). Live assignment needs it too, so it is in `..vectors`:

- Equation 1, a term's weight: `Weighting.weigh`, with `paper=True`.
- Equations 2 and 3, the similarity of two form pages: the dot product of their vectors.
- Equation 4, a cluster's centroid: `compute_centroids`.

Algorithm 1, `cafc_c`: `select_seeds`, then `assign_points` and `recompute_centroids` until few
sources move.

Algorithm 2, `cafc_ch`: `select_hub_clusters`, then `cafc_c` with those as its seeds.

Algorithm 3, `select_hub_clusters`: from the clusters of `generate_hubs`, `create_distance_matrix`,
take the `two_most_distant`, and `add_distant_point` until there are enough.

Section 4.3's alternative to k-means is in `hac.py`. The default method departs from all of these,
and starts in `..discovery.steps`.
"""

from collections.abc import Collection, Iterable, Sequence

import numpy as np

from formgrove.models.arrays import UNASSIGNED, Floats, Integers, Sparse
from formgrove.models.domains import tuning
from formgrove.models.domains.vectors.centroids import compute_centroids, dot_products, members_of
from formgrove.models.domains.vectors.corpus import Corpus

_MOST_ROUNDS = 50
# Bounds the distance matrix. The paper had 164 hub clusters.
_MOST_HUBS_COMPARED = 1000


def cafc_c(corpus: Corpus, seeds: Sequence[Integers]) -> Integers:
    """Run k-means from groups of sources, until under a tenth of them move (Algorithm 1).

    scikit-learn's KMeans has neither this stopping rule nor a cosine in each of two spaces.
    """
    labels: Integers = np.full(corpus.vectors.shape[0], UNASSIGNED)
    centroids = compute_centroids(corpus.vectors, seeds, corpus.vocabulary)
    for _ in range(_MOST_ROUNDS):
        previous, labels = labels, assign_points(corpus.vectors, centroids)
        if np.mean(labels != previous) < tuning.KMEANS_STABLE_SHARE:
            break
        centroids = recompute_centroids(corpus, labels)
    return labels


def select_seeds(n_sources: int, n_seeds: int, random: np.random.Generator) -> list[Integers]:
    """Choose single sources at random."""
    return list(random.choice(n_sources, (n_seeds, 1), replace=False))


def assign_points(vectors: Sparse, centroids: Sparse) -> Integers:
    """Put each source with its nearest centroid, leaving no centroid without one."""
    similarities = dot_products(vectors, centroids)
    return _fill_empty_groups(
        similarities.argmax(axis=1), similarities.max(axis=1), centroids.shape[0]
    )


def recompute_centroids(corpus: Corpus, labels: Integers) -> Sparse:
    """Return each cluster's centroid (Equation 4)."""
    return compute_centroids(corpus.vectors, members_of(labels), corpus.vocabulary)


def cafc_ch(
    corpus: Corpus, hubs: Sequence[Integers], n_domains: int, random: np.random.Generator
) -> Integers:
    """Run k-means from hub clusters (Algorithm 2). Random seeds make up for too few hubs."""
    seeds = select_hub_clusters(corpus, hubs, n_domains)
    seeds += select_seeds(corpus.vectors.shape[0], n_domains - len(seeds), random)
    return cafc_c(corpus, seeds)


def select_hub_clusters(corpus: Corpus, hubs: Sequence[Integers], n_seeds: int) -> list[Integers]:
    """Choose `n_seeds` hub clusters that lie far apart, or all if there are few (Algorithm 3)."""
    if len(hubs) <= n_seeds:
        return list(hubs)
    hubs = hubs[:: max(1, len(hubs) // max(_MOST_HUBS_COMPARED, n_seeds))]
    distances = create_distance_matrix(corpus, hubs)
    chosen = two_most_distant(distances)
    while len(chosen) < n_seeds:
        chosen = add_distant_point(chosen, distances)
    return [hubs[at] for at in chosen[:n_seeds]]


def generate_hubs(
    cited: Iterable[Collection[int]], n_sources: int, smallest: int
) -> list[Integers]:
    """Return the distinct sets of co-cited sources that are large enough, in a fixed order."""
    distinct = {tuple(sorted(set(hub))) for hub in cited}
    if any(hub and not 0 <= hub[0] <= hub[-1] < n_sources for hub in distinct):
        raise ValueError(f"a hub cites a position outside the {n_sources} sources")
    return [np.array(hub) for hub in sorted(distinct) if len(hub) >= smallest]


def create_distance_matrix(corpus: Corpus, hubs: Sequence[Integers]) -> Floats:
    """Return one less the similarity (Equation 3) of each two hub clusters' centroids."""
    centroids = compute_centroids(corpus.vectors, hubs, corpus.vocabulary)
    return 1 - dot_products(centroids, centroids)


def two_most_distant(distances: Floats) -> list[int]:
    """Return the positions of the two clusters that lie farthest apart."""
    firsts, seconds = np.triu_indices(len(distances), 1)
    pair = distances[firsts, seconds].argmax()
    return [int(firsts[pair]), int(seconds[pair])]


def add_distant_point(chosen: list[int], distances: Floats) -> list[int]:
    """Add the cluster with the greatest total distance to those chosen."""
    totals = distances[chosen].sum(axis=0)
    totals[chosen] = -np.inf
    return [*chosen, int(totals.argmax())]


def _fill_empty_groups(labels: Integers, scores: Floats, n_groups: int) -> Integers:
    """Give each empty group the worst-placed source that another group can spare."""
    labels = labels.copy()
    sizes = np.bincount(labels, minlength=n_groups)
    for empty in np.flatnonzero(sizes == 0):
        # A source that matches nothing at all would make a centroid that attracts nothing.
        costs = np.where(sizes[labels] > 1, np.where(scores > 0, scores, 2), np.inf)
        moved = costs.argmin()
        sizes[labels[moved]] -= 1
        labels[moved], sizes[empty] = empty, 1
    return labels
