"""Answers about sources."""

from typing import Literal, TypeAlias

from msgspec import UNSET, Struct, UnsetType

from formgrove.daemon.answers.assignments import SourceAssignment
from formgrove.daemon.kinds import Kind

Order: TypeAlias = Literal["oldest", "newest"]


class SourceSummary(SourceAssignment, kw_only=True):
    """A source, and one of its pages."""

    site: str
    kind: Kind
    action: str
    url: str
    title: str
    page_count: int
    first_seen: str
    language: str | None = None


class NearSource(SourceSummary, kw_only=True):
    """`similarity` is the cosine of its meaning with a query's, or with another source's."""

    similarity: float | UnsetType = UNSET


class SimilarSources(Struct):
    """The nearest comes first. It is empty while the source's own meaning is awaited."""

    sources: list[NearSource]
    generation: int


class Option(Struct):
    value: str
    text: str


class FormField(Struct):
    name: str
    type: str
    label: str
    value: str
    options: list[Option]


class SourceDetail(SourceSummary, kw_only=True):
    """What one needs to query a database. `pages` holds up to 100."""

    method: str
    fields: list[FormField]
    pages: list[str]
    generation: int


class SourceList(Struct):
    sources: list[SourceSummary]
    next_cursor: str | None
    generation: int
