"""Choosing the voters: the few sources of each site that are clustered.

The rest are assigned afterwards, so that no site can make or break a domain.
"""

from collections import defaultdict
from collections.abc import Hashable, Sequence

import numpy as np

from formgrove.models.arrays import UNASSIGNED, Integers, Sparse
from formgrove.models.domains import tuning
from formgrove.models.domains.vectors.centroids import members_of
from formgrove.models.domains.vectors.leave_one_out import leave_one_out_similarities


def choose_voters(counts: Sparse, sites: Sequence[Hashable]) -> Integers:
    """Return the positions of up to three sources of each site, unlike each other.

    A shop's book search and its music search both count. Fifty forms on one template count once.
    `counts` has a row of terms for each source.
    """
    by_site: dict[Hashable, list[int]] = defaultdict(list)
    for position, site in enumerate(sites):
        by_site[site].append(position)
    n_terms = np.diff(counts.indptr)
    voters: list[int] = []
    for positions in by_site.values():
        if len(positions) > 1:
            fullest = sorted(positions, key=n_terms.__getitem__, reverse=True)
            positions = _distinct(counts, fullest[: tuning.VOTER_CANDIDATES_PER_SITE])
        voters += positions
    return np.sort(voters)


def without_groups_of_one_site(labels: Integers, sites: Sequence[Hashable]) -> Integers:
    """Leave unassigned the members of a group that are all from one site."""
    is_shared = [len({sites[at] for at in group}) > 1 for group in members_of(labels)]
    return np.where(np.array([*is_shared, False])[labels], labels, UNASSIGNED)


def with_further_voters(
    vectors: Sparse, voters: Integers, labels: Integers, further: Integers
) -> tuple[Integers, Integers]:
    """Return all the voters in order, and their labels. A further one joins its nearest group."""
    everyone = np.union1d(voters, further)
    is_further = ~np.isin(everyone, voters)
    joined = np.full(len(everyone), UNASSIGNED)
    joined[~is_further] = labels
    if labels.max() != UNASSIGNED:
        nearest = leave_one_out_similarities(vectors[everyone], joined).argmax(axis=1)
        joined[is_further] = nearest[is_further]
    return everyone, joined


def _distinct(counts: Sparse, positions: list[int]) -> list[int]:
    chosen: dict[int, set[int]] = {}
    for position in positions:
        terms = set(counts.indices[slice(*counts.indptr[position : position + 2])].tolist())
        if all(
            len(terms & other) < tuning.SAME_VOTER_OVERLAP * len(terms | other)
            for other in chosen.values()
        ):
            chosen[position] = terms
    return [*chosen][: tuning.MOST_VOTERS_PER_SITE]
