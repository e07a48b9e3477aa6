"""Attaching the pages that a split left over: hubs, outliers, and those outside its sample."""

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import squareform

from formgrove.models.arrays import UNASSIGNED, Floats, Integers, Sparse
from formgrove.models.sections import tuning
from formgrove.models.sections.matrices import membership

_PAGES_AT_ONCE = 2_000
# Settling holds a dense column of sums for each part.
_MOST_PARTS_TO_SETTLE = 64


def attach(
    vectors: Sparse, parts: Integers, loose: Integers, *, least_share: float = 0.0
) -> Integers:
    """Return `parts` with each loose page in the part where it adds most to modularity.

    A page stays out if it is like no part, or if under `least_share` of its similarity to all
    other pages goes to that part. Parts that came from a small sample of the pages are only a
    first guess, and may be joined and renumbered.
    """
    parts = parts.copy()
    if parts.max() == UNASSIGNED or not len(loose):
        return parts
    is_sampled = len(loose) > max(tuning.FEWEST_TO_REASSIGN, len(parts) / 2)
    if is_sampled and not least_share and parts.max() < _MOST_PARTS_TO_SETTLE:
        return _settle(vectors, parts)
    sums = (membership(parts) @ vectors).T.tocsr()
    everything = vectors.sum(axis=0)
    chance = everything @ sums / max(everything @ everything, 1e-12)
    for start in range(0, len(loose), _PAGES_AT_ONCE):
        pages = loose[start : start + _PAGES_AT_ONCE]
        rows = vectors[pages]
        affinity = (rows @ sums).toarray()
        degrees = rows @ everything - rows.multiply(rows).sum(axis=1)
        gains = np.where(affinity > 0, affinity - np.outer(degrees, chance), -np.inf)
        fits = affinity[np.arange(len(pages)), gains.argmax(axis=1)] > least_share * degrees
        parts[pages[fits]] = gains.argmax(axis=1)[fits]
    return parts


def _settle(vectors: Sparse, parts: Integers) -> Integers:
    """Move every page to its best part, and join the parts that belong together, until few move.

    A sample holds few of the pages that share a link, so it breaks a section into pieces.
    """
    blocks = (vectors[at : at + _PAGES_AT_ONCE] for at in range(0, len(parts), _PAGES_AT_ONCE))
    own = np.concatenate([rows.multiply(rows).sum(axis=1) for rows in blocks])
    degrees = np.maximum(vectors @ vectors.sum(axis=0) - own, 0)
    for round_ in range(tuning.REASSIGNMENT_ROUNDS):
        members = membership(parts)
        affinity = vectors @ (vectors.T @ members.T.toarray())
        placed = np.flatnonzero(parts != UNASSIGNED)
        affinity[placed, parts[placed]] -= own[placed]
        if round_:
            families = _families(members @ affinity)
            affinity = affinity @ membership(families).T
            parts = np.append(families, UNASSIGNED)[parts]
        chance = membership(parts) @ degrees / max(degrees.sum(), 1e-12)
        best = np.where(affinity > 0, affinity - np.outer(degrees, chance), -np.inf).argmax(axis=1)
        moved = np.where(affinity.max(axis=1) > 0, best, parts)
        is_settled = np.mean(moved == parts) > tuning.SETTLED_SHARE
        parts = np.unique(np.append(moved, UNASSIGNED), return_inverse=True)[1][:-1] - 1
        if is_settled:
            break
    return parts


def _families(between: Floats) -> Integers:
    """Return a group for each part, joining parts that are unusually similar to each other."""
    if len(between) < 3:
        return np.arange(len(between))
    sizes = np.maximum(between.sum(axis=1, dtype=np.float64), 1e-12)
    kinship = squareform(between * sizes.sum() / np.outer(sizes, sizes), checks=False)
    enough = np.clip(tuning.LEAST_PART_KINSHIP * np.quantile(kinship, 0.25), 0.05, 1)
    top = kinship.max()
    families: Integers = fcluster(linkage(top - kinship, "average"), top - enough, "distance") - 1
    return families
