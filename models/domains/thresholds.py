"""How near a source must be to fit a domain, and how alike a domain's members must be."""

import numpy as np

from formgrove.models.arrays import UNASSIGNED, Floats, Integers, Sparse
from formgrove.models.domains import tuning
from formgrove.models.domains.vectors.centroids import members_of, renumber
from formgrove.models.domains.vectors.corpus import Corpus
from formgrove.models.domains.vectors.leave_one_out import leave_one_out_similarities


def fit_thresholds(vectors: Sparse, labels: Integers, *, by_words: bool = False) -> Floats:
    """Return the least score that a source needs to fit each group.

    By words alone, scores vary more from one topic to another. A tight group then asks for the
    square of its median member's score.
    """
    if labels.max() == UNASSIGNED:
        return np.empty(0)
    typical, outside = _members_and_outsiders(vectors, labels)
    typical = typical.clip(max=tuning.MOST_MEMBER_SCORE)
    if by_words:
        thresholds = np.maximum(
            typical**2, outside + tuning.THRESHOLD_POSITION_BY_WORDS * (typical - outside)
        )
    else:
        thresholds = outside + tuning.THRESHOLD_POSITION * (typical - outside)
    return np.asarray(thresholds.clip(tuning.LEAST_THRESHOLD))


def without_loose_groups(corpus: Corpus, labels: Integers) -> Integers:
    """Leave unassigned the members of groups that have no common topic."""
    if labels.max() == UNASSIGNED:
        return labels
    typical, outside = _members_and_outsiders(corpus.vectors, labels)
    sizes = np.bincount(labels[labels >= 0])
    if corpus.meanings and len(labels) >= tuning.TINY_CRAWL:
        cohesion = typical - outside.clip(max=tuning.MOST_OUTSIDER_SCORE)
        loose = cohesion < tuning.LEAST_COHESION + tuning.COHESION_BY_CHANCE / np.sqrt(sizes)
    else:
        # A lone group stands out from no other, so it has more to show.
        loose = typical < tuning.LEAST_MEMBER_SCORE_BY_WORDS + tuning.USUAL_OUTSIDER_SCORE * (
            len(sizes) == 1
        )
        loose &= (sizes > 1) | (len(labels) >= tuning.TINY_CRAWL)
    return renumber(np.where(np.append(loose, True)[labels], UNASSIGNED, labels))


def own_scores(vectors: Sparse, labels: Integers) -> Floats:
    """Return each source's similarity to the rest of its group. The unassigned get 0."""
    scores = np.zeros(len(labels))
    members = np.flatnonzero(labels >= 0)
    if len(members):
        scores[members] = leave_one_out_similarities(vectors, labels)[members, labels[members]]
    return scores


def typical_scores(scores: Floats, labels: Integers) -> Floats:
    return np.array([np.median(scores[group]) for group in members_of(labels)])


def _members_and_outsiders(vectors: Sparse, labels: Integers) -> tuple[Floats, Floats]:
    """Return each group's median score among its members, and its mean score among the rest."""
    similarities = leave_one_out_similarities(vectors, labels)
    inside = [similarities[group, at] for at, group in enumerate(members_of(labels))]
    n_outsiders = np.array([len(labels) - len(scores) for scores in inside])
    total = similarities.sum(axis=0, dtype=float) - [*map(np.sum, inside)]
    outside = np.where(n_outsiders > 0, total / n_outsiders.clip(1), tuning.USUAL_OUTSIDER_SCORE)
    return np.array([np.median(scores) for scores in inside], float), outside.clip(0)
