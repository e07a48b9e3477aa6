"""Live assignment: the centroids of one clustering, and their stored form."""

import math
from collections.abc import Sequence
from typing import TypeAlias

import msgspec
import numpy as np
import zstandard

from formgrove.models.arrays import TINY, UNASSIGNED, Floats, Integers, Sparse
from formgrove.models.domains.examples import Examples
from formgrove.models.domains.results import Match
from formgrove.models.domains.vectors.vocabulary import Vocabulary
from formgrove.models.domains.vectors.weighting import Weighting
from formgrove.models.meaning.vectors import Centre, unit, unpack
from formgrove.models.source import Source

MODEL_VERSION = 2
_DECIDING_TERMS = 5

_Centroid: TypeAlias = dict[tuple[str, bool], float]


class _Stored(msgspec.Struct):
    """Arrays are little-endian, four bytes to a value."""

    weighting: Weighting
    stems: list[str]
    words: list[str]
    n_page_terms: int
    idf: bytes
    rarest: float
    focus: bytes
    thresholds: bytes
    term_starts: bytes
    domains: bytes
    weights: bytes
    # Version 2 added the rest.
    unknown_focus: float = 1
    centre: Centre | None = None
    word_thresholds: bytes = b""
    examples: list[Examples] = []


class DomainModel:
    """Centroids, indexed by term so that a match costs only what the source's words touch.

    Term `t` has `weights[i]` in `domains[i]`, for `i` from `term_starts[t]` to the next start.
    A source fits its nearest domain when it scores at least that domain's threshold.

    A model that was fitted with meaning also matches a source that has none yet. It is compared
    with the centroids' words alone, and held to `word_thresholds`.
    """

    def __init__(
        self,
        vocabulary: Vocabulary,
        thresholds: Floats,
        term_starts: Integers,
        domains: Integers,
        weights: Floats,
        word_thresholds: Floats | None = None,
        examples: Sequence[Examples] = (),
    ) -> None:
        self.vocabulary = vocabulary
        self.thresholds = thresholds.astype("<f4")
        self._term_starts = term_starts.astype("<i4")
        self._domains = domains.astype("<i4")
        self._weights = weights.astype("<f4")
        self.word_thresholds = self.thresholds if word_thresholds is None else word_thresholds
        self.examples = list(examples)
        words = slice(self._term_starts[len(vocabulary.stems)])
        squares = np.bincount(self._domains[words], self._weights[words] ** 2, self.n_domains)
        self._word_lengths = np.sqrt(squares + TINY)

    @property
    def has_meaning(self) -> bool:
        return self.vocabulary.centre is not None

    @property
    def n_domains(self) -> int:
        return len(self.thresholds)

    @property
    def centroids(self) -> Sparse:
        """A row for each domain, and a column for each term of the vocabulary."""
        from scipy import sparse  # Slow to load, and live assignment has no need of it.

        shape = (self.n_domains, len(self._term_starts) - 1)
        return sparse.csc_array((self._weights, self._domains, self._term_starts), shape).tocsr()

    def match(self, source: Source) -> Match:
        """Find the source's nearest domain, and whether it fits there."""
        return self.explained(self.match_vector(*self.vocabulary.vector(source)), source.meaning)

    def explained(self, match: Match, meaning: bytes) -> Match:
        """Add the members of the match's domain that are nearest to this meaning."""
        if meaning and self.examples:
            domain = match.nearest if match.domain is None else match.domain
            match.members = self.examples[domain].nearest_to(meaning)
        return match

    def match_vector(self, columns: Integers, weights: Floats) -> Match:
        """Match a source that is already a vector over this model's vocabulary."""
        if not self.n_domains:
            return Match(None, UNASSIGNED, 0.0, None, None, [])
        is_word = columns < len(self.vocabulary.stems)
        starts = self._term_starts[columns]
        lengths = self._term_starts[columns + 1] - starts
        terms = np.repeat(np.arange(len(columns)), lengths)
        entries = np.arange(len(terms)) + (starts - lengths.cumsum() + lengths)[terms]
        domains, products = self._domains[entries], self._weights[entries] * weights[terms]
        scores, thresholds = np.bincount(domains, products, self.n_domains), self.thresholds
        if self.has_meaning and is_word.all():
            scores, thresholds = scores / self._word_lengths, self.word_thresholds
        scores = scores.clip(0, 1).round(6)
        nearest, *others = np.argsort(-scores, kind="stable")[:2].tolist()
        runner_up = others[0] if others else None
        sides = np.zeros(self.n_domains)
        sides[nearest], sides[others] = 1, -1
        favour = np.bincount(terms, products * sides[domains], len(columns)) * is_word
        deciding = np.argsort(-favour, kind="stable")[: 6 * _DECIDING_TERMS]
        words = (self.vocabulary.words[at] for at in columns[deciding[favour[deciding] > 0]])
        return Match(
            domain=nearest if scores[nearest] >= thresholds[nearest] else None,
            nearest=nearest,
            score=float(scores[nearest]),
            runner_up=runner_up,
            runner_up_score=None if runner_up is None else float(scores[runner_up]),
            terms=list(dict.fromkeys(filter(None, words)))[:_DECIDING_TERMS],
        )

    def closeness(self, domain: int, meanings: Sequence[bytes]) -> list[float]:
        """Return the cosine of each meaning with the domain's. A model of words gives none."""
        centre, starts = self.vocabulary.centre, self._term_starts[len(self.vocabulary.stems) :]
        if not (centre and meanings):
            return []
        dimensions = np.repeat(np.arange(len(starts) - 1), np.diff(starts))
        weights = self._weights[starts[0] :] * (self._domains[starts[0] :] == domain)
        centroid = unit(np.bincount(dimensions, weights, len(starts) - 1).astype(float))
        return [*map(float, centre.remove_from(unpack(meanings)) @ centroid)]

    def movement(self, earlier: "DomainModel", was: Sequence[int | None]) -> list[float]:
        """Return 1 less the cosine between each centroid and the one that it `was` in `earlier`."""
        old = earlier._centroids()
        return [
            1.0 if at is None else round(max(0, 1 - _cosine(new, old[at])), 4)
            for new, at in zip(self._centroids(), was, strict=True)
        ]

    def _centroids(self) -> list[_Centroid]:
        vocabulary = self.vocabulary
        terms = [(stem, at < vocabulary.n_page_terms) for at, stem in enumerate(vocabulary.stems)]
        terms += [(str(at), False) for at in range(len(self._term_starts) - 1 - len(terms))]
        columns = np.repeat(np.arange(len(terms)), np.diff(self._term_starts))
        centroids: list[_Centroid] = [{} for _ in range(self.n_domains)]
        for column, domain, weight in zip(columns, self._domains, self._weights, strict=True):
            centroids[domain][terms[column]] = float(weight)
        return centroids

    def to_bytes(self) -> bytes:
        """Encode as a version byte, then zstd-compressed MessagePack."""
        vocabulary = self.vocabulary
        stored = _Stored(
            weighting=vocabulary.weighting,
            stems=vocabulary.stems,
            words=vocabulary.words,
            n_page_terms=vocabulary.n_page_terms,
            idf=vocabulary.idf.astype("<f4").tobytes(),
            rarest=vocabulary.rarest,
            focus=vocabulary.focus.astype("<f4").tobytes(),
            thresholds=self.thresholds.tobytes(),
            term_starts=self._term_starts.tobytes(),
            domains=self._domains.tobytes(),
            weights=self._weights.tobytes(),
            unknown_focus=vocabulary.unknown_focus,
            centre=vocabulary.centre,
            word_thresholds=self.word_thresholds.astype("<f4").tobytes(),
            examples=self.examples,
        )
        return bytes([MODEL_VERSION]) + zstandard.compress(msgspec.msgpack.encode(stored))

    @classmethod
    def from_bytes(cls, record: bytes) -> "DomainModel":
        """Decode what `to_bytes` wrote. Raises ValueError for anything else."""
        if not record or not 1 <= record[0] <= MODEL_VERSION:
            raise ValueError(f"not a domain model of version 1 to {MODEL_VERSION}")
        try:
            stored = msgspec.msgpack.decode(zstandard.decompress(record[1:]), type=_Stored)
        except (zstandard.ZstdError, msgspec.DecodeError) as error:
            raise ValueError(f"damaged domain model: {error}") from error
        return cls(
            Vocabulary(
                stored.weighting,
                stored.stems,
                stored.words,
                stored.n_page_terms,
                np.frombuffer(stored.idf, "<f4"),
                stored.rarest,
                np.frombuffer(stored.focus, "<f4"),
                stored.unknown_focus,
                stored.centre,
            ),
            np.frombuffer(stored.thresholds, "<f4"),
            np.frombuffer(stored.term_starts, "<i4"),
            np.frombuffer(stored.domains, "<i4"),
            np.frombuffer(stored.weights, "<f4"),
            np.frombuffer(stored.word_thresholds or stored.thresholds, "<f4"),
            stored.examples,
        )


def _cosine(one: _Centroid, other: _Centroid) -> float:
    lengths = math.hypot(*one.values()) * math.hypot(*other.values())
    return sum(weight * other.get(term, 0) for term, weight in one.items()) / (lengths or 1)
