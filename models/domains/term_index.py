"""Vectors indexed by term, so that comparing a source with them costs only what its words touch."""

from typing import NamedTuple

import msgspec
import numpy as np

from formgrove.models.arrays import TINY, Floats, Integers, Sparse


class Overlap(NamedTuple):
    """For each term that a source shares with a row: its place in the source, that row, and the
    product of their weights."""

    terms: Integers
    rows: Integers
    products: Floats


class TermIndex:
    """Term `t` has `weights[i]` in `rows[i]`, for `i` from `starts[t]` to the next start."""

    def __init__(
        self, starts: Integers, rows: Integers, weights: Floats, n_rows: int, n_words: int
    ) -> None:
        """The first `n_words` terms are words, and the rest are the dimensions of meaning."""
        self.starts, self.rows = starts.astype("<i4"), rows.astype("<i4")
        self.weights = weights.astype("<f4")
        self.n_rows = n_rows
        words = slice(self.starts[n_words])
        self._word_lengths = np.sqrt(
            np.bincount(self.rows[words], self.weights[words] ** 2, n_rows) + TINY
        )

    def overlap(self, columns: Integers, weights: Floats) -> Overlap:
        starts = self.starts[columns]
        lengths = self.starts[columns + 1] - starts
        terms = np.repeat(np.arange(len(columns)), lengths)
        entries = np.arange(len(terms)) + (starts - lengths.cumsum() + lengths)[terms]
        return Overlap(terms, self.rows[entries], self.weights[entries] * weights[terms])

    def cosines(self, overlap: Overlap, *, by_words: bool) -> Floats:
        """Return the source's cosine with each row, or `by_words` with each row's words alone."""
        sums = np.bincount(overlap.rows, overlap.products, self.n_rows)
        return np.asarray(sums / self._word_lengths if by_words else sums).clip(0, 1).round(6)


class StrayPins(msgspec.Struct, array_like=True):
    """Pinned sources that their domains' centroids would not take, as a `TermIndex` in bytes."""

    domains: list[int]
    starts: bytes
    rows: bytes
    weights: bytes

    @classmethod
    def of(cls, vectors: Sparse, domains: list[int]) -> "StrayPins":
        by_term = vectors.tocsc()
        starts, rows = (
            array.astype("<i4").tobytes() for array in (by_term.indptr, by_term.indices)
        )
        return cls(domains, starts, rows, by_term.data.astype("<f4").tobytes())

    def index(self, n_words: int) -> TermIndex:
        starts, rows = np.frombuffer(self.starts, "<i4"), np.frombuffer(self.rows, "<i4")
        return TermIndex(
            starts, rows, np.frombuffer(self.weights, "<f4"), len(self.domains), n_words
        )
