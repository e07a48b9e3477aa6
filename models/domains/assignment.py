"""Building a `DomainModel` from clusters, and matching every source against it."""

import numpy as np
from msgspec.structs import replace

from formgrove.models.arrays import UNASSIGNED, Floats, Integers, Sparse
from formgrove.models.domains import tuning
from formgrove.models.domains.model import DomainModel
from formgrove.models.domains.results import Match
from formgrove.models.domains.thresholds import fit_thresholds, without_loose_groups
from formgrove.models.domains.vectors.centroids import compute_centroids, members_of, renumber
from formgrove.models.domains.vectors.corpus import Corpus
from formgrove.models.domains.vectors.vocabulary import Vocabulary


def assign_all(corpus: Corpus, labels: Integers) -> tuple[DomainModel, list[Match]]:
    """Keep every cluster, and give every source a domain."""
    model = build_model(corpus, labels)
    matches = match_rows(model, corpus.vectors)
    domains = np.array([match.nearest for match in matches])
    # Identical sources all prefer one centroid, so a deserted cluster keeps its old members.
    while (deserted := ~np.isin(labels, domains)).any():
        domains[deserted] = labels[deserted]
    return model, _with_domains(matches, domains)


def assign_as_clustered(corpus: Corpus, labels: Integers) -> tuple[DomainModel, list[Match]]:
    """Keep the clusters as they are, although a few sources may be nearer to another centroid."""
    model = build_model(corpus, labels)
    return model, _with_domains(match_rows(model, corpus.vectors), labels)


def assign_fitting(corpus: Corpus, labels: Integers) -> tuple[DomainModel, list[Match]]:
    """Leave out the sources that fit no domain, and the domains that no source fits."""
    # A group carried on from an earlier fit may have lost its topic.
    labels = without_loose_groups(corpus, labels)
    while True:
        model = build_model(corpus, labels)
        matches = match_rows(model, corpus.vectors)
        deserted = ~np.isin(labels, domains_of(matches)) & (labels != UNASSIGNED)
        if not deserted.any():
            return model, matches
        labels = renumber(np.where(deserted, UNASSIGNED, labels))


def build_model(corpus: Corpus, labels: Integers) -> DomainModel:
    centroids = compute_centroids(corpus.vectors, members_of(labels), corpus.vocabulary)
    for weights in np.split(centroids.data, centroids.indptr[1:-1]):
        weights[np.argsort(-abs(weights), kind="stable")[tuning.MOST_CENTROID_TERMS :]] = 0
    centroids.eliminate_zeros()
    thresholds = fit_thresholds(corpus.vectors, labels, by_words=not corpus.meanings)
    return model_of(corpus.vocabulary, centroids, thresholds)


def model_of(vocabulary: Vocabulary, centroids: Sparse, thresholds: Floats) -> DomainModel:
    by_term = centroids.tocsc()
    return DomainModel(vocabulary, thresholds, by_term.indptr, by_term.indices, by_term.data)


def domains_of(matches: list[Match]) -> Integers:
    return np.array([UNASSIGNED if m.domain is None else m.domain for m in matches], int)


def _with_domains(matches: list[Match], domains: Integers) -> list[Match]:
    return [replace(m, domain=d) for m, d in zip(matches, domains.tolist(), strict=True)]


def match_rows(model: DomainModel, vectors: Sparse) -> list[Match]:
    rows = map(slice, vectors.indptr[:-1].tolist(), vectors.indptr[1:].tolist())
    return [model.match_vector(vectors.indices[row], vectors.data[row]) for row in rows]
