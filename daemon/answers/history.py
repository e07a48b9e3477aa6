"""Answers on the operator's edits, and on what became of domains and sources."""

from msgspec import Struct

from formgrove.daemon.answers.assignments import State
from formgrove.daemon.kinds import Cause, DomainChange


class DomainEvent(Struct):
    """`other` is the domain that this one split from, or merged into."""

    at: str
    generation: int
    change: DomainChange
    domain: int
    label: str
    other: int | None
    cause: Cause

    @property
    def in_words(self) -> str:
        other = {"split": f" from {self.other}", "merged": f" into {self.other}"}
        return f"domain {self.domain} {self.change}{other.get(self.change, '')}"


class DomainHistory(Struct):
    events: list[DomainEvent]
    next_cursor: str | None


class SourceEvent(Struct):
    """Where a source stood from this moment on."""

    at: str
    generation: int
    state: State
    domain: int | None
    score: float | None
    cause: Cause


class SourceHistory(Struct):
    source: int
    first_seen: str
    events: list[SourceEvent]


class Name(Struct):
    domain: int
    name: str
    dormant: bool = False


class Pin(Struct):
    source: int
    domain: int
    dormant: bool = False


class Merge(Struct):
    domain: int
    into: int
    dormant: bool = False


class Declaration(Struct):
    domain: int
    examples: list[str]
    topic: str | None = None
    """The name, and any description, by which it gathers sources."""


class Rejection(Struct):
    source: int
    site: str
    action: str | None
    """Null while no stored page shows it."""


class Block(Struct):
    site: str


class Edits(Struct):
    """An edit is `dormant` while its sources are gone or scattered, and applies again later."""

    names: list[Name]
    pins: list[Pin]
    merges: list[Merge]
    declared: list[Declaration]
    rejected: list[Rejection] = []
    blocked: list[Block] = []

    @property
    def n_dormant(self) -> int:
        edits: list[Name | Pin | Merge] = [*self.names, *self.pins, *self.merges]
        return sum(edit.dormant for edit in edits)
