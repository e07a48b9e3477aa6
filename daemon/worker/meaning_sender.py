"""The worker's encoder: it follows the published pages, and publishes their sources' meanings."""

import asyncio
import logging
import time
from contextlib import suppress
from typing import NamedTuple, NoReturn

from formgrove.daemon.errors import Unavailable
from formgrove.daemon.inlets.features.messages import Encoded, Page
from formgrove.daemon.inlets.features.recent import Recent
from formgrove.daemon.meaning.encoder_process import EncoderProcess
from formgrove.daemon.metrics.registry import Metrics
from formgrove.daemon.store.sources.meanings import digest_of_passages, passages_on
from formgrove.daemon.worker.outlet import FeaturesOutlet
from formgrove.models.pages.features import PageFeatures
from formgrove.streams.kafka.progress import KafkaUnavailable

logger = logging.getLogger(__name__)

_IDLE_SECONDS = 0.1
# A message holds the meanings of about this long.
_GATHERING_SECONDS = 1
_REMEMBERED_BYTES = 48 * 1024 * 1024
_QUEUED_BYTES = 48 * 1024 * 1024


class QueuedForm(NamedTuple):
    url: str
    features: bytes
    rank: int


class _FrontPage(NamedTuple):
    url: str
    page_digest: int
    passages_digest: int | None
    """Of what was last encoded at this URL."""


class EncodingQueue:
    """The forms whose page is, as far as this worker knows, a new or changed front page.

    A source's meaning comes from its front page, the one with the shortest URL. The newest form is
    taken first, because the daemon's own encoder starts from the oldest. When the queue is full,
    the oldest are left to the daemon.
    """

    def __init__(self) -> None:
        self._fronts = Recent[_FrontPage](_REMEMBERED_BYTES, lambda front: len(front.url))
        self._queued = Recent[QueuedForm](_QUEUED_BYTES, lambda f: len(f.url) + len(f.features))

    def __len__(self) -> int:
        return len(self._queued)

    def offer(self, url: str, page: Page) -> None:
        """Queue those of the page's forms that need it. This decodes nothing, so it is quick."""
        for rank, form in enumerate(page.forms):
            key = form.addressed_key if form.addressed_key in self._fronts else form.key
            known = front = self._fronts.get(key)
            if front is None or (len(url), url) < (len(front.url), front.url):
                front = _FrontPage(url, page.digest, None)
            elif url == front.url:
                front = front._replace(page_digest=page.digest)
            self._fronts.put(key, front)
            if front != known:
                self._queued.put(key, QueuedForm(url, page.features, rank))

    def take(self) -> tuple[str, QueuedForm]:
        """Return the newest form, with its key."""
        return self._queued.pop_newest()

    def note_passages(self, key: str, url: str, digest: int) -> bool:
        """Remember a taken form's passages. Return whether they need encoding."""
        front = self._fronts.get(key)
        if front is None:
            return True
        if front.url != url or front.passages_digest == digest:
            return False
        self._fronts.put(key, front._replace(passages_digest=digest))
        return True


class MeaningSender:
    """Encodes the sources of published pages, and publishes their meanings.

    Nothing waits for it or is tried again: the daemon encodes whatever it doesn't get.
    """

    def __init__(self, model: str | None, outlet: FeaturesOutlet, metrics: Metrics) -> None:
        self.encoder = EncoderProcess(model, self._log_id, "leaving the encoding to the daemon")
        self._outlet = outlet
        self._metrics = metrics
        self._queue = EncodingQueue()
        metrics.encoder_up.set_function(lambda: self.encoder.state in ("ready", "off"))

    def offer(self, url: str, page: Page) -> None:
        """Take note of a page that the features topic holds."""
        if self.encoder.is_working:
            self._queue.offer(url, page)

    async def run(self) -> NoReturn:
        while True:
            if not self._queue or self.encoder.state != "ready" or self._outlet.problem:
                await asyncio.sleep(_IDLE_SECONDS)
            elif entries := await self._encode_some():
                with suppress(KafkaUnavailable):  # The outlet reports it.
                    await self._outlet.publish(entries)

    async def _encode_some(self) -> list[Encoded]:
        entries = []
        deadline = time.monotonic() + _GATHERING_SECONDS
        with suppress(Unavailable):  # The encoder reports it.
            while self._queue and time.monotonic() < deadline:
                key, form = self._queue.take()
                passages = await asyncio.to_thread(_passages_of, form)
                digest = digest_of_passages(passages)
                if self._queue.note_passages(key, form.url, digest):
                    meaning = await self.encoder.encode(passages)
                    assert self.encoder.id
                    entries.append(Encoded(form.url, digest, self.encoder.id, meaning))
                    self._metrics.encoded.inc()
        return entries

    async def _log_id(self, encoder_id: str) -> None:
        """Log the model's id, which is all that the daemon's log can call it."""
        logger.info("the model %s has the id %s", self.encoder.model, encoder_id)


def _passages_of(form: QueuedForm) -> list[str]:
    return passages_on(PageFeatures.from_bytes(form.features), form.rank)
