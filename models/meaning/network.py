"""Running a prepared model, with CTranslate2."""

from pathlib import Path
from typing import Literal, TypeAlias

import ctranslate2
import numpy as np

from formgrove.models.arrays import Floats
from formgrove.models.meaning.tokens import load_tokenizer
from formgrove.models.meaning.vectors import unit

Pooling: TypeAlias = Literal["mean", "first"]

# Time grows with the tokens read, and a longer passage told topics apart no better.
_MOST_TOKENS = 64


class Network:
    """A model in memory. It runs on one core."""

    def __init__(self, folder: Path, pooling: Pooling) -> None:
        self._tokenize = load_tokenizer(folder, _MOST_TOKENS)
        self._engine = ctranslate2.Encoder(str(folder), compute_type="auto", intra_threads=1)
        self._pooling = pooling

    def run(self, text: str) -> Floats:
        """Return a vector of length 1. On one core, a batch of texts would be no quicker."""
        [states] = np.array(self._engine.forward_batch([self._tokenize(text)]).last_hidden_state)
        return unit(states[0] if self._pooling == "first" else states.mean(axis=0))
