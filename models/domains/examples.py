"""Example members of each domain, which explain a match that rests on meaning and not words."""

from collections.abc import Mapping, Sequence
from functools import cached_property

import numpy as np
from msgspec import Struct

from formgrove.models.arrays import Floats
from formgrove.models.meaning.vectors import unpack
from formgrove.models.source import Source

_MOST_EXAMPLES = 64
_SHOWN = 3


class Examples(Struct, dict=True):
    """Some members of one domain: a number by which each is known, and its meaning."""

    numbers: list[int]
    meanings: list[bytes]

    @classmethod
    def of(cls, members: Mapping[int, Source]) -> "Examples":
        """Take an even spread of those that have a meaning."""
        numbers = [number for number, source in members.items() if source.meaning]
        spread = numbers[:: 1 + len(numbers) // _MOST_EXAMPLES]
        return cls(spread, [members[number].meaning for number in spread])

    def nearest_to(self, meaning: bytes) -> list[int]:
        """Return up to three, the nearest first. A source is no example for itself."""
        if not self.meanings:
            return []
        order = np.argsort(-(self._vectors @ unpack([meaning])[0]), kind="stable").tolist()
        return [self.numbers[at] for at in order if self.meanings[at] != meaning][:_SHOWN]

    def renumbered(self, numbers: Sequence[int]) -> "Examples":
        return Examples([numbers[at] for at in self.numbers], self.meanings)

    @cached_property
    def _vectors(self) -> Floats:
        return unpack(self.meanings)
