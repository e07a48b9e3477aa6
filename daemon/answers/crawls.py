"""Answers about crawls, and for their crawlers."""

from typing import Literal, TypeAlias

from msgspec import Struct

Verdict: TypeAlias = Literal["promising", "exhausted", "off_target"]


class TopicShare(Struct):
    domain: int
    label: str
    share: float


class Crawl(Struct):
    """`harvest` is the share of its last 100 pages that brought a new source on `target`.

    It is null without a target or pages. `recent_domains` are where those pages' new sources went.
    While it drifts, `drifting_since` and `drifting_into` say when that began, and what it has met.
    """

    name: str
    target: str | int | None
    harvest: float | None
    pages: int
    new_sources: int
    active_at: str
    recent_domains: list[TopicShare]
    drifting_since: str | None = None
    drifting_into: str | None = None


class CrawlList(Struct):
    """Up to 100, the most recently active first."""

    crawls: list[Crawl]


class HarvestPoint(Struct):
    at: str
    fetches: int
    harvest: float


class CrawlDetail(Crawl, kw_only=True):
    """`history` has up to 1,000 points, the oldest first."""

    history: list[HarvestPoint]


class ScoredLink(Struct):
    """`score` is from 0 to 1. `verdict` is its site's, and null while no page of that is stored."""

    url: str
    score: float
    reason: str
    verdict: Verdict | None = None


class ScoredLinks(Struct):
    links: list[ScoredLink]


class Relevance(Struct):
    """From 0 to 1: how near a page, and its site, are to the target. A half or more is on it."""

    url: str
    relevance: float
    site: str
    site_relevance: float
    verdict: Verdict
