"""Which clusters carry on the domains of an earlier fit."""

import numpy as np

from formgrove.models.domains.arrays import UNASSIGNED, Integers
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
