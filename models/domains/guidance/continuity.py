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
    previous: Integers, labels: Integers, carried: Mapping[int, int], named: Collection[int]
) -> dict[int, int]:
    """Correct `carried`, so that no name stays with a cluster that its members have left.

    Each of the `named` ids goes to the cluster that holds most of its members, unless another
    id has that cluster. Otherwise it ends.
    """
    homes = homes_of(previous, labels)
    following = {homes[old]: old for old in carried.values() if old in named and old in homes}
    staying = {
        new: old for new, old in carried.items() if old not in named or homes.get(old) == new
    }
    return following | staying
