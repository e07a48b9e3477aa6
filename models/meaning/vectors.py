"""Meanings as they are stored and compared. This needs only numpy."""

from collections.abc import Sequence
from typing import Self

import numpy as np
from msgspec import Struct

from formgrove.models.arrays import Floats

_MOST_COMPARED = 1000
# Raising similarities to this power leaves those within a topic, and little of the others.
_SHARPNESS = 4
# With this many distinct sources, half of what they have in common is removed.
_SOURCES_FOR_HALF = 20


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
        # Each source shares one vote with the sources like it.
        votes = 1 / ((sample @ sample.T).clip(0) ** _SHARPNESS).sum(axis=1).clip(1)
        n_distinct = float(votes.sum())
        share = n_distinct**2 / (n_distinct**2 + _SOURCES_FOR_HALF**2)
        return cls(unit(votes @ sample).tolist(), share)

    def remove_from(self, vectors: Floats) -> Floats:
        """Return what is left of each row, at length 1."""
        return unit(self.subtract_from(vectors))

    def subtract_from(self, vectors: Floats) -> Floats:
        direction = np.array(self.direction, np.float32)
        return vectors - np.multiply.outer(self.share * (vectors @ direction), direction)
