"""Sites with known sections, as they were crawled and with URLs that say nothing."""

import hashlib
import random
from dataclasses import dataclass, replace
from functools import cache, cached_property
from pathlib import Path

import msgspec

from formgrove.models.pages.extraction import extract
from formgrove.models.pages.features import PageFeatures
from formgrove.models.urls import match_key, site_of
from ops.benchmarks.datasets import read_dataset

MANUALS = "apache", "math3", "postgres", "python"


@dataclass(frozen=True, eq=False)
class Crawl:
    """One site's pages in the order of their URLs, and each page's true sections."""

    pages: list[PageFeatures]
    paths: list[list[str]]

    def take(self, positions: list[int]) -> "Crawl":
        return Crawl([self.pages[at] for at in positions], [self.paths[at] for at in positions])

    def split(self, share: float, seed: int) -> tuple[list[int], list[int]]:
        """Return the positions of a random share of the pages, and of the rest."""
        order = random.Random(seed).sample(range(len(self.pages)), len(self.pages))
        size = round(share * len(order))
        return sorted(order[:size]), sorted(order[size:])

    def in_url_order(self) -> "Crawl":
        return self.take(sorted(range(len(self.pages)), key=lambda at: self.pages[at].url))

    @cached_property
    def opaque(self) -> "Crawl":
        """Hash the path and query of every page and link, which leaves no folder and no order."""
        return replace(self, pages=[*map(_with_opaque_urls, self.pages)]).in_url_order()


@cache
def read_crawl(folder: Path, name: str) -> Crawl:
    records = read_dataset(folder, f"sites/{name}")
    pages = [extract(record["url"], record["html"]) for record in records]
    return Crawl(pages, [record["path"] for record in records]).in_url_order()


def _with_opaque_urls(page: PageFeatures) -> PageFeatures:
    links = [msgspec.structs.replace(link, url=_opaque_url(link.url)) for link in page.links]
    return msgspec.structs.replace(page, url=_opaque_url(page.url), links=links, forms=[])


@cache
def _opaque_url(url: str) -> str:
    name = hashlib.sha256(match_key(url).encode()).hexdigest()[:16]
    return f"https://{site_of(url)}/{name}"
