"""Cutting text into the tokens that a model knows."""

from collections.abc import Callable
from pathlib import Path

TOKENIZER = "tokenizer.json"
SENTENCEPIECE = "sentencepiece.bpe.model"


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
