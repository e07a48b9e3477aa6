"""Answers about sources."""

from typing import Literal, TypeAlias

from msgspec import UNSET, Struct, UnsetType, field

from formgrove.daemon.answers.assignments import SourceAssignment
from formgrove.daemon.kinds import Access, Kind, Origin

Order: TypeAlias = Literal["oldest", "newest"]


class Variant(Struct):
    """A language, mobile or mirror copy of a source. Its `id` leads to that source."""

    id: int
    site: str
    language: str | None
    action: str


class SourceSummary(SourceAssignment, kw_only=True):
    """A source, and one of its pages.

    `access` and `origin` are null while that page is as an older release read it. `name` tells
    it from its site's other sources. `provider` is the registrable domain that answers its request,
    if that is not its site's. `last_status` is that of its page's latest fetch.
    """

    site: str
    kind: Kind
    action: str
    url: str
    title: str
    page_count: int
    first_seen: str
    language: str | None = None
    access: Access | None = None
    origin: Origin | None = None
    url_template: str | None = None
    name: str = ""
    site_name: str = ""
    description: str = ""
    provider: str | None = None
    last_seen: str | None = None
    last_status: int = 200
    variants: list[Variant] = field(default_factory=list)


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
    selected: bool = False


class FormField(Struct):
    """`value` is its default. A hidden field's `role` may say that it is page `state`, to be read
    afresh, a spam `trap`, to be left alone, or part of an `other_box` in a form around the page.
    `attribute` is the id of what it asks for, among the attributes of the source's domain."""

    name: str
    type: str
    label: str
    value: str
    options: list[Option]
    required: bool = False
    multiple: bool = False
    role: Literal["state", "trap", "other_box"] | None = None
    attribute: int | None = None


class NearDomain(Struct):
    """A domain, with the words and members that make a source like it.

    If domains were merged into it, `part` is the one of them that the source is nearest to.
    """

    id: int
    label: str
    score: float
    terms: list[str]
    members: list[int]
    part: int | None = None


class SourceDetail(SourceSummary, kw_only=True):
    """What one needs to query a database. `pages` holds up to 100.

    `nearest_domains` has three, the nearest first, and then the source's own if that is another.
    """

    method: str
    fields: list[FormField]
    pages: list[str]
    generation: int
    enctype: str | None = None
    charset: str | None = None
    opensearch: str | None = None
    nearest_domains: list[NearDomain] = field(default_factory=list)
    curl: str | None = None
    """The request with the form's defaults, and `SEARCH_TERMS` in any keyword box."""


class ReviewedSource(SourceSummary, kw_only=True):
    nearest_domains: list[NearDomain]


class ReviewQueue(Struct):
    """A close call is a source whose runner-up scores at least 0.7 of what its domain does."""

    sources: list[ReviewedSource]
    unassigned: int
    close_calls: int
    next_cursor: str | None
    generation: int


class ListedSource(SourceSummary, kw_only=True):
    """A source in a list. It has what its form asks for and how it is sent only on request."""

    method: str | UnsetType = UNSET
    enctype: str | UnsetType | None = UNSET
    charset: str | UnsetType | None = UNSET
    opensearch: str | UnsetType | None = UNSET
    fields: list[FormField] | UnsetType = UNSET


class SourceList(Struct):
    sources: list[ListedSource]
    next_cursor: str | None
    generation: int
    total: int | UnsetType = UNSET
    """How many pass the filters, from the cursor on. It is counted only on request."""
