"""Which sources belong to topics that the operator has only named."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse

from formgrove.models.arrays import TINY, UNASSIGNED, Floats, Integers, Sparse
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
from formgrove.models.domains.vectors.refinement import leave_one_out_similarities
from formgrove.models.source import Source

# A name takes a whole cluster if its cosine with the centroid reaches both this,
_NAMES_A_CLUSTER = 0.22
# and this share of a member's. "Ferries" is near flights, but not as near as flights are.
_SHARE_OF_A_MEMBER = 0.75
# No name comes as near to a tight cluster as its members do.
_TIGHTEST_MEMBER = 0.55
# Names within this share of a cluster's best one divide its members between them.
_RIVAL_NAME = 0.8
NAMES_A_SOURCE = 0.28
"""A name takes a lone source from this cosine on, unless the source's cluster is nearer."""
# A topic asks for this multiple of the square of its median member's score, within these bounds.
# A loose topic, such as news, then asks for less than a tight one.
_STRICTNESS = 1.8
_LEAST_SCORE, _MOST_SCORE = 0.1, 0.22
# A source's score is this much its cosine with the name, and the rest that with the members.
_NAME_WEIGHT = 0.3
_FEWEST_TO_GROW = 3
_ROUNDS = 3
# A name shares few words with a source, so without meaning its cosines are scaled up by this.
_BY_WORDS_ALONE = 3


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
    products = dot_products(vectors, names) * (1 if corpus.meanings else _BY_WORDS_ALONE)
    by_name = products / np.sqrt(squared_lengths(compared) + TINY)[:, None]
    fit_of_cluster = own_scores(vectors, clusters)
    is_plain = by_name >= np.maximum(NAMES_A_SOURCE, fit_of_cluster)[:, None]

    groups = members_of(clusters)
    of_groups = np.zeros((len(groups) + 1, names.shape[0]))  # The last is for the unassigned.
    for at, length in enumerate(np.sqrt(squared_lengths(group_sums(compared, groups)))):
        of_groups[at] = products[groups[at]].sum(axis=0) / (length + TINY)
    typical = np.append(typical_scores(fit_of_cluster, clusters), 1).clip(max=_TIGHTEST_MEMBER)
    asked = np.maximum(_SHARE_OF_A_MEMBER * typical, _RIVAL_NAME * of_groups.max(axis=1))
    describes = of_groups >= asked.clip(_NAMES_A_CLUSTER)[:, None]

    claims = _best_of(by_name, describes[clusters] | is_plain)
    for _ in range(_ROUNDS):
        scores, least = _scores_in_topics(vectors, claims, by_name)
        is_nearest = scores == scores.max(axis=1, keepdims=True)
        claims = _best_of(scores, (is_nearest & (scores >= least)) | is_plain)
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
    """Hold later sources to what the clusters in `topics` asked of their members.

    The fewer members one has, the less they say of how near a source should be.
    """
    if len(topics):
        typical = typical_scores(own_scores(vectors, labels), labels)[topics]
        sizes = np.bincount(labels[labels >= 0])[topics]
        least = _LEAST_SCORE + (NAMES_A_SOURCE - _LEAST_SCORE) / np.sqrt(sizes)
        model.thresholds[topics] = np.maximum(_asked(typical), least)


def _scores_in_topics(vectors: Sparse, claims: Integers, by_name: Floats) -> tuple[Floats, Floats]:
    """Return each source's score in each topic, and the score that each topic asks for."""
    scores = _NAME_WEIGHT * by_name
    least = np.full(by_name.shape[1], np.inf)
    if claims.max() != UNASSIGNED:
        by_members = leave_one_out_similarities(vectors, claims)
        scores[:, : by_members.shape[1]] += (1 - _NAME_WEIGHT) * by_members
    for topic, members in enumerate(members_of(claims)):
        if len(members) >= _FEWEST_TO_GROW:
            least[topic] = _asked(np.median(scores[members, topic]))
    return scores, least


def _asked(typical: Floats) -> Floats:
    return np.asarray(_STRICTNESS * typical**2).clip(_LEAST_SCORE, _MOST_SCORE)


def _best_of(scores: Floats, allowed: np.typing.NDArray[np.bool_]) -> Integers:
    best = np.where(allowed, scores, -np.inf).argmax(axis=1)
    return np.where(allowed.any(axis=1), best, UNASSIGNED)
