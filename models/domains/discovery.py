"""The default CAFC-CH, which needs neither hubs nor the number of domains."""

from collections.abc import Sequence

import numpy as np

from formgrove.models.domains.arrays import UNASSIGNED, Integers, Sparse
from formgrove.models.domains.centroids import members_of
from formgrove.models.domains.communities import find_communities, neighbour_graph
from formgrove.models.domains.corpus import Corpus
from formgrove.models.domains.kmeans import cafc_c, select_seeds
from formgrove.models.domains.merging import merge_alike, merge_down_to
from formgrove.models.domains.refinement import refine

_MOST_COMPARED = 4000
_NEIGHBOURS = 15


def discover_domains(
    corpus: Corpus, hubs: Sequence[Integers], n_domains: int | None, random: np.random.Generator
) -> Integers:
    vectors = corpus.vectors
    groups = content_groups(vectors, random)
    if n_domains is None:
        return refine(vectors, merge_alike(vectors, groups))
    seeds = members_of(merge_down_to(vectors, groups, n_domains))
    seeds += select_seeds(vectors.shape[0], n_domains - len(seeds), random)
    return cafc_c(corpus, seeds)


def content_groups(vectors: Sparse, random: np.random.Generator) -> Integers:
    sample = np.sort(random.permutation(vectors.shape[0])[:_MOST_COMPARED])
    graph = neighbour_graph(vectors[sample], min(_NEIGHBOURS, max(1, len(sample) // 4)))
    labels = np.full(vectors.shape[0], UNASSIGNED)
    labels[sample] = refine(vectors[sample], find_communities(graph, random))
    return labels
