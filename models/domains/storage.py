"""A domain model as bytes. Arrays are little-endian, and those of floats are float32."""

import msgspec
import numpy as np
import zstandard

from formgrove.models.arrays import Floats
from formgrove.models.domains.model import DomainModel, Node
from formgrove.models.domains.space import Space, in_bytes
from formgrove.models.domains.vocabulary import Vocabulary
from formgrove.models.domains.weighting import Weighting
from formgrove.models.meaning.vectors import unit

MODEL_VERSION = 3


class _StoredTerms(msgspec.Struct):
    weighting: Weighting
    stems: list[str]
    words: list[str]
    n_page_terms: int
    idf: Floats

    def vocabulary(self) -> Vocabulary:
        return Vocabulary(self.weighting, self.stems, self.words, self.n_page_terms, self.idf)


class _Stored(_StoredTerms):
    n_word_dimensions: int
    directions: bytes
    lengths: Floats
    centres: dict[str, Floats]
    word_scale: float
    nodes: list[Node]


class _StoredByTerm(_StoredTerms):
    """Versions 1 and 2.

    Term `t` has `weights[i]` in `domains[i]`, for `i` from `term_starts[t]` to the next start.
    """

    rarest: float
    focus: Floats
    thresholds: Floats
    term_starts: bytes
    domains: bytes
    weights: Floats
    unknown_focus: float = 1
    word_thresholds: Floats = msgspec.field(default_factory=lambda: np.empty(0))


def encode_model(model: DomainModel) -> bytes:
    space, terms = model.space, model.space.vocabulary
    stored = _Stored(
        *(terms.weighting, terms.stems, terms.words, terms.n_page_terms, terms.idf),
        n_word_dimensions=space.n_word_dimensions,
        directions=space.directions.tobytes(),
        lengths=space.lengths,
        centres=space.centres,
        word_scale=space.word_scale,
        nodes=model.nodes,
    )
    content = msgspec.msgpack.encode(stored, enc_hook=lambda floats: floats.astype("<f4").tobytes())
    return bytes([MODEL_VERSION]) + zstandard.compress(content)


def decode_model(record: bytes) -> DomainModel:
    if not record or not 1 <= record[0] <= MODEL_VERSION:
        raise ValueError(f"not a domain model of version 1 to {MODEL_VERSION}")
    try:
        content = zstandard.decompress(record[1:])
        if record[0] < MODEL_VERSION:
            return _upgraded(msgspec.msgpack.decode(content, type=_StoredByTerm, dec_hook=_floats))
        stored = msgspec.msgpack.decode(content, type=_Stored, dec_hook=_floats)
    except (zstandard.ZstdError, msgspec.DecodeError) as error:
        raise ValueError(f"damaged domain model: {error}") from error
    axes = np.frombuffer(stored.directions, np.int8).reshape(-1, stored.n_word_dimensions)
    space = Space(stored.vocabulary(), axes, stored.lengths, stored.centres, stored.word_scale)
    return DomainModel(space, stored.nodes)


def _upgraded(stored: _StoredByTerm) -> DomainModel:
    """Convert a model of version 1 or 2 to one of words alone, in the span of its centroids.

    Its meanings are dropped, as they can't be compared with the current encoder's.
    """
    thresholds = stored.word_thresholds if stored.word_thresholds.size else stored.thresholds
    starts = np.frombuffer(stored.term_starts, "<i4")[: len(stored.stems) + 1]
    by_term = np.zeros((len(stored.stems), max(1, len(thresholds))), np.float32)
    terms = np.repeat(np.arange(len(stored.stems)), np.diff(starts))
    domains = np.frombuffer(stored.domains, "<i4")
    by_term[terms, domains[: len(terms)]] = stored.weights[: len(terms)]
    stored.idf = np.append(stored.idf * stored.focus, stored.rarest * stored.unknown_focus)
    axes, centroids = np.linalg.qr(unit(by_term.T).T)
    pairs = zip(centroids.T, thresholds.tolist(), strict=False)
    nodes = [Node("domain", centroid, threshold) for centroid, threshold in pairs]
    return DomainModel(Space(stored.vocabulary(), *in_bytes(axes), {}, 1), nodes)


def _floats(_: type, content: bytes) -> Floats:
    return np.frombuffer(content, "<f4")
