"""The space in which sources are compared: their words, reduced, beside their meaning."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self, TypeAlias

import numpy as np
from numpy.typing import NDArray

from formgrove.models.arrays import TINY, Floats, Integers, Sparse
from formgrove.models.domains import tuning
from formgrove.models.domains.vocabulary import Vocabulary
from formgrove.models.meaning.vectors import distinctness, share_removed, unit, unpack
from formgrove.models.source import Source

Terms: TypeAlias = tuple[Integers, Floats, Floats]
"""The column, weight and direction of each of a source's known terms."""

_ANY_LANGUAGE = ""
_WORD_DIMENSIONS = 32, 256


@dataclass(eq=False)
class Space:
    """Turns a source into a dense vector, whose dot product with another is their similarity.

    The first dimensions are of words, by latent semantic analysis, and the rest are of meaning.
    From each part, what all sources of the language have in common is removed. Otherwise German
    sites would be a topic.
    """

    vocabulary: Vocabulary
    directions: NDArray[np.int8]
    lengths: Floats
    """A term's vector is its row of `directions` times its entry in `lengths`."""
    centres: dict[str, Floats]
    word_scale: float
    """The weight of words beside a meaning of length 1."""

    def __post_init__(self) -> None:
        self.n_word_dimensions: int = self.directions.shape[1]
        self.n_dimensions = len(self.centres.get(_ANY_LANGUAGE, ())) or self.n_word_dimensions

    @classmethod
    def of(cls, vocabulary: Vocabulary, terms: Sparse, sources: Sequence[Source]) -> Self:
        """Fit the space to sources and their `terms`. Meaning is used only if all have one."""
        axes = _main_axes(terms)
        directions, lengths = in_bytes(axes)
        if vocabulary.weighting.paper or not all(source.meaning for source in sources):
            return cls(vocabulary, directions, lengths, {}, 1)
        if len({len(source.meaning) for source in sources}) > 1:
            raise ValueError("the sources' meanings are from different encoders")
        words, meanings = terms @ axes, unpack([source.meaning for source in sources])
        languages = np.array([source.language for source in sources])
        weights = distinctness(meanings)
        of_words, of_meanings = (_centres(part, weights, languages) for part in (words, meanings))
        centres = {name: np.append(of_words[name], of_meanings[name]) for name in of_words}
        ratio = math.sqrt((1 - tuning.MEANING_SHARE) / tuning.MEANING_SHARE)
        usual_length = float(np.linalg.norm(words, axis=1).mean())
        return cls(vocabulary, directions, lengths, centres, ratio / (usual_length + TINY))

    @property
    def has_meaning(self) -> bool:
        return bool(self.centres)

    @property
    def across_languages(self) -> slice:
        """The dimensions in which sources of different languages can be alike, if any can."""
        return slice(self.n_word_dimensions if self.has_meaning else 0, None)

    def vector(self, source: Source) -> Floats:
        """Return a vector of length 1, or shorter if it is of words alone and some are unknown."""
        _, weights, directions = self.terms_of(source)
        return self.joined(weights @ directions, source.language, source.meaning)

    def terms_of(self, source: Source) -> Terms:
        columns, weights = self.vocabulary.vector(source)
        return columns, weights * self.lengths[columns], self.directions[columns].astype(np.float32)

    def joined(self, words: Floats, language: str, meaning: bytes) -> Floats:
        """Return the vector of a source with this meaning, whose terms add up to `words`."""
        if not self.centres:
            return words
        centre = self.centres.get(language, self.centres[_ANY_LANGUAGE])
        of_words, of_meaning = centre[: len(words)], centre[len(words) :]
        words = words - (words @ of_words) * of_words
        if not meaning:
            return np.append(words, np.zeros_like(of_meaning))
        if len(meaning) != len(of_meaning):
            raise ValueError("the source's meaning is from another encoder than the model's")
        [row] = unpack([meaning])
        return unit(np.append(words * self.word_scale, unit(row - (row @ of_meaning) * of_meaning)))

    def centred(self, meanings: Floats) -> Floats:
        """Return rows of meaning, less what all sources have in common."""
        centre = self.centres[_ANY_LANGUAGE][self.n_word_dimensions :]
        return unit(meanings - np.outer(meanings @ centre, centre))


def in_bytes(rows: Floats) -> tuple[NDArray[np.int8], Floats]:
    """Return each row in one byte a dimension, and the factor that restores it."""
    lengths = (np.abs(rows).max(axis=1, initial=0) / 127 + TINY).astype(np.float32)
    return np.rint(rows / lengths[:, None]).astype(np.int8), lengths


def _main_axes(terms: Sparse) -> Floats:
    """Return a row for each term, and a column for each direction in which sources most vary."""
    from sklearn.utils.extmath import randomized_svd  # Slow to load, and only fitting needs it.

    if not terms.nnz:
        return np.zeros((terms.shape[1], 1), np.float32)
    n_axes = int(np.clip(terms.shape[0] // tuning.SOURCES_PER_DIMENSION, *_WORD_DIMENSIONS))
    _, strengths, axes = randomized_svd(terms, min(n_axes, *terms.shape), n_iter=3, random_state=0)
    return np.asarray(axes[strengths > strengths[0] / 1000].T, np.float32)


def _centres(vectors: Floats, weights: Floats, languages: Integers) -> dict[str, Floats]:
    """Return the direction that each language's sources share, shorter if less is to be removed.

    A language with few distinct sources may have only one topic, so its direction is shrunk towards
    the whole crawl's.
    """
    length = math.sqrt(share_removed(float(weights.sum())))
    prior = tuning.SOURCES_FOR_OWN_CENTRE * (weights @ vectors) / weights.sum()
    return {
        name: length * unit(prior + (weights * (languages == name)) @ vectors).astype(np.float32)
        for name in (_ANY_LANGUAGE, *sorted(set(languages.tolist())))
    }
