"""What clustering says about a topic, and about a source."""

from collections.abc import Sequence
from functools import cached_property
from typing import Literal, TypeAlias

import msgspec
import numpy as np

from formgrove.models.arrays import Floats
from formgrove.models.meaning.vectors import unpack

Level: TypeAlias = Literal["broad", "domain", "narrow"]
_SHOWN = 3


class Domain(msgspec.Struct):
    """A topic, described for people. It is a domain, or lies above or below some."""

    label: str
    terms: list[str]
    """The words that set it apart, the most telling first."""
    typical: list[int]
    """Positions of the sources nearest to its centroid."""
    field_labels: list[str]
    """What its forms most often ask for."""
    size: int = 0
    level: Level = "domain"
    parent: int | None = None
    """The position of the topic that it lies in."""
    label_options: dict[str, float] = {}
    """Subjects and telling words that could label it, with how much more its members use each."""


class Match(msgspec.Struct):
    """Where a source belongs, and why."""

    domain: int | None
    """None when the source fits no domain."""
    nearest: int
    """-1 if the model has no domains."""
    score: float
    """Similarity to the nearest centroid, from 0 to 1. Not a probability."""
    runner_up: int | None
    runner_up_score: float | None
    terms: list[str]
    """The words that most favour the nearest domain over the runner-up."""
    members: list[int] = []
    """Positions of up to three members of its domain, or of the nearest, like it in meaning."""
    topics: list[int] = []
    """From the broadest to the narrowest. `domain` is one of them."""
    found: int | None = None
    """The narrowest topic that it would be in with no declared topics or pins."""


class Examples(msgspec.Struct, dict=True):
    """Some members of one domain: a number by which each is known, and its meaning."""

    numbers: list[int]
    meanings: list[bytes]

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
