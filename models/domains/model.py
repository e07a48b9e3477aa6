"""Live assignment: the centroids of one clustering, and their stored form."""

import math
from collections.abc import Sequence
from typing import TypeAlias

import msgspec
import numpy as np
import zstandard

from formgrove.models.arrays import UNASSIGNED, Floats, Integers, Mask, Sparse
from formgrove.models.domains import tuning
from formgrove.models.domains.examples import Examples
from formgrove.models.domains.results import Match
from formgrove.models.domains.term_index import Overlap, StrayPins, TermIndex
from formgrove.models.domains.vectors.vocabulary import Vocabulary
from formgrove.models.domains.vectors.weighting import Weighting
from formgrove.models.meaning.vectors import Centre, unit, unpack
from formgrove.models.source import Source

MODEL_VERSION = 2
_DECIDING_TERMS = 5
_SAME_SOURCE = 0.999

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
    stray_pins: StrayPins | None = None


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
        stray_pins: StrayPins | None = None,
    ) -> None:
        self.vocabulary = vocabulary
        self.thresholds = thresholds.astype("<f4")
        self._index = TermIndex(
            term_starts, domains, weights, self.n_domains, len(vocabulary.stems)
        )
        self.word_thresholds = self.thresholds if word_thresholds is None else word_thresholds
        self.examples = list(examples)
        self.set_stray_pins(stray_pins)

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

        shape = (self.n_domains, len(self._index.starts) - 1)
        return sparse.csc_array(
            (self._index.weights, self._index.rows, self._index.starts), shape
        ).tocsr()

    def match(self, source: Source) -> Match:
        """Find the source's nearest domain, and whether it fits there."""
        return self.explained(self.match_vector(*self.vocabulary.vector(source)), source.meaning)

    def explained(self, match: Match, meaning: bytes) -> Match:
        """Add the members of the match's domain that are nearest to this meaning."""
        if meaning and self.examples:
            domain = match.nearest if match.domain is None else match.domain
            match.members = self.examples[domain].nearest_to(meaning)
        return match

    def match_among(self, source: Source, domains: Sequence[int]) -> Match:
        """Explain a source as a member of the nearest of `domains`, even if another is nearer."""
        match = self.match_vector(*self.vocabulary.vector(source), among=domains)
        return self.explained(match, source.meaning)

    def scores(self, source: Source) -> Floats:
        """Return a stored source's similarity to each domain, leaving out any pin of its own."""
        columns, weights = self.vocabulary.vector(source)
        return self._scores(
            columns, weights, self._index.overlap(columns, weights), is_stored=True
        )[0]

    def match_vector(self, columns: Integers, weights: Floats, among: Sequence[int] = ()) -> Match:
        """Match a source that is already a vector over this model's vocabulary."""
        if not self.n_domains:
            return Match(None, UNASSIGNED, 0.0, None, None, [])
        terms, domains, products = overlap = self._index.overlap(columns, weights)
        scores, fits = self._scores(columns, weights, overlap, is_stored=bool(among))
        ranked = np.argsort(-scores, kind="stable").tolist()
        nearest = next(at for at in ranked if not among or at in among)
        runner_up = next((at for at in ranked if at != nearest and at not in among), None)
        sides = np.zeros(self.n_domains)
        sides[nearest], sides[[] if runner_up is None else runner_up] = 1, -1
        is_word = columns < len(self.vocabulary.stems)
        favour = np.bincount(terms, products * sides[domains], len(columns)) * is_word
        deciding = np.argsort(-favour, kind="stable")[: 6 * _DECIDING_TERMS]
        words = (self.vocabulary.words[at] for at in columns[deciding[favour[deciding] > 0]])
        return Match(
            domain=nearest if among or fits[nearest] else None,
            nearest=nearest,
            score=float(scores[nearest]),
            runner_up=runner_up,
            runner_up_score=None if runner_up is None else float(scores[runner_up]),
            terms=list(dict.fromkeys(filter(None, words)))[:_DECIDING_TERMS],
        )

    def set_stray_pins(self, pins: StrayPins | None) -> None:
        """Let these pins draw the sources that are very like them to their domains."""
        self.stray_pins = pins
        self._pin_index = pins.index(len(self.vocabulary.stems)) if pins else None

    def _scores(
        self, columns: Integers, weights: Floats, overlap: Overlap, *, is_stored: bool
    ) -> tuple[Floats, Mask]:
        """Return the source's similarity to each domain, and whether that is enough to fit.

        One stray pin draws a source that fits no domain. It takes two to draw one that does, so
        that putting one source right never moves its neighbour.
        """
        by_words = self._lacks_meaning(columns)
        thresholds = self.word_thresholds if by_words else self.thresholds
        scores = self._index.cosines(overlap, by_words=by_words)
        fits = scores >= thresholds
        if not (self.stray_pins and self._pin_index):
            return scores, fits
        cosines = self._pin_index.cosines(
            self._pin_index.overlap(columns, weights), by_words=by_words
        )
        if is_stored:
            cosines[cosines > _SAME_SOURCE] = 0
        domains, by_pins = np.array(self.stray_pins.domains), np.zeros(self.n_domains)
        if fits[scores.argmax()]:
            order = np.argsort(-cosines, kind="stable")
            cosines[order[np.unique(domains[order], return_index=True)[1]]] = 0
            cosines **= tuning.PIN_POWER
        np.maximum.at(by_pins, domains, cosines)
        return np.maximum(scores, by_pins), fits | (by_pins >= tuning.PIN_SCORE_SHARE * thresholds)

    def _lacks_meaning(self, columns: Integers) -> bool:
        return self.has_meaning and bool((columns < len(self.vocabulary.stems)).all())

    def closeness(self, domain: int, meanings: Sequence[bytes]) -> list[float]:
        """Return the cosine of each meaning with the domain's. A model of words gives none."""
        centre, starts = self.vocabulary.centre, self._index.starts[len(self.vocabulary.stems) :]
        if not (centre and meanings):
            return []
        dimensions = np.repeat(np.arange(len(starts) - 1), np.diff(starts))
        weights = self._index.weights[starts[0] :] * (self._index.rows[starts[0] :] == domain)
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
        terms += [(str(at), False) for at in range(len(self._index.starts) - 1 - len(terms))]
        columns = np.repeat(np.arange(len(terms)), np.diff(self._index.starts))
        centroids: list[_Centroid] = [{} for _ in range(self.n_domains)]
        for column, domain, weight in zip(
            columns, self._index.rows, self._index.weights, strict=True
        ):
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
            term_starts=self._index.starts.tobytes(),
            domains=self._index.rows.tobytes(),
            weights=self._index.weights.tobytes(),
            unknown_focus=vocabulary.unknown_focus,
            centre=vocabulary.centre,
            word_thresholds=self.word_thresholds.astype("<f4").tobytes(),
            examples=self.examples,
            stray_pins=self.stray_pins,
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
            stored.stray_pins,
        )


def _cosine(one: _Centroid, other: _Centroid) -> float:
    lengths = math.hypot(*one.values()) * math.hypot(*other.values())
    return sum(weight * other.get(term, 0) for term, weight in one.items()) / (lengths or 1)
