"""Steering a Scrapy crawl towards `FORMGROVE_TARGET`, by the daemon's scores of its links."""

import logging
import time
import zlib
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import islice
from typing import Any
from urllib.parse import quote, unquote, urlsplit

import urllib3
from scrapy import Request
from scrapy.exceptions import IgnoreRequest
from scrapy.http import HtmlResponse, Response
from scrapy.utils.asyncio import sleep

from formgrove.streams.scrapy.sender import Sender

logger = logging.getLogger("formgrove.streams.scrapy")

_PATIENCE_SECONDS, _PAUSE_SECONDS, _POLL_SECONDS = 5, 10, 0.005
_MOST_LINKS = 1000
_HIGHEST_PRIORITY = 1000
# One link in this many is never dropped, and one in the square of it is fetched soon.
_EXPLORING = 10
_LEAST_SCORE = 0.02
_MOST_SITES = 100_000
_KEY = "formgrove_steering"


class Steering:
    """Sets each new request's priority, and later lowers or drops it if its site disappoints."""

    def __init__(self, sender: Sender, target: str, count: Callable[[str, int], None]) -> None:
        self._sender = sender
        self._target = target
        self._count = count
        self._threads = ThreadPoolExecutor(2, "formgrove")
        self._pool = urllib3.PoolManager(maxsize=2, retries=False, timeout=_PATIENCE_SECONDS)
        self._verdicts: dict[str, str] = {}
        self._start_hosts: set[str] = set()
        self._paused_until = 0.0
        self._has_told_target = False

    async def steer(self, crawl: str, response: Response, requests: list[Request]) -> None:
        """Score a page's new requests. If the daemon is slow or down, they stay as they are."""
        if time.monotonic() < self._paused_until or not isinstance(response, HtmlResponse):
            self._count("unsteered", len(requests))
            return
        requests, deadline = requests[:_MOST_LINKS], time.monotonic() + _PATIENCE_SECONDS
        # The page's own link comes last, and brings its site's verdict.
        links = [*_links_of(response, requests[: _MOST_LINKS - 1]), {"url": response.url}]
        # The daemon judges a site by its pages, so it must have this one first.
        wanted = self._sender.n_settled + len(self._sender)
        while self._sender.n_settled < wanted and time.monotonic() < deadline:
            await sleep(_POLL_SECONDS)
        asking = self._threads.submit(self._ask, crawl, links)
        while not asking.done() and time.monotonic() < deadline:
            await sleep(_POLL_SECONDS)
        if asking.cancel() or not asking.done() or asking.exception():
            cause = asking.exception() if asking.done() and not asking.cancelled() else "it is slow"
            logger.warning("Formgrove can't steer for now, and the crawl goes on: %s", cause)
            self._paused_until = time.monotonic() + _PAUSE_SECONDS
            self._count("unsteered", len(requests))
        else:
            self._apply(_host(response.url), requests, asking.result())

    def reconsider(self, request: Request) -> Request | None:
        """Before a fetch, return a less urgent request in its place, or drop it, or let it go."""
        steered = request.meta.get(_KEY)
        if not request.meta.get("depth") and len(self._start_hosts) < _MOST_SITES:
            self._start_hosts.add(_host(request.url))
        if not steered or steered[0] != request.url:  # Spiders pass meta on, and so do redirects.
            return None
        url, score, was = steered
        if (verdict := self._verdicts.get(_host(url), "promising")) == "promising":
            return None
        if was in (None, "promising") and not _explores(url, _EXPLORING**2):
            meta = request.meta | {_KEY: (url, score / 10, verdict)}
            lower = request.priority - round(0.9 * score * _HIGHEST_PRIORITY)
            return request.replace(priority=lower, meta=meta, dont_filter=True)
        is_spared = _explores(url, _EXPLORING) or _host(url) in self._start_hosts
        if score < _LEAST_SCORE and not is_spared:
            self._count("left", 1)
            raise IgnoreRequest(f"its site is {verdict.replace('_', ' ')}")
        return None

    def close(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)
        self._pool.clear()

    def _apply(self, host: str, requests: list[Request], links: list[dict[str, Any]]) -> None:
        if len(self._verdicts) > _MOST_SITES:
            self._verdicts.clear()
        self._verdicts |= {_host(link["url"]): link["verdict"] for link in links if link["verdict"]}
        # A directory has no forms, but its further pages may list further sites.
        outward = sorted(link["score"] for link in links if not link["verdict"])
        as_hub = sum(outward[-10:]) / 20
        for request, link in zip(requests, links[:-1], strict=False):
            score, verdict = link["score"], link["verdict"]
            if _host(request.url) == host and 0 < score < as_hub:
                score, verdict = as_hub, "hub"
            if score and _explores(request.url, _EXPLORING**2):
                score = max(score, 0.5)
            request.priority += round(score * _HIGHEST_PRIORITY)
            # A spider may well want a page again that the store has from an earlier crawl.
            request.meta[_KEY] = (request.url, score, verdict) if score else None
        self._count("steered", len(requests))

    def _ask(self, crawl: str, links: list[dict[str, str]]) -> Any:
        if not self._has_told_target:
            self._call("PUT", f"/v1/crawls/{quote(crawl, safe='')}", {"target": self._target})
            self._has_told_target = True
        answer = self._call("POST", "/v1/links/score", {"target": self._target, "links": links})
        return answer["links"]

    def _call(self, method: str, path: str, body: dict[str, Any]) -> Any:
        headers = self._sender.headers | {"Content-Type": "application/json"}
        answer = self._pool.request(method, self._sender.address + path, json=body, headers=headers)
        if answer.status >= 300:
            raise ValueError(answer.data[:300].decode(errors="replace"))
        return answer.json()


def _links_of(response: HtmlResponse, requests: list[Request]) -> list[dict[str, str]]:
    """Describe each request by its link on the page. Only one to another host needs its context."""
    anchors: dict[str, Any] = {}
    for anchor in response.selector.root.iter("a"):
        with suppress(ValueError):
            anchors.setdefault(response.urljoin(anchor.get("href", "").strip()), anchor)
    links, host = [], _host(response.url)
    for request in requests:
        links.append({"url": request.url[:2000], "from": response.url[:300]})
        anchor = anchors.get(request.url, anchors.get(unquote(request.url)))
        if anchor is not None:
            links[-1]["text"] = _text_of(anchor, 80)
            if _host(request.url) != host and len(parent := anchor.getparent()) <= 5:
                links[-1]["context"] = _text_of(parent, 160)
    return links


def _text_of(element: Any, most: int) -> str:
    return " ".join("".join(islice(element.itertext(), 20)).split())[:most]


def _host(url: str) -> str:
    return (urlsplit(url).hostname or "").removeprefix("www.")


def _explores(url: str, one_in: int) -> bool:
    return zlib.crc32(url.encode()) % one_in == 0
