"""Runs of five letters, which find "search" in "txtsearchbox" and need no stemmer."""

import math
from collections.abc import Mapping

from formgrove.models.native import compiled_if_built


def pieces_of(words: list[str]) -> set[str]:
    """Return the words' distinct pieces, in which `<` and `>` mark where a word starts and ends.

    >>> sorted(pieces_of(["go", "find"]))
    ['<find', '<go>', 'find>']
    """
    marked = [f"<{word}>" for word in set(words)]
    return {word[at : at + 5] for word in marked for at in range(max(1, len(word) - 4))}


@compiled_if_built
class PieceWeights:
    """A weight for each known piece."""

    def __init__(self, weights: Mapping[str, float]) -> None:
        self._weights = weights

    def score(self, words: list[str]) -> float:
        """Return the sum of the pieces' weights, over the square root of their number."""
        pieces = pieces_of(words)
        total: float = sum(filter(None, map(self._weights.get, pieces)))
        return total / math.sqrt(len(pieces) or 1)
