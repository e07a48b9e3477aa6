"""Meanings as they are stored and compared. This needs only numpy."""

from collections.abc import Sequence
from typing import Self

import numpy as np
from msgspec import Struct

from formgrove.models.arrays import Floats

_MOST_COMPARED = 1000
# Raising cosines to this power keeps those within a topic, and brings the others near zero.
_SHARPNESS = 4
# With this many distinct sources, half of what they have in common is removed.
_SOURCES_FOR_HALF = 20
# The weight of a site's other pages, where a source's own page weighs 1.
_SITE_WEIGHT = 0.7


def pack(vector: Floats) -> bytes:
    """Keep a vector's direction, in one byte a dimension."""
    return bytes(np.rint(vector * 127 / (np.abs(vector).max() or 1)).astype(np.int8))


def unpack(meanings: Sequence[bytes]) -> Floats:
    """Return a row of length 1 for each of these, which `pack` wrote."""
    rows = np.frombuffer(b"".join(meanings), np.int8).reshape(len(meanings), -1)
    return unit(rows.astype(np.float32))


def unit(vectors: Floats) -> Floats:
    """Scale each row to length 1. A row of zeros stays so."""
    return np.asarray(vectors / (np.linalg.norm(vectors, axis=-1, keepdims=True) + 1e-12))


def with_site(page: bytes, site: bytes) -> bytes:
    """Join the meaning of a source's own page with that of its site's other pages, if any."""
    return pack(np.array([1, _SITE_WEIGHT]) @ unpack([page, site])) if any(site) else page


class Centre(Struct, frozen=True):
    """The direction that all of a crawl's sources share, which hides how their topics differ.

    Subtracting the crawl's plain mean would erase the topic of a crawl that has only one. So a
    large topic counts for little more than a small one, and `share`, the part of the direction that
    is removed, nears 1 only as the crawl gets varied.
    """

    direction: list[float]
    share: float

    @classmethod
    def of(cls, vectors: Floats) -> Self:
        sample = vectors[:: 1 + len(vectors) // _MOST_COMPARED]
        weights = distinctness(sample)
        return cls(unit(weights @ sample).tolist(), share_removed(float(weights.sum())))

    def remove_from(self, vectors: Floats) -> Floats:
        """Return what is left of each row, at length 1."""
        return unit(self.subtract_from(vectors))

    def subtract_from(self, vectors: Floats) -> Floats:
        direction = np.array(self.direction, np.float32)
        return vectors - np.multiply.outer(self.share * (vectors @ direction), direction)


def distinctness(vectors: Floats) -> Floats:
    """Return 1 over the number of rows that are like each, so that copies together count once."""
    return np.asarray(1 / ((vectors @ vectors.T).clip(0) ** _SHARPNESS).sum(axis=1).clip(1))


def share_removed(n_distinct: float) -> float:
    """Return how much of what they share is removed from this many distinct sources."""
    return n_distinct**2 / (n_distinct**2 + _SOURCES_FOR_HALF**2)
