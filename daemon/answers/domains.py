"""Answers about domains, and where to crawl for them."""

from msgspec import Struct

from formgrove.daemon.answers.sources import SourceSummary
from formgrove.daemon.kinds import Level


class DomainSummary(Struct, kw_only=True):
    """A topic: a domain, or a broader or narrower one. Its size takes in those within it."""

    id: int
    label: str
    name: str | None
    size: int
    terms: list[str]
    field_labels: list[str]
    languages: dict[str, int] = {}
    """How many of its sources are in each language, the commonest first."""
    declared: bool = False
    level: Level = "domain"
    parent: int | None = None
    children: list[int] = []
    """The topics directly within it, the largest first."""


class DomainDetail(DomainSummary, kw_only=True):
    typical_sources: list[SourceSummary]
    generation: int


class DomainList(Struct):
    domains: list[DomainSummary]
    unassigned: int
    generation: int


class TopicList(Struct):
    """Each topic is followed by those within it."""

    topics: list[DomainSummary]
    unassigned: int
    generation: int


class Neighbour(Struct):
    """`similarity` is the cosine of two domains' centroids."""

    id: int
    similarity: float


class MappedDomain(Struct):
    """`x` and `y` run from 0 to 1. `neighbours` holds up to 5, the nearest first."""

    id: int
    label: str
    size: int
    x: float
    y: float
    neighbours: list[Neighbour]


class DomainMap(Struct):
    domains: list[MappedDomain]
    unassigned: int
    generation: int


class SeedHub(Struct):
    """It cites the domain on `sites` sites. `share` estimates how much of it is on that topic."""

    url: str
    sites: int
    share: float
    crawled: bool


class SeedLink(Struct):
    """`hub` is the best one that links to it. `score` ranks links, and is not a probability."""

    url: str
    hub: str
    score: float


class Seeds(Struct):
    """Each list has the best first."""

    domain: int
    hubs: list[SeedHub]
    links: list[SeedLink]
    generation: int
