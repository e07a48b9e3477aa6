"""The add-on, which turns each response of a Scrapy crawl into a record for the sender."""

import math
import os
import time
from collections.abc import AsyncIterator
from contextlib import suppress
from pathlib import Path
from typing import Any, Self
from urllib.parse import urlsplit

from msgspec.structs import replace
from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.http import HtmlResponse, Response, TextResponse
from scrapy.settings import BaseSettings
from scrapy.utils.asyncio import sleep

from formgrove.streams.decoding.text import charset_of, is_html, media_type, valid_unicode
from formgrove.streams.records import CrawlRecord, crawl_name
from formgrove.streams.scrapy.sender import Batching, Sender
from formgrove.streams.scrapy.steering import Steering

_DEFAULTS = {
    "FORMGROVE_BATCH_PAGES": 100,
    "FORMGROVE_BATCH_BYTES": 4 * 1024 * 1024,
    "FORMGROVE_BATCH_SECONDS": 2,
    "FORMGROVE_CLOSE_TIMEOUT": 300,
}
_DEFAULT_URL = "http://127.0.0.1:8420"
_LOOK_AGAIN_SECONDS = 0.05
_TELLS_WITHOUT_BODY = (403, 404, 410, 429)
_CUT_SHORT = frozenset({"dataloss", "download_stopped"})


class Formgrove:
    """The add-on. Its settings and stats are listed in docs/guide/crawlers.md."""

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        if {cls, f"{__package__}.{cls.__name__}"} & crawler.settings.getdict("EXTENSIONS").keys():
            raise ValueError("list Formgrove under ADDONS, not under EXTENSIONS")
        return cls()

    def update_settings(self, settings: BaseSettings) -> None:
        # Responses pass from high to low. Scrapy's cache is at 900, it follows redirects at 600,
        # and it decompresses at 590.
        settings.setdefault_in_component_priority_dict("DOWNLOADER_MIDDLEWARES", _Unchanged, 905)
        settings.setdefault_in_component_priority_dict("DOWNLOADER_MIDDLEWARES", _Redirects, 605)
        settings.setdefault_in_component_priority_dict("DOWNLOADER_MIDDLEWARES", _Pages, 585)
        if _text(settings, "FORMGROVE_TARGET"):
            # Output passes from high to low, so Scrapy's own filters come first.
            settings.setdefault_in_component_priority_dict("SPIDER_MIDDLEWARES", _Links, 10)


class _Middleware:
    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    def _send(self, record: CrawlRecord | None) -> None:
        if record and (pages := self._crawler.get_downloader_middleware(_Pages)):
            pages.sender.put(replace(record, crawl=pages.crawl))


class _Pages(_Middleware):
    """A downloader middleware that reports pages, and owns the sender and the steering."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        pages, size, seconds, self._close_timeout = (_number(crawler, key) for key in _DEFAULTS)
        settings = crawler.settings
        target, job_folder = _text(settings, "FORMGROVE_TARGET"), settings.get("JOBDIR")
        self.crawl = crawl_name(
            _text(settings, "FORMGROVE_CRAWL") or str(crawler.spider and crawler.spider.name)
        )
        self.sender = Sender(
            _text(settings, "FORMGROVE_URL") or _DEFAULT_URL,
            _text(settings, "FORMGROVE_TOKEN"),
            # A page's links wait until it is stored.
            Batching(math.ceil(pages), math.ceil(size), 0 if target else seconds),
            self._count,
            Path(job_folder, "formgrove") if job_folder else None,
        )
        self.steering = Steering(self.sender, target, self._count) if target else None
        crawler.signals.connect(self._close, signals.spider_closed)

    def process_request(self, request: Request, **_: Any) -> Request | None:
        return self.steering.reconsider(request) if self.steering else None

    async def process_response(self, request: Request, response: Response, **_: Any) -> Response:
        self._send(_page(request, response))
        if self.sender.is_full:
            self._count("held_back", 1)
        # A response that is held keeps its place among CONCURRENT_REQUESTS, so fetching stops.
        while self.sender.is_full and self._crawler.crawling:
            await sleep(_LOOK_AGAIN_SECONDS)
        return response

    async def _close(self) -> None:
        self.sender.flush()
        left, deadline = math.inf, 0.0
        while len(self.sender):
            if len(self.sender) < left:
                left, deadline = len(self.sender), time.monotonic() + self._close_timeout
            elif time.monotonic() > deadline:
                break
            await sleep(_LOOK_AGAIN_SECONDS)
        self.sender.stop()
        if self.steering:
            self.steering.close()

    def _count(self, name: str, amount: int) -> None:
        self._crawler.stats.inc_value(f"formgrove/{name}", amount)


class _Links(_Middleware):
    """A spider middleware that has each page's new requests scored."""

    async def process_spider_output(
        self, response: Response, result: AsyncIterator[Any], **_: Any
    ) -> AsyncIterator[Any]:
        requests = []
        async for item in result:
            if isinstance(item, Request):
                requests.append(item)
            else:
                yield item
        pages = self._crawler.get_downloader_middleware(_Pages)
        if pages and pages.steering:
            await pages.steering.steer(pages.crawl, response, requests)
        for request in requests:
            yield request


class _Redirects(_Middleware):
    """A downloader middleware that reports redirects.

    Each redirect is a record of its own. The chain in a request's meta would miss those that lead
    to a page already seen, and spiders that pass meta on make it false.
    """

    def process_response(self, request: Request, response: Response, **_: Any) -> Response:
        location = response.headers.get("Location")
        if location and 300 <= response.status < 400 and (record := _fetch(request, response)):
            self._send(replace(record, location=location.decode(errors="replace")))
        return response


class _Unchanged(_Middleware):
    """A downloader middleware that reports a 304, before Scrapy's cache puts its old copy there."""

    def process_response(self, request: Request, response: Response, **_: Any) -> Response:
        if response.status == 304:
            self._send(_fetch(request, response))
        return response


def _fetch(request: Request, response: Response) -> CrawlRecord | None:
    """Turn a response into a record, unless it is no page's fetch, as with robots.txt."""
    url = urlsplit(response.url)
    if url.scheme not in ("http", "https") or url.path == "/robots.txt":
        return None
    referer, now = request.headers.get("Referer"), time.time()
    return CrawlRecord(
        url=response.url,
        status=response.status,
        request_method=request.method,
        fetched_at=request.meta.get("cache_timestamp", now) if "cached" in response.flags else now,
        backlinks=(referer.decode(errors="replace"),) if referer else (),
    )


def _page(request: Request, response: Response) -> CrawlRecord | None:
    record = _fetch(request, response)
    if record is None or response.status in _TELLS_WITHOUT_BODY:
        return record
    content_type = (response.headers.get("Content-Type") or b"").decode("latin-1")
    declared = media_type(content_type)
    is_page = is_html(declared) if declared else isinstance(response, HtmlResponse)
    if response.status in (200, 203) and is_page and isinstance(response, TextResponse):
        is_truncated = not _CUT_SHORT.isdisjoint(response.flags)
        if is_truncated or request.method != "GET":  # The daemon only counts these.
            return replace(record, html_truncated=is_truncated)
        html = valid_unicode(response.text).encode()
        return replace(record, html=html, charset=charset_of(content_type) or _guessed(response))
    return None


def _guessed(response: TextResponse) -> str | None:
    """Return the encoding that Scrapy found in the body. It gives a name for plain ASCII too."""
    return None if response.body.isascii() else response.encoding.replace("_", "-")


def _text(settings: BaseSettings, name: str) -> str | None:
    return str(settings.get(name) or os.environ.get(name, "")).strip() or None


def _number(crawler: Crawler, name: str) -> float:
    value = crawler.settings.get(name, _DEFAULTS[name])
    with suppress(TypeError, ValueError):
        if 0 < float(value) < math.inf:
            return float(value)
    raise ValueError(f"{name} must be a number above 0, not {value!r}")
