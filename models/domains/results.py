"""What clustering says about a domain, and about a source."""

import msgspec


class LabelOption(msgspec.Struct, array_like=True):
    """A word that could label a domain."""

    word: str
    phrase: str
    """The word, with the one that it nearly always stands beside."""
    merit: float
    """How well it tells the domain from the others."""
    use: float
    """How far members use it to name themselves and their fields."""


class Domain(msgspec.Struct):
    """A cluster of sources, described for people."""

    label: str
    terms: list[str]
    """The words that set it apart, the most telling first."""
    typical: list[int]
    """Positions of the sources nearest to its centroid."""
    field_labels: list[str]
    """What its forms most often ask for."""
    label_options: list[LabelOption] = []
    """What the label was chosen from."""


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
    without_pin: int | None = None
    """For a pinned source, the domain that it would be in otherwise."""
