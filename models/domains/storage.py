"""A domain model as bytes. Arrays are little-endian."""

from typing import Any

import msgspec
import numpy as np
import zstandard

from formgrove.models.domains.examples import Examples
from formgrove.models.domains.model import DomainModel, Node
from formgrove.models.domains.results import Level
from formgrove.models.domains.space import Space, in_bytes
from formgrove.models.domains.vocabulary import Vocabulary
from formgrove.models.domains.weighting import Weighting
from formgrove.models.meaning.vectors import unit

MODEL_VERSION = 3


class _StoredNode(msgspec.Struct, array_like=True):
    level: Level
    direction: bytes
    threshold: float
    word_threshold: float
    parent: int | None
    is_declared: bool
    examples: Examples | None
    pins: dict[str, bytes]


class _StoredTerms(msgspec.Struct):
    weighting: Weighting
    stems: list[str]
    words: list[str]
    n_page_terms: int
    idf: bytes


class _Stored(_StoredTerms):
    n_word_dimensions: int
    directions: bytes
    lengths: bytes
    centres: dict[str, bytes]
    word_scale: float
    nodes: list[_StoredNode]


class _StoredByTerm(_StoredTerms):
    """Versions 1 and 2.

    Term `t` has `weights[i]` in `domains[i]`, for `i` from `term_starts[t]` to the next start.
    """

    rarest: float
    focus: bytes
    thresholds: bytes
    term_starts: bytes
    domains: bytes
    weights: bytes
    unknown_focus: float = 1
    word_thresholds: bytes = b""


def encode_model(model: DomainModel) -> bytes:
    space, terms = model.space, model.space.vocabulary
    stored = _Stored(
        *(terms.weighting, terms.stems, terms.words, terms.n_page_terms, _bytes(terms.idf)),
        n_word_dimensions=space.n_word_dimensions,
        directions=space.directions.tobytes(),
        lengths=_bytes(space.lengths),
        centres={language: _bytes(centre) for language, centre in space.centres.items()},
        word_scale=space.word_scale,
        nodes=[_StoredNode(**_converted(vars(node), _bytes)) for node in model.nodes],
    )
    return bytes([MODEL_VERSION]) + zstandard.compress(msgspec.msgpack.encode(stored))


def decode_model(record: bytes) -> DomainModel:
    if not record or not 1 <= record[0] <= MODEL_VERSION:
        raise ValueError(f"not a domain model of version 1 to {MODEL_VERSION}")
    try:
        content = zstandard.decompress(record[1:])
        if record[0] < MODEL_VERSION:
            return _upgraded(msgspec.msgpack.decode(content, type=_StoredByTerm))
        stored = msgspec.msgpack.decode(content, type=_Stored)
    except (zstandard.ZstdError, msgspec.DecodeError) as error:
        raise ValueError(f"damaged domain model: {error}") from error
    space = Space(
        _vocabulary(stored, _floats(stored.idf)),
        np.frombuffer(stored.directions, np.int8).reshape(-1, stored.n_word_dimensions),
        _floats(stored.lengths),
        {language: _floats(centre) for language, centre in stored.centres.items()},
        stored.word_scale,
    )
    nodes = (_converted(msgspec.structs.asdict(node), _floats) for node in stored.nodes)
    return DomainModel(space, [Node(**fields) for fields in nodes])


def _upgraded(stored: _StoredByTerm) -> DomainModel:
    """Convert a model of version 1 or 2 to one of words alone, in the span of its centroids.

    Its meanings are dropped, as they can't be compared with the current encoder's.
    """
    thresholds = _floats(stored.word_thresholds or stored.thresholds)
    starts = np.frombuffer(stored.term_starts, "<i4")[: len(stored.stems) + 1]
    by_term = np.zeros((len(stored.stems), max(1, len(thresholds))), np.float32)
    terms = np.repeat(np.arange(len(stored.stems)), np.diff(starts))
    domains = np.frombuffer(stored.domains, "<i4")
    by_term[terms, domains[: len(terms)]] = _floats(stored.weights)[: len(terms)]
    idf = _floats(stored.idf) * _floats(stored.focus)
    vocabulary = _vocabulary(stored, np.append(idf, stored.rarest * stored.unknown_focus))
    axes, centroids = np.linalg.qr(unit(by_term.T).T)
    return DomainModel(
        Space(vocabulary, *in_bytes(axes), {}, 1),
        [
            Node("domain", c, float(least))
            for c, least in zip(centroids.T, thresholds, strict=False)
        ],
    )


def _vocabulary(stored: _StoredTerms, idf: Any) -> Vocabulary:
    return Vocabulary(stored.weighting, stored.stems, stored.words, stored.n_page_terms, idf)


def _converted(node: dict[str, Any], convert: Any) -> dict[str, Any]:
    pins = {url: convert(vector) for url, vector in node["pins"].items()}
    return node | {"direction": convert(node["direction"]), "pins": pins}


def _bytes(values: Any) -> bytes:
    return np.asarray(values, "<f4").tobytes()


def _floats(content: bytes) -> Any:
    return np.frombuffer(content, "<f4")
