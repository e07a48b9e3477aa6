"""Running a prepared model, with CTranslate2."""

from collections import defaultdict
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Literal, TypeAlias

import ctranslate2
import numpy as np

from formgrove.models.arrays import Floats
from formgrove.models.meaning.tokens import load_tokenizer
from formgrove.models.meaning.vectors import unit

Pooling: TypeAlias = Literal["mean", "first"]

# Time grows with the tokens read, and longer passages separate topics no better.
_MOST_TOKENS = 64
_TOKENS_AT_ONCE = 512


class Network:
    """A model in memory. It runs on up to `cores` cores, which share one copy of it."""

    def __init__(self, folder: Path, pooling: Pooling, cores: int = 1) -> None:
        self._tokenize = load_tokenizer(folder, _MOST_TOKENS)
        self._engine = ctranslate2.Encoder(
            str(folder), compute_type="auto", inter_threads=cores, intra_threads=1
        )
        self._threads = ThreadPoolExecutor(cores)
        self._pooling = pooling

    def run(self, texts: Sequence[str]) -> list[Floats]:
        """Return a vector of length 1 for each text.

        Texts of equal length go through the model together, so that none needs padding.
        """
        tokens = {text: self._tokenize(text) for text in texts}
        by_length: dict[int, list[str]] = defaultdict(list)
        for text in tokens:
            by_length[len(tokens[text])].append(text)
        batches = [
            alike[start : start + _TOKENS_AT_ONCE // length]
            for length, alike in sorted(by_length.items(), reverse=True)
            for start in range(0, len(alike), _TOKENS_AT_ONCE // length)
        ]
        results = self._threads.map(self._run_batch, ([*map(tokens.get, b)] for b in batches))
        vectors = {
            text: vector
            for batch, rows in zip(batches, results, strict=True)
            for text, vector in zip(batch, rows, strict=True)
        }
        return [vectors[text] for text in texts]

    def _run_batch(self, batch: object) -> Floats:
        states = np.array(self._engine.forward_batch(batch).last_hidden_state)
        return unit(states[:, 0] if self._pooling == "first" else states.mean(axis=1))
