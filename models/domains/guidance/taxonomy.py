"""Which sources belong to topics that the operator has only named."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse

from formgrove.models.arrays import TINY, UNASSIGNED, Floats, Integers, Sparse
from formgrove.models.domains import tuning
from formgrove.models.domains.model import DomainModel
from formgrove.models.domains.thresholds import own_scores, typical_scores
from formgrove.models.domains.vectors.centroids import (
    dot_products,
    group_sums,
    members_of,
    renumber,
    squared_lengths,
)
from formgrove.models.domains.vectors.corpus import Corpus
from formgrove.models.domains.vectors.leave_one_out import leave_one_out_similarities
from formgrove.models.source import Source


def name_vectors(corpus: Corpus, names: Sequence[Source]) -> Sparse:
    """Return a unit row for each name: its meaning, or its words if the corpus has no meanings."""
    rows = sparse.lil_array((len(names), corpus.vectors.shape[1]), dtype=np.float32)
    for row, name in enumerate(names):
        columns, weights = corpus.vocabulary.vector(name)
        if corpus.meanings and name.meaning:
            weights = weights * (columns >= len(corpus.vocabulary.stems))
            weights /= np.linalg.norm(weights) + TINY
        rows[row, columns] = weights
    return rows.tocsr()


def claim_sources(corpus: Corpus, clusters: Integers, names: Sparse) -> Integers:
    """Return the number of each source's topic, or -1.

    A name is a weak guide to one source, but a good one to a cluster. So names first take the
    clusters that they describe. Each topic then draws the sources that are like its members, and
    lets go of those that are not.
    """
    vectors = corpus.vectors
    compared = vectors[:, len(corpus.vocabulary.stems) :] if corpus.meanings else vectors
    products = dot_products(vectors, names) * (1 if corpus.meanings else tuning.NAME_SCALE_BY_WORDS)
    by_name = products / np.sqrt(squared_lengths(compared) + TINY)[:, None]
    fit_of_cluster = own_scores(vectors, clusters)
    is_plain = by_name >= np.maximum(tuning.NAME_TO_SOURCE_COSINE, fit_of_cluster)[:, None]

    groups = members_of(clusters)
    of_groups = np.zeros((len(groups) + 1, names.shape[0]))  # The last is for the unassigned.
    for at, length in enumerate(np.sqrt(squared_lengths(group_sums(compared, groups)))):
        of_groups[at] = products[groups[at]].sum(axis=0) / (length + TINY)
    typical = np.append(typical_scores(fit_of_cluster, clusters), 1).clip(
        max=tuning.MOST_MEMBER_SCORE_FOR_NAMES
    )
    asked = np.maximum(
        tuning.NAME_SHARE_OF_MEMBER_SCORE * typical, tuning.RIVAL_NAME_SHARE * of_groups.max(axis=1)
    )
    describes = of_groups >= asked.clip(tuning.NAME_TO_CLUSTER_COSINE)[:, None]

    claims = _best_of(by_name, describes[clusters] | is_plain)
    # A loose topic would otherwise grow through its neighbours, one round after another.
    shares = np.where(describes.any(axis=0), tuning.TOPIC_PULL_SHARE, tuning.LONE_TOPIC_PULL_SHARE)
    to_leave = np.where(describes[clusters], 0, np.outer(fit_of_cluster, shares))
    for _ in range(tuning.TOPIC_GROWTH_ROUNDS):
        scores, least = _scores_in_topics(vectors, claims, by_name)
        is_nearest = scores == scores.max(axis=1, keepdims=True)
        claims = _best_of(scores, (is_nearest & (scores >= np.maximum(least, to_leave))) | is_plain)
    return claims


def with_claims(clusters: Integers, claims: Integers) -> Integers:
    """Give each topic a cluster. A cluster that lost most of its members is broken up."""
    free = claims == UNASSIGNED
    stands = 2 * np.bincount(clusters + 1, free) > np.bincount(clusters + 1)
    rest = np.where(stands[clusters + 1], clusters, UNASSIGNED)
    return renumber(np.where(free, rest, clusters.max() + 1 + claims))


def raise_thresholds(
    model: DomainModel, vectors: Sparse, labels: Integers, topics: Integers
) -> None:
    """Set the named topics' thresholds, so that later sources need what their members needed.

    The fewer members one has, the less they say of how near a source should be.
    """
    if len(topics):
        typical = typical_scores(own_scores(vectors, labels), labels)[topics]
        sizes = np.bincount(labels[labels >= 0])[topics]
        least = tuning.LEAST_TOPIC_THRESHOLD + (
            tuning.NAME_TO_SOURCE_COSINE - tuning.LEAST_TOPIC_THRESHOLD
        ) / np.sqrt(sizes)
        model.thresholds[topics] = np.maximum(_asked(typical), least)


def _scores_in_topics(vectors: Sparse, claims: Integers, by_name: Floats) -> tuple[Floats, Floats]:
    """Return each source's score in each topic, and the score that each topic asks for."""
    scores = tuning.NAME_WEIGHT * by_name
    least = np.full(by_name.shape[1], np.inf)
    if claims.max() != UNASSIGNED:
        by_members = leave_one_out_similarities(vectors, claims)
        scores[:, : by_members.shape[1]] += (1 - tuning.NAME_WEIGHT) * by_members
    for topic, members in enumerate(members_of(claims)):
        if len(members) >= tuning.FEWEST_TO_GROW_TOPIC:
            least[topic] = _asked(np.median(scores[members, topic]))
    return scores, least


def _asked(typical: Floats) -> Floats:
    return np.asarray(tuning.TOPIC_STRICTNESS * typical**2).clip(
        tuning.LEAST_TOPIC_THRESHOLD, tuning.MOST_TOPIC_THRESHOLD
    )


def _best_of(scores: Floats, allowed: np.typing.NDArray[np.bool_]) -> Integers:
    best = np.where(allowed, scores, -np.inf).argmax(axis=1)
    return np.where(allowed.any(axis=1), best, UNASSIGNED)
