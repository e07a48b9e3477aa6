"""Sending records to a daemon from a thread: in batches, in order, and until they arrive."""

import json
import logging
import random
import threading
import time
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from http import HTTPStatus
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import urlsplit

import urllib3

from formgrove.streams.formats.json.native import to_native
from formgrove.streams.records import CrawlRecord

logger = logging.getLogger("formgrove.streams.scrapy")

_ANSWER_SECONDS = 300
_FIRST_DELAY_SECONDS = 0.25
_LONGEST_DELAY_SECONDS = 8
_LONGEST_RETRY_AFTER_SECONDS = 3600
_REMIND_SECONDS = 60
_BATCHES_HELD = 4
_BLAMES_THE_BATCH = (HTTPStatus.BAD_REQUEST, HTTPStatus.REQUEST_ENTITY_TOO_LARGE)


class Batching(NamedTuple):
    """The limits of a batch. It is sent once it reaches any of them."""

    pages: int
    size: int
    seconds: float


class _Waiting(NamedTuple):
    url: str
    line: bytes
    since: float
    file: Path | None


class _NotTaken(Exception):
    def __init__(self, cause: str, status: int = 0, retry_after: float = 0) -> None:
        super().__init__(cause)
        self.status = status
        self.retry_after = retry_after


class Sender:
    """Queues records, and posts them to a daemon from a thread.

    `put` never waits or drops. The caller holds back while `is_full`.
    """

    def __init__(
        self,
        url: str,
        token: str | None,
        batching: Batching,
        count: Callable[[str, int], None],
        folder: Path | None = None,
    ) -> None:
        """With a `folder`, each waiting record is a file there too, which a later run sends."""
        parts = urlsplit(url.rstrip("/") if "://" in url else f"http://{url.rstrip('/')}")
        if parts.scheme not in ("http", "https") or not parts.hostname or set(url) & set("@?#"):
            raise ValueError("FORMGROVE_URL must be an address such as http://127.0.0.1:8420")
        if token and not (token.isascii() and token.isprintable()):
            raise ValueError("FORMGROVE_TOKEN must be one line of ASCII")
        self.headers = {"Content-Type": "application/x-ndjson"}
        if token:
            self.headers["Authorization"] = f"Bearer {token}"
        self._batching = batching
        self._count = count
        self._waiting: deque[_Waiting] = deque()
        self._bytes = 0
        self._changed = threading.Condition()
        self._flushing = self._stopped = False
        self._problem = ""
        self._reminder = 0.0
        self.address, self.n_settled = parts.geturl(), 0
        self._folder = folder
        if folder:
            folder.mkdir(parents=True, exist_ok=True)
            for file in sorted(folder.glob("*.json")):
                self._add(_Waiting(str(file), file.read_bytes(), 0, file))
        threading.Thread(target=self._run, name="formgrove", daemon=True).start()

    def __len__(self) -> int:
        """The records not yet answered for."""
        return len(self._waiting)

    @property
    def is_full(self) -> bool:
        return self._holds(_BATCHES_HELD)

    def put(self, record: CrawlRecord) -> None:
        line, file = to_native(record), self._folder and self._folder / f"{time.time_ns()}.json"
        if file:  # A kill must leave no half of a record.
            file.with_suffix(".part").write_bytes(line)
            file.with_suffix(".part").rename(file)
        self._add(_Waiting(record.url, line, time.monotonic(), file))

    def _add(self, waiting: _Waiting) -> None:
        with self._changed:
            self._waiting.append(waiting)
            self._bytes += len(waiting.line)
            self._changed.notify()

    def flush(self) -> None:
        """From now on, don't wait for a batch to fill."""
        with self._changed:
            self._flushing = True
            self._changed.notify()

    def stop(self) -> None:
        """Give up on whatever is left, and report it."""
        with self._changed:
            self._stopped = True
            if self._waiting:
                cause = self._problem or "the daemon has not answered"
                logger.error("%d pages were not delivered: %s", len(self._waiting), cause)
            for waiting in self._waiting:
                logger.warning("not delivered: %s", waiting.url)
            self._count("undelivered", len(self._waiting))
            self._changed.notify()

    def _holds(self, batches: int) -> bool:
        pages, size, _ = self._batching
        return len(self._waiting) >= batches * pages or self._bytes >= batches * size

    def _run(self) -> None:
        while batch := self._next_batch():
            self._deliver(batch)

    def _next_batch(self) -> list[_Waiting]:
        with self._changed:
            self._changed.wait_for(lambda: self._waiting or self._stopped)
            if self._stopped:
                return []
            linger = self._waiting[0].since + self._batching.seconds - time.monotonic()
            self._changed.wait_for(lambda: self._flushing or self._holds(1), linger)
            batch: list[_Waiting] = []
            size = 0
            for waiting in islice(self._waiting, self._batching.pages):
                size += len(waiting.line)
                if batch and size > self._batching.size:
                    break
                batch.append(waiting)
            return batch

    def _deliver(self, batch: list[_Waiting]) -> None:
        delay = _FIRST_DELAY_SECONDS
        while not self._stopped:
            try:
                outcomes = self._post(batch)
            except _NotTaken as refusal:
                if refusal.status in _BLAMES_THE_BATCH:
                    self._split(batch, str(refusal))
                    return
                self._report(refusal)
                # Crawlers that were refused together should not come back together.
                time.sleep((refusal.retry_after or delay) * random.uniform(1, 1.25))
                delay = min(2 * delay, _LONGEST_DELAY_SECONDS)
            else:
                if self._problem:
                    logger.info("Formgrove is taking pages again")
                self._problem = ""
                self._count("batches", 1)
                self._settle(outcomes)
                return

    def _split(self, batch: list[_Waiting], cause: str) -> None:
        """Send a refused batch in halves, so that only the page that is to blame is lost."""
        if half := len(batch) // 2:
            self._deliver(batch[:half])
            self._deliver(batch[half:])
        else:
            self._settle([("undelivered", cause)])

    def _settle(self, outcomes: list[tuple[str, str | None]]) -> None:
        with self._changed:
            for status, reason in [] if self._stopped else outcomes:
                self._count(status, 1)
                if status in ("rejected", "undelivered"):
                    logger.warning("%s: %s: %s", status, self._waiting[0].url, reason)
                self.n_settled += 1
                self._bytes -= len((done := self._waiting.popleft()).line)
                if done.file:
                    done.file.unlink(missing_ok=True)

    def _report(self, refusal: _NotTaken) -> None:
        busy = refusal.status == HTTPStatus.TOO_MANY_REQUESTS
        self._count("throttled" if busy else "retries", 1)
        if not self._problem or time.monotonic() > self._reminder:
            level = logging.INFO if busy else logging.WARNING
            logger.log(level, "%s; will keep trying, and hold the crawl back", refusal)
            self._reminder = time.monotonic() + _REMIND_SECONDS
        self._problem = str(refusal)

    def _post(self, batch: list[_Waiting]) -> list[tuple[str, str | None]]:
        """Post a batch, and return each record's status and reason.

        No proxy is used: the crawler's is for the crawl.
        """
        url, body = f"{self.address}/v1/pages", b"".join(waiting.line for waiting in batch)
        try:
            with urllib3.PoolManager(retries=False, timeout=_ANSWER_SECONDS) as pool:
                response = pool.urlopen("POST", url, False, body=body, headers=self.headers)
        except (urllib3.exceptions.HTTPError, ValueError) as error:
            why = error.__cause__ or error
            raise _NotTaken(f"no daemon answers at {self.address} ({why})") from None
        cause: Any = "the answer is not Formgrove's; check FORMGROVE_URL"
        with suppress(ValueError, LookupError, TypeError):
            answer = json.loads(response.data)
            if response.status == HTTPStatus.OK and len(answer["results"]) == len(batch):
                return [(result["status"], result.get("reason")) for result in answer["results"]]
            cause = answer["error"]
        if response.status in (HTTPStatus.UNAUTHORIZED, HTTPStatus.FORBIDDEN):
            cause = f"{cause}; check FORMGROVE_TOKEN"
        wait = response.headers.get("Retry-After", "").strip()
        raise _NotTaken(
            f"HTTP status {response.status} from {self.address}: {cause}",
            response.status,
            min(float(wait), _LONGEST_RETRY_AFTER_SECONDS) if wait.isdecimal() else 0,
        )
