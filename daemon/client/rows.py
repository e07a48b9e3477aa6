"""The types of what `formgrove.Client` returns: plain dicts, with the keys of the API's JSON.

A data frame takes a dict as a row, and would not take one of the structs in `answers/`, which say
what each key means. A test keeps the two alike.
"""

from typing import Literal, NotRequired, TypedDict

from formgrove.daemon.answers.assignments import Role, State, Status
from formgrove.daemon.kinds import Access, Kind, Level, Origin


class _Standing(TypedDict):
    domain: int | None
    score: float | None
    provisional: bool
    topics: list[int]


class _Match(_Standing):
    state: State
    domain_label: str | None
    runner_up: int | None
    runner_up_score: float | None
    terms: list[str]
    nearest_members: list[int]


class SourceAssignment(_Match):
    id: int | None


class Assignment(_Match):
    url: str | None
    site: str | None
    searchable: bool
    source: int | None
    sources: list[SourceAssignment]
    sections: list[int]
    section_score: float | None
    role: Role | None
    generation: int
    opensearch: str | None


class Result(Assignment):
    status: Status
    reason: NotRequired[str]
    position: NotRequired[str]
    warning: NotRequired[str]


class Option(TypedDict):
    value: str
    text: str
    selected: bool


class FormField(TypedDict):
    name: str
    type: str
    label: str
    value: str
    options: list[Option]
    required: bool
    multiple: bool
    role: Literal["state", "trap", "other_box"] | None
    attribute: int | None


class Variant(TypedDict):
    id: int
    site: str
    language: str | None
    action: str


class SourceSummary(SourceAssignment):
    site: str
    kind: Kind
    action: str
    url: str
    title: str
    page_count: int
    first_seen: str
    language: str | None
    access: Access | None
    origin: Origin | None
    url_template: str | None
    name: str
    site_name: str
    description: str
    provider: str | None
    last_seen: str | None
    last_status: int
    variants: list[Variant]


class ListedSource(SourceSummary):
    method: NotRequired[str]
    enctype: NotRequired[str | None]
    charset: NotRequired[str | None]
    opensearch: NotRequired[str | None]
    fields: NotRequired[list[FormField]]


class NearSource(SourceSummary):
    similarity: NotRequired[float]


class NearDomain(TypedDict):
    id: int
    label: str
    score: float
    terms: list[str]
    members: list[int]
    part: int | None


class SourceDetail(SourceSummary):
    nearest_domains: list[NearDomain]
    curl: str | None
    method: str
    enctype: str | None
    charset: str | None
    opensearch: str | None
    fields: list[FormField]
    pages: list[str]
    generation: int


class DomainSummary(TypedDict):
    id: int
    label: str
    name: str | None
    size: int
    terms: list[str]
    field_labels: list[str]
    languages: dict[str, int]
    declared: bool
    level: Level
    parent: int | None
    children: list[int]


class ChangedSource(_Standing):
    id: int
    state: State


class _Change(_Standing):
    removed: bool
    site: str
    state: State | None
    domain_label: str | None
    generation: int
    at: str
    cursor: str


class Change(_Change):
    url: str
    searchable: bool
    source: int | None
    sources: list[ChangedSource]
    sections: list[int]


class SourceChange(_Change):
    id: int
    successor: int | None
    kind: Kind | None
    language: str | None
    access: Access | None
    origin: Origin | None
    method: str | None
    action: str | None
    url_template: str | None
    url: str | None
    title: str | None


class SourceRequest(TypedDict):
    source: int
    site: str
    method: str
    url: str
    parameters: list[tuple[str, str]]
    enctype: str
    charset: str
    access: Access
    page: str
    refresh: list[str]
    notes: list[str]
    exact: bool
    headers: dict[str, str]
    body: str | None
    curl: str
