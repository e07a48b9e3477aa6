"""The demo's sample crawl. It is generated from invented text, and every page says so."""

from formgrove.daemon.demo.crawl import sample_crawl
from formgrove.daemon.demo.later import later_arrivals
from formgrove.daemon.demo.small_sites import sample_topics
from formgrove.daemon.demo.translated_sites import translated_crawl
from formgrove.daemon.demo.university import SAMPLE_SITE

__all__ = ["SAMPLE_SITE", "later_arrivals", "sample_crawl", "sample_topics", "translated_crawl"]
