"""What clustering says about a domain, and about a source."""

import msgspec


class Domain(msgspec.Struct):
    """A cluster of sources, described for people."""

    label: str
    terms: list[str]
    """The words that set it apart, the most telling first."""
    typical: list[int]
    """Positions of the sources nearest to its centroid."""
    field_labels: list[str]
    """What its forms most often ask for."""


class Match(msgspec.Struct):
    """Where a source belongs, and why."""

    domain: int | None
    """None when the source fits no domain."""
    nearest: int
    score: float
    """Similarity to the nearest centroid, from 0 to 1. Not a probability."""
    runner_up: int | None
    runner_up_score: float | None
    terms: list[str]
    """The words that most favour the nearest domain over the runner-up."""
