"""Running a prepared model: cutting text into its tokens, and passing those to CTranslate2."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import chain
from pathlib import Path
from typing import Literal, TypeAlias

import ctranslate2
import numpy as np

from formgrove.models.arrays import Floats
from formgrove.models.meaning.vectors import unit

Pooling: TypeAlias = Literal["mean", "first"]

# Time grows with the tokens read, and longer passages separate topics no better.
_MOST_TOKENS = 64
_TOKENS_AT_ONCE = 512
TOKENIZER = "tokenizer.json"
SENTENCEPIECE = "sentencepiece.bpe.model"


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
        vectors = dict(zip(chain(*batches), chain(*results), strict=True))
        return [vectors[text] for text in texts]

    def _run_batch(self, batch: object) -> Floats:
        states = np.array(self._engine.forward_batch(batch).last_hidden_state)
        return unit(states[:, 0] if self._pooling == "first" else states.mean(axis=1))


def load_tokenizer(folder: Path, most: int) -> Callable[[str], list[str]]:
    """Return a function that gives up to `most` tokens of a text, between start and end marks.

    Most multilingual models ship XLM-RoBERTa's vocabulary in both forms. SentencePiece is then
    preferred, as `tokenizers` takes 250 MB more for the same tokens.
    """
    if (folder / SENTENCEPIECE).is_file():
        from sentencepiece import SentencePieceProcessor

        pieces = SentencePieceProcessor(model_file=str(folder / SENTENCEPIECE))
        return lambda text: ["<s>", *pieces.encode(text, out_type=str)[: most - 2], "</s>"]

    from tokenizers import Tokenizer, Truncation

    tokenizer = Tokenizer.from_file(str(folder / TOKENIZER)).compile()

    def tokenize(text: str) -> list[str]:
        # With `encode_special_tokens`, a crawled "[SEP]" is text like any other.
        encoding = tokenizer.encode(
            text, encode_special_tokens=True, padding=None, truncation=Truncation(most)
        )
        return [tokenizer.id_to_token(token) or "" for token in encoding.ids]

    return tokenize


def read_vocabulary(folder: Path, size: int) -> list[str]:
    """Return each token by its number. A model may have more embeddings than tokens."""
    from tokenizers import Tokenizer

    tokenizer = Tokenizer.from_file(str(folder / TOKENIZER)).compile()
    return [tokenizer.id_to_token(token) or f"<unused {token}>" for token in range(size)]
