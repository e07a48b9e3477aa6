"""The answer to a search."""

from typing import Literal, TypeAlias

from msgspec import Struct

from formgrove.daemon.answers.assignments import Assignment
from formgrove.daemon.answers.domains import DomainSummary
from formgrove.daemon.answers.sites import (
    SiteSummary,
)
from formgrove.daemon.answers.sources import NearSource

SearchBy: TypeAlias = Literal["words", "meaning"]


class SearchResults(Struct):
    """Each list has the best match first. `page` is set when the search is a stored page's URL."""

    page: Assignment | None
    domains: list[DomainSummary]
    sites: list[SiteSummary]
    sources: list[NearSource]
    generation: int
