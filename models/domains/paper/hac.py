"""Hierarchical agglomerative clustering, the paper's alternative to k-means."""

import numpy as np
from scipy.cluster.hierarchy import cut_tree, linkage
from scipy.spatial.distance import squareform

from formgrove.models.arrays import Integers
from formgrove.models.domains import tuning
from formgrove.models.domains.paper.steps import assign_points
from formgrove.models.domains.vectors.centroids import compute_centroids, dot_products, members_of
from formgrove.models.domains.vectors.corpus import Corpus


def hac(corpus: Corpus, n_domains: int, random: np.random.Generator) -> Integers:
    """Join the closest pair of clusters, by average linkage, until `n_domains` remain.

    This compares all pairs. A large crawl is sampled, and each source joins the nearest cluster.
    """
    n_sources = corpus.vectors.shape[0]
    if n_domains == 1:
        return np.zeros(n_sources, int)
    sample = corpus.vectors[
        np.sort(random.permutation(n_sources)[: max(tuning.HAC_SAMPLE_SIZE, n_domains)])
    ]
    distances = squareform((1 - dot_products(sample, sample)).clip(0), checks=False)
    labels: Integers = cut_tree(linkage(distances, "average"), n_domains).ravel()
    if len(labels) == n_sources:
        return labels
    centroids = compute_centroids(sample, members_of(labels), corpus.vocabulary)
    return assign_points(corpus.vectors, centroids)
