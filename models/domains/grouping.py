"""Finding groups among vectors: smoothing, then average linkage, then k-means."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import squareform

from formgrove.models.arrays import UNASSIGNED, Floats, Integers, Sparse
from formgrove.models.domains import tuning
from formgrove.models.meaning.vectors import unit

_ROUNDS_FOR_SO_MANY = 5
_SPARE_GROUPS = 2


def refined(
    vectors: Floats, labels: Integers, sites: Integers, smallest: int, least_score: float
) -> Integers:
    """Run a round of k-means from these groups. Return each vector's group, or -1 if it fits none.

    A group lasts while it has members on `smallest` sites, whose median score is `least_score` or
    more. A score is the dot product with the direction of the group's other members.
    """
    labels = _with_a_topic(vectors, labels, sites, smallest, least_score)
    if labels.max() == UNASSIGNED:
        return labels
    scores = scores_in_groups(vectors, labels)
    nearest = scores.argmax(axis=1)
    fits = scores.max(axis=1) >= fit_thresholds(vectors, labels)[nearest]
    labels = np.where(fits, nearest, UNASSIGNED)
    return _with_a_topic(vectors, labels, sites, smallest, least_score)


def find_so_many_groups(
    vectors: Floats, n_groups: int, smallest: int, hubs: Sequence[Integers] = ()
) -> Integers:
    """Put every vector in one of `n_groups` groups.

    The average-linkage dendrogram is cut at the highest level that has a few more groups of at
    least `smallest` members, so that no outlier takes up a group. The two whose joining loses least
    are then joined, until enough are left. So a splinter ends before two real topics join.
    """
    if n_groups == 1:
        return np.zeros(len(vectors), int)
    joins = _average_linkage(smoothed(vectors, smallest, hubs))
    for least in range(smallest, 0, -1):
        is_large = np.append(np.ones(len(vectors)), joins[:, 3]) >= least
        gains = is_large[len(vectors) :] - is_large[joins[:, :2].astype(int)].sum(axis=1)
        counts = np.cumsum([is_large[: len(vectors)].sum(), *gains])
        if counts.max() >= n_groups:
            steps = np.flatnonzero(counts == min(n_groups + _SPARE_GROUPS, counts.max()))
            break
    # Heights are replaced by ranks, since a cut can't fall between two joins of equal height.
    joins[:, 2] = np.arange(1, len(vectors))
    labels = renumber(fcluster(joins, steps[-1] + 0.5, "distance"), least)
    while labels.max() >= n_groups:
        sums = sums_of(vectors, members_of(labels))
        squares = np.square(sums).sum(axis=1)
        joined = np.sqrt((squares[:, None] + squares + 2 * sums @ sums.T).clip(0))
        losses = np.add.outer(np.sqrt(squares), np.sqrt(squares)) - joined
        np.fill_diagonal(losses, np.inf)
        kept, ended = np.unravel_index(losses.argmin(), losses.shape)
        labels = renumber(np.where(labels == ended, kept, labels))
    for _ in range(_ROUNDS_FOR_SO_MANY):
        moved = scores_in_groups(vectors, labels).argmax(axis=1)
        # Identical vectors all prefer one group.
        while (deserted := ~np.isin(labels, moved) & (labels != UNASSIGNED)).any():
            moved[deserted] = labels[deserted]
        labels = moved
    return renumber(labels)


def smoothed(vectors: Floats, n_neighbours: int, hubs: Sequence[Integers] = ()) -> Floats:
    """Move each vector towards its nearest neighbours, which cancels what is peculiar to it."""
    vectors = unit(vectors)
    n_neighbours = min(n_neighbours, len(vectors) - 1)
    cited = membership(hubs, len(vectors)).T.tocsr()
    cited.data /= np.repeat(np.sqrt(np.diff(cited.indptr)), np.diff(cited.indptr))
    for _ in range(tuning.SMOOTHING_ROUNDS if n_neighbours else 0):
        similarities = vectors @ vectors.T
        if hubs:
            similarities += tuning.CO_CITATION_WEIGHT * (cited @ cited.T).toarray()
        np.fill_diagonal(similarities, -1)
        nearest = np.argpartition(-similarities, n_neighbours - 1)[:, :n_neighbours]
        # In a small topic, the nearest few may have nothing to do with it.
        is_alike = np.take_along_axis(similarities, nearest, 1) > tuning.LEAST_MEMBER_SCORE**2
        neighbours = [rows[alike] for rows, alike in zip(nearest, is_alike, strict=True)]
        vectors = unit(vectors + sums_of(vectors, neighbours) / n_neighbours)
    return vectors


def join_similar(vectors: Floats, least_similarity: float) -> Integers:
    """Join groups of vectors for as long as the mean cosine between two is this high."""
    if len(vectors) < 2:
        return np.zeros(len(vectors), int)
    return renumber(fcluster(_average_linkage(vectors), 1 - least_similarity, "distance"))


def scores_in_groups(vectors: Floats, labels: Integers) -> Floats:
    """Return each vector's dot product with each group's centroid, computed without that vector.

    Otherwise a small group's members would score high just for being part of its centroid. The only
    member of a group is compared with itself.
    """
    sums = sums_of(vectors, members_of(labels))
    scores = vectors @ unit(sums).T
    rows = np.flatnonzero(np.append(np.bincount(labels[labels >= 0]), 0)[labels] > 1)
    others = unit(sums[labels[rows]] - vectors[rows])
    scores[rows, labels[rows]] = np.einsum("ij,ij->i", vectors[rows], others)
    return np.asarray(scores)


def median_scores(vectors: Floats, labels: Integers) -> Floats:
    scores = scores_in_groups(vectors, labels)
    return np.array([np.median(scores[rows, at]) for at, rows in enumerate(members_of(labels))])


def fit_thresholds(vectors: Floats, labels: Integers) -> Floats:
    """Return the least score that a source needs to fit each group. Loose groups need less."""
    thresholds = tuning.FIT_SHARE * median_scores(vectors, labels).clip(0.1) ** 2
    return np.asarray(thresholds.clip(max=tuning.MOST_THRESHOLD))


def members_of(labels: Integers) -> list[Integers]:
    """Return each label's positions, in order."""
    order = np.argsort(labels, kind="stable")
    return [*np.split(order, np.bincount(labels + 1).cumsum())[1:-1]]


def renumber(labels: Integers, smallest: int = 1) -> Integers:
    """Number groups from the largest, with no gaps. Those under `smallest` become unassigned."""
    sizes = np.bincount(labels[labels >= 0])
    ranks = np.argsort(np.argsort(-sizes, kind="stable"))
    return np.append(np.where(sizes >= smallest, ranks, UNASSIGNED), UNASSIGNED)[labels]


def membership(groups: Sequence[Integers], n_vectors: int) -> Sparse:
    """Return a matrix with a row for each group, and a one for each member."""
    members = np.concatenate([*groups, np.empty(0, int)])
    ends = np.cumsum([0, *map(len, groups)])
    ones = np.ones(len(members), np.float32)
    return sparse.csr_array((ones, members, ends), shape=(len(groups), n_vectors))


def sums_of(vectors: Floats, groups: Sequence[Integers]) -> Floats:
    return np.asarray(membership(groups, len(vectors)) @ vectors)


def _average_linkage(vectors: Floats) -> Floats:
    distances = squareform((1 - vectors @ vectors.T).clip(0), checks=False)
    return np.asarray(linkage(distances, "average"))


def _with_a_topic(
    vectors: Floats, labels: Integers, sites: Integers, smallest: int, least_score: float
) -> Integers:
    """Break up the groups that are too small or too loose."""
    n_sites = np.array([len(set(sites[rows].tolist())) for rows in members_of(labels)])
    labels = renumber(np.where(np.append(n_sites >= smallest, False)[labels], labels, UNASSIGNED))
    is_close = np.append(median_scores(vectors, labels) >= least_score, False)
    return renumber(np.where(is_close[labels], labels, UNASSIGNED))
