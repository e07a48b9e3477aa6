"""Hubs and outliers: the pages that a split leaves over."""

import numpy as np

from formgrove.models.sections.arrays import NONE, Ints, Sparse
from formgrove.models.sections.similarity import membership

_PAGES_AT_ONCE = 2_000


def attach(vectors: Sparse, parts: Ints, loose: Ints, *, least_share: float = 0.0) -> Ints:
    """Return `parts` with each loose page in the part where it adds most to modularity.

    A page stays out if it is like no part, or if under `least_share` of its similarity to all
    other pages goes to that part.
    """
    parts = parts.copy()
    if parts.max() == NONE or not len(loose):
        return parts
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


def hubs_and_outliers(links: Sparse, parts: Ints, loose: Ints) -> list[str]:
    """Name each loose page as SCAN does: a hub has neighbours in two parts or more."""
    if parts.max() == NONE:
        return ["outlier"] * len(loose)
    reached = (links[loose] + links.T.tocsr()[loose]) @ membership(parts).T
    return ["hub" if count > 1 else "outlier" for count in (reached > 0).sum(axis=1)]
