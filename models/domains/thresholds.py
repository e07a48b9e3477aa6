"""How near a source must be to fit a domain."""

import numpy as np

from formgrove.models.domains.arrays import UNASSIGNED, Floats, Integers, Sparse
from formgrove.models.domains.centroids import members_of, renumber
from formgrove.models.domains.refinement import leave_one_out_similarities

# Members more alike than this come from one template, and newcomers to their topic may not.
_TIGHTEST = 0.6
# A threshold stands at least this far along the way from an outsider's score to a member's.
_ABOVE_OUTSIDERS = 0.2
_LEAST_THRESHOLD = 0.05
# In a group whose median member scores less, sources share only the words that any page has.
_LEAST_COHESION = 0.15
# A lone group stands out from no other, so it has more to show.
_LEAST_LONE_COHESION = 0.2
TINY_CRAWL = 10
"""In a crawl of fewer sources, one is enough for a domain."""


def fit_thresholds(vectors: Sparse, labels: Integers) -> Floats:
    """The more alike a domain's members are, the greater a share of their score it asks for.

    Long pages all share some prose, so a source must also do better than outsiders do.
    """
    similarities = leave_one_out_similarities(vectors, labels)
    inside = [similarities[group, at] for at, group in enumerate(members_of(labels))]
    typical = np.array([np.median(scores) for scores in inside], float)
    n_outsiders = np.array([max(1, len(labels) - len(scores)) for scores in inside])
    outside = (similarities.sum(axis=0, dtype=float) - [*map(np.sum, inside)]) / n_outsiders
    above_outsiders = outside + _ABOVE_OUTSIDERS * (typical - outside)
    thresholds = np.maximum(typical.clip(max=_TIGHTEST) ** 2, above_outsiders)
    return np.asarray(thresholds.clip(_LEAST_THRESHOLD))


def without_loose_groups(vectors: Sparse, labels: Integers) -> Integers:
    """Leave unassigned the members of groups that have no topic."""
    if labels.max() == UNASSIGNED:
        return labels
    least = _LEAST_COHESION if labels.max() > 0 else _LEAST_LONE_COHESION
    loose = typical_scores(own_scores(vectors, labels), labels) < least
    if len(labels) < TINY_CRAWL:
        loose &= np.bincount(labels[labels >= 0]) > 1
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
