"""Which clusters carry on the domains of an earlier fit."""

from collections.abc import Collection, Mapping

import numpy as np

from formgrove.models.arrays import UNASSIGNED, Integers
from formgrove.models.lineage import carry_ids


def carried_on(previous: Integers, labels: Integers) -> dict[int, int]:
    """Map each cluster that carries on to its earlier domain."""
    known = previous != UNASSIGNED
    pairs = zip(previous[known].tolist(), labels[known].tolist(), strict=True)
    return carry_ids(([old], [] if new == UNASSIGNED else [new]) for old, new in pairs)


def homes_of(previous: Integers, labels: Integers) -> dict[int, int]:
    """Map each earlier domain to the cluster that holds most of its members, if one does."""
    known = previous != UNASSIGNED
    sizes = np.bincount(previous[known])
    pairs, counts = np.unique([previous[known], labels[known]], axis=1, return_counts=True)
    most = (2 * counts > sizes[pairs[0]]) & (pairs[1] != UNASSIGNED)
    return dict(pairs[:, most].T.tolist())


def follow_members(
    previous: Integers, labels: Integers, carried: Mapping[int, int], fixed: Collection[int]
) -> dict[int, int]:
    """Correct `carried`, so that no id stays with a cluster that its members have left.

    An id goes to the cluster that holds most of its members, if that is free, or else it ends.
    The `fixed` ids stay where they are.
    """
    homes = homes_of(previous, labels)
    corrected, moving = {}, []
    for cluster, domain in carried.items():
        went_to = np.bincount(labels[previous == domain] + 1, minlength=cluster + 2)[1:]
        is_larger_part = went_to[cluster] == went_to.max() > 0
        is_still_theirs = 2 * went_to[cluster] >= np.count_nonzero(labels == cluster)
        if domain in fixed or homes.get(domain) == cluster or (is_larger_part and is_still_theirs):
            corrected[cluster] = domain
        elif domain in homes:
            moving.append(domain)
    return {homes[domain]: domain for domain in moving} | corrected
