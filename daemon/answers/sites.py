"""Answers about sites and their sections."""

from typing import Literal, TypeAlias

from msgspec import Struct

from formgrove.daemon.answers.assignments import Role
from formgrove.daemon.kinds import Kind

Home: TypeAlias = Literal["here", "below", "above"]
SiteOrder: TypeAlias = Literal["name", "pages", "sources", "sections"]


class SiteSummary(Struct):
    """A `trap` has more forms than a site may have sources."""

    site: str
    pages: int
    sources: int
    sections: int
    trap: bool = False


class SiteList(Struct):
    sites: list[SiteSummary]
    next_cursor: str | None


class SectionSource(Struct):
    """A source on `pages` of a section's pages. `home` is where it lives, seen from there."""

    id: int
    name: str
    kind: Kind
    action: str
    domain: int | None
    domain_label: str | None
    pages: int
    home: Home


class SourceCounts(Struct, frozen=True):
    """All the sources on a section's pages, by where they live."""

    here: int = 0
    below: int = 0
    above: int = 0


class SectionDomain(Struct):
    """A domain, and how many of its sources live in a section or below it."""

    id: int
    label: str
    sources: int


class SectionNode(Struct, kw_only=True):
    """A section, with all below it. `sources` and `domains` hold up to 10."""

    id: int
    label: str
    size: int
    front_page: str
    pattern: str | None
    sources: list[SectionSource] = []
    source_counts: SourceCounts = SourceCounts()
    domains: list[SectionDomain] = []
    children: list["SectionNode"]


class SiteTree(Struct, kw_only=True):
    """`sources`, `source_counts` and `domains` treat the whole site as one section."""

    site: str
    pages: int
    unsectioned: int = 0
    """How many of its pages are in no section."""
    sources: list[SectionSource] = []
    source_counts: SourceCounts = SourceCounts()
    domains: list[SectionDomain] = []
    sections: list[SectionNode]
    generation: int


class SectionName(Struct):
    id: int
    label: str


class Subsection(SectionName):
    size: int


class SectionPage(Struct):
    """`section` is the page's deepest one."""

    url: str
    title: str
    section: int | None
    role: Role
    sources: list[int]


class PageList(Struct):
    pages: list[SectionPage]
    next_cursor: str | None


class SectionDetail(Struct, kw_only=True):
    """`path` runs from the outermost section to this one."""

    id: int
    site: str
    label: str
    path: list[SectionName]
    size: int
    front_page: str
    pattern: str | None
    children: list[Subsection] = []
    pages: list[SectionPage]
    next_cursor: str | None
    generation: int
