"""From clusters to the model that serves them, and that model's view of every source."""

import numpy as np
from msgspec.structs import replace

from formgrove.models.domains.arrays import UNASSIGNED, Integers, Sparse
from formgrove.models.domains.centroids import compute_centroids, members_of, renumber
from formgrove.models.domains.corpus import Corpus
from formgrove.models.domains.model import DomainModel
from formgrove.models.domains.results import Match
from formgrove.models.domains.thresholds import fit_thresholds, without_loose_groups

_MOST_CENTROID_TERMS = 10_000
_CATCH_ALL_SHARE = 0.6


def assign_all(corpus: Corpus, labels: Integers) -> tuple[DomainModel, list[Match]]:
    """Keep every cluster, and give every source a domain."""
    model = build_model(corpus, labels)
    matches = _match_rows(model, corpus.vectors)
    domains = np.array([match.nearest for match in matches])
    # Identical sources all prefer one centroid, so a deserted cluster keeps its old members.
    while (deserted := ~np.isin(labels, domains)).any():
        domains[deserted] = labels[deserted]
    return model, _with_domains(matches, domains)


def assign_as_clustered(corpus: Corpus, labels: Integers) -> tuple[DomainModel, list[Match]]:
    """Keep the clusters as they are, although a few sources may be nearer to another centroid."""
    model = build_model(corpus, labels)
    return model, _with_domains(_match_rows(model, corpus.vectors), labels)


def assign_fitting(corpus: Corpus, labels: Integers) -> tuple[DomainModel, list[Match]]:
    """Leave out the sources that fit no domain, and the domains that no source fits."""
    if labels.max() == 0:
        # It may be an earlier fit's catch-all, carried on.
        labels = without_loose_groups(corpus.vectors, labels)
    while labels.max() != UNASSIGNED:
        model = build_model(corpus, labels)
        matches = _match_rows(model, corpus.vectors)
        deserted = ~np.isin(labels, domains_of(matches)) & (labels != UNASSIGNED)
        if not deserted.any():
            return model, matches
        labels = renumber(np.where(deserted, UNASSIGNED, labels))
    # No group stands out. A model needs a domain, so the sources make one together.
    model = build_model(corpus, np.zeros_like(labels))
    # It is no topic, so it takes in only what is about as near as the sources that made it.
    scores = [match.score for match in _match_rows(model, corpus.vectors)]
    model.thresholds[:] = _CATCH_ALL_SHARE * np.median(scores)
    return model, _match_rows(model, corpus.vectors)


def build_model(corpus: Corpus, labels: Integers) -> DomainModel:
    centroids = compute_centroids(corpus.vectors, members_of(labels), corpus.vocabulary)
    for weights in np.split(centroids.data, centroids.indptr[1:-1]):
        weights[np.argsort(-weights, kind="stable")[_MOST_CENTROID_TERMS:]] = 0
    centroids.eliminate_zeros()
    by_term = centroids.tocsc()
    thresholds = fit_thresholds(corpus.vectors, labels)
    return DomainModel(corpus.vocabulary, thresholds, by_term.indptr, by_term.indices, by_term.data)


def domains_of(matches: list[Match]) -> Integers:
    return np.array([UNASSIGNED if m.domain is None else m.domain for m in matches], int)


def _with_domains(matches: list[Match], domains: Integers) -> list[Match]:
    return [replace(m, domain=d) for m, d in zip(matches, domains.tolist(), strict=True)]


def _match_rows(model: DomainModel, vectors: Sparse) -> list[Match]:
    rows = map(slice, vectors.indptr[:-1].tolist(), vectors.indptr[1:].tolist())
    return [model.match_vector(vectors.indices[row], vectors.data[row]) for row in rows]
