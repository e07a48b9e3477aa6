"""What the detector reports."""

from typing import Literal, TypeAlias

from msgspec import Struct

Measure: TypeAlias = Literal["share_shift", "unassigned_share", "similarity_fall", "rising_terms"]


class Rise(Struct):
    """The share of the earlier sources, and of the recent ones, with some domain or word."""

    what: int | str
    before: float
    recent: float


class Finding(Struct):
    """One measure, over the span that gives most evidence. Evidence of 1 raises an alarm."""

    evidence: float = 0
    span: int = 0
    before: float = 0
    recent: float = 0
    rises: list[Rise] = []
    examples: list[str] = []
    by_meaning: bool = False
    """Whether `before` and `recent` are the shares of a topic, which `rises` only names."""


class Reading(Struct):
    """One test of all measures. `values` are their sizes over the last 60 sources, from 0 to 1."""

    values: dict[Measure, float]
    findings: dict[Measure, Finding]

    @property
    def evidence(self) -> float:
        return max(finding.evidence for finding in self.findings.values())
