"""CAFC step by step, as published (Barbosa, Freire and Silva, ICDE 2007).

The form-page model (section 2.1).

- Equation 1, a term's weight: `Weighting.weigh`, with `paper=True`.
- Equations 2 and 3, the similarity of two form pages: the dot product of their vectors.
- Equation 4, a cluster's centroid: `compute_centroids`.

Algorithm 1, `cafc_c`: `select_seeds`, then `assign_points` and `recompute_centroids` until few
sources move.

Algorithm 2, `cafc_ch`: `select_hub_clusters`, then `cafc_c` with those as its seeds.

Algorithm 3, `select_hub_clusters`: from the clusters of `generate_hubs`, `create_distance_matrix`,
take the `two_most_distant`, and `add_distant_point` until there are enough.

Section 4.3's alternative to k-means: `hac`.
"""

from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

import numpy as np
from scipy.cluster.hierarchy import cut_tree, linkage
from scipy.spatial.distance import squareform

from formgrove.models.arrays import TINY, UNASSIGNED, Floats, Integers, Sparse
from formgrove.models.domains import tuning
from formgrove.models.domains.grouping import members_of, membership

_MOST_ROUNDS = 50
# Bounds the distance matrix. The paper had 164 hub clusters.
_MOST_HUBS_COMPARED = 1000


class FormPages(NamedTuple):
    """A row for each source. If it spans two spaces, the page's has the first columns."""

    vectors: Sparse
    n_page_terms: int | None = None


def compute_centroids(pages: FormPages, groups: Sequence[Integers]) -> Sparse:
    """Return each group's centroid (Equation 4), scaled so that dot products are similarities."""
    sums = membership(groups, pages.vectors.shape[0]) @ pages.vectors
    slots, share = 2 * np.repeat(np.arange(len(groups)), np.diff(sums.indptr)), 1.0
    if pages.n_page_terms is not None:
        slots, share = slots + (sums.indices >= pages.n_page_terms), 0.5
    sums.data *= np.sqrt(share / (np.bincount(slots, sums.data**2) + TINY))[slots]
    return sums


def cafc_c(pages: FormPages, seeds: Sequence[Integers]) -> Integers:
    """Run k-means from groups of sources, until under a tenth of them move (Algorithm 1).

    scikit-learn's KMeans has neither this stopping rule nor a cosine in each of two spaces.
    """
    labels: Integers = np.full(pages.vectors.shape[0], UNASSIGNED)
    centroids = compute_centroids(pages, seeds)
    for _ in range(_MOST_ROUNDS):
        previous, labels = labels, assign_points(pages.vectors, centroids)
        if np.mean(labels != previous) < tuning.KMEANS_STABLE_SHARE:
            break
        centroids = recompute_centroids(pages, labels)
    return labels


def select_seeds(n_sources: int, n_seeds: int, random: np.random.Generator) -> list[Integers]:
    """Choose single sources at random."""
    return list(random.choice(n_sources, (n_seeds, 1), replace=False))


def assign_points(vectors: Sparse, centroids: Sparse) -> Integers:
    """Put each source with its nearest centroid, leaving no centroid without one."""
    similarities = (vectors @ centroids.T).toarray()
    labels: Integers = similarities.argmax(axis=1)
    scores, sizes = similarities.max(axis=1), np.bincount(labels, minlength=centroids.shape[0])
    # Each empty group takes the worst-placed source that another group can spare.
    for empty in np.flatnonzero(sizes == 0):
        # A source that matches nothing at all would make a centroid that attracts nothing.
        moved = np.where(sizes[labels] > 1, np.where(scores > 0, scores, 2), np.inf).argmin()
        sizes[labels[moved]] -= 1
        labels[moved], sizes[empty] = empty, 1
    return labels


def recompute_centroids(pages: FormPages, labels: Integers) -> Sparse:
    """Return each cluster's centroid (Equation 4)."""
    return compute_centroids(pages, members_of(labels))


def cafc_ch(
    pages: FormPages, hubs: Sequence[Integers], n_domains: int, random: np.random.Generator
) -> Integers:
    """Run k-means from hub clusters (Algorithm 2). Random seeds make up for too few hubs."""
    seeds = select_hub_clusters(pages, hubs, n_domains)
    seeds += select_seeds(pages.vectors.shape[0], n_domains - len(seeds), random)
    return cafc_c(pages, seeds)


def select_hub_clusters(pages: FormPages, hubs: Sequence[Integers], n_seeds: int) -> list[Integers]:
    """Choose `n_seeds` hub clusters that lie far apart, or all if there are few (Algorithm 3)."""
    if len(hubs) <= n_seeds:
        return list(hubs)
    hubs = hubs[:: max(1, len(hubs) // max(_MOST_HUBS_COMPARED, n_seeds))]
    distances = create_distance_matrix(pages, hubs)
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


def create_distance_matrix(pages: FormPages, hubs: Sequence[Integers]) -> Floats:
    """Return one less the similarity (Equation 3) of each two hub clusters' centroids."""
    centroids = compute_centroids(pages, hubs)
    return np.asarray(1 - (centroids @ centroids.T).toarray())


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


def hac(pages: FormPages, n_domains: int) -> Integers:
    """Join the closest pair of clusters, by average linkage, until `n_domains` remain."""
    if n_domains == 1:
        return np.zeros(pages.vectors.shape[0], int)
    similarities = (pages.vectors @ pages.vectors.T).toarray()
    distances = squareform((1 - similarities).clip(0), checks=False)
    return np.asarray(cut_tree(linkage(distances, "average"), n_domains).ravel())
