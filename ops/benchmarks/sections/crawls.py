"""Sites with known sections, as they were crawled and with URLs that say nothing."""

import hashlib
from dataclasses import dataclass, replace
from functools import cache, cached_property
from pathlib import Path

import msgspec

from formgrove.models.pages.extraction import extract
from formgrove.models.pages.features import Link, PageFeatures
from formgrove.models.urls import match_key, site_of
from ops.benchmarks.datasets import read_dataset

REAL_SITES = "phila", "qadisiyah", "pyconjp", "koalite", "smullin", "revolution"
MANUALS = "apache", "math3", "postgres", "python"


@dataclass(frozen=True, eq=False)
class Crawl:
    """One site's pages and each page's true sections."""

    pages: list[PageFeatures]
    paths: list[list[str]]

    def take(self, positions: list[int]) -> "Crawl":
        return Crawl([self.pages[at] for at in positions], [self.paths[at] for at in positions])

    def in_url_order(self) -> "Crawl":
        return self.take(sorted(range(len(self.pages)), key=lambda at: self.pages[at].url))

    @cached_property
    def opaque(self) -> "Crawl":
        """Hash the path and query of every page and link, which leaves no folder and no order."""
        return replace(self, pages=[*map(_with_opaque_urls, self.pages)]).in_url_order()


@cache
def read_crawl(folder: Path, name: str) -> Crawl:
    return as_crawled(folder, name).in_url_order()


@cache
def as_crawled(folder: Path, name: str) -> Crawl:
    records = read_dataset(folder, f"sites/{name}")
    pages = [extract(record["url"], record["html"]) for record in records]
    return Crawl(pages, [record["path"] for record in records])


def _with_opaque_urls(page: PageFeatures) -> PageFeatures:
    def hidden(link: Link) -> Link:
        return msgspec.structs.replace(link, url=link.url and _opaque_url(link.url))

    said = page.position
    position = msgspec.structs.replace(
        said, trail=[*map(hidden, said.trail)], category=said.category and hidden(said.category)
    )
    return msgspec.structs.replace(
        page, url=_opaque_url(page.url), links=[*map(hidden, page.links)], position=position
    )


@cache
def _opaque_url(url: str) -> str:
    name = hashlib.sha256(match_key(url).encode()).hexdigest()[:16]
    return f"https://{site_of(url)}/{name}"
