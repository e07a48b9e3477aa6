"""The answer to a search."""

from typing import Literal, TypeAlias

from msgspec import Struct

from formgrove.daemon.answers.assignments import Assignment
from formgrove.daemon.answers.domains import DomainSummary
from formgrove.daemon.answers.sites import SiteSummary
from formgrove.daemon.answers.sources import NearSource

SearchBy: TypeAlias = Literal["words", "meaning"]


class FoundPage(Struct):
    url: str
    site: str
    title: str


class FoundSection(Struct):
    id: int
    site: str
    label: str


class UnstoredPage(Struct):
    """A URL that was searched for. `site_pages` counts the pages that its site has stored."""

    url: str
    site: str
    site_pages: int


class SearchResults(Struct):
    """Each list has the best match first. A search for a URL sets `page`, or else `unstored`."""

    page: Assignment | None
    domains: list[DomainSummary]
    sites: list[SiteSummary]
    sources: list[NearSource]
    generation: int
    sections: list[FoundSection] = []
    pages: list[FoundPage] = []
    unstored: UnstoredPage | None = None
    topics: list[DomainSummary] = []
    """Those that are broader or narrower than a domain."""
    next_cursor: str | None = None
    """Leads to further sources."""
