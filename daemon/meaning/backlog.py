"""Working off the backlog: encoding stored sources, and correcting their assignments."""

import asyncio
import logging
import time
from collections.abc import Sequence
from contextlib import suppress

from msgspec.structs import replace
from sqlite_utils import Database

from formgrove.daemon.assign.live import LiveAssigner
from formgrove.daemon.assign.stored_models import DomainMatch
from formgrove.daemon.errors import UserError
from formgrove.daemon.jobs.runner import JobRunner, Run
from formgrove.daemon.jobs.table import Job
from formgrove.daemon.meaning.encoder_process import EncoderProcess
from formgrove.daemon.metrics.registry import Metrics
from formgrove.daemon.queries.pages.classification import passages_to_encode
from formgrove.daemon.settings import Settings
from formgrove.daemon.store.file.access import Store
from formgrove.daemon.store.pages.fetches import Extracted
from formgrove.daemon.store.sources import meanings
from formgrove.daemon.store.sources.meanings import AwaitedSource
from formgrove.daemon.store.state import read_state
from formgrove.daemon.store.topics import declared
from formgrove.models.meaning.vectors import with_site

logger = logging.getLogger(__name__)

# The sources in a batch, and the batches in a step. A search waits for a whole batch, so those are
# large only while a rebuild or a client waits too.
_UNASKED_STEP, _ASKED_STEP = (4, 1), (48, 12)
_POLL_SECONDS = 0.05
# The encoder keeps up while no more sources wait than it encodes in about a second.
_KEEPING_UP_SOURCES = 24
_LONGEST_WAIT_SECONDS = 5
# Workers send meanings after their pages, so the daemon's own encoder gives them this long.
_LEFT_TO_WORKERS_SECONDS = 60


class MeaningBacklog:
    """Encodes the sources that await a meaning, oldest first, and assigns them again.

    The backlog is in the store, so it outlasts the process.
    """

    def __init__(
        self,
        settings: Settings,
        store: Store,
        live: LiveAssigner,
        metrics: Metrics,
        jobs: JobRunner,
    ) -> None:
        self.encoder = EncoderProcess(settings.encoder_model, self._adopt)
        self._store = store
        self._live = live
        self._metrics = metrics
        self._least_age = _LEFT_TO_WORKERS_SECONDS if settings.features_topic else 0
        self._jobs = jobs
        metrics.encoder_up.set_function(lambda: self.encoder.state in ("ready", "off"))

    async def wait_until_encoded(self) -> None:
        """Wait for the model, and for all that is stored now. Give up if no model can be had."""
        _, last, _ = await self._store.read(meanings.backlog_bounds)
        while self.encoder.is_working:
            if self.encoder.state != "ready":
                await asyncio.sleep(_POLL_SECONDS)
                continue
            first, _, _ = await self._store.read(meanings.backlog_bounds)
            if not 0 < first <= last:
                return
            await (run := self._jobs.ask(Job("encode"))).ended.wait()
            if run.error:  # Nobody may wait for a backlog that isn't moving.
                return

    async def wait_if_keeping_up(self) -> bool:
        """Wait a little for a short backlog. Return whether it was worth waiting for."""
        if not await self._store.read(self._is_keeping_up):
            return False
        with suppress(TimeoutError):
            async with asyncio.timeout(_LONGEST_WAIT_SECONDS):
                await self.wait_until_encoded()
        return True

    async def encode_topics(self) -> None:
        """Give each declared topic that lacks it its meaning, if the model is loaded."""
        if self.encoder.state == "ready":
            lacking = await self._store.read(declared.read_topics, "meaning IS NULL")
            for id_, topic in lacking.items():
                meaning = await self.encoder.encode([topic.text])
                await self._store.write(declared.store_topic_meaning, id_, topic, meaning)

    async def encode_unstored(self, pages: Sequence[Extracted]) -> dict[int, bytes]:
        """Return the meanings of these pages' unknown sources, by the digest of their passages."""
        encoded = {}
        with suppress(UserError, TimeoutError):
            async with asyncio.timeout(_LONGEST_WAIT_SECONDS):
                wanted = await self._store.read(_unstored, pages) if self.encoder.is_working else []
                for passages in wanted:
                    meaning = await self.encoder.encode(passages)
                    encoded[meanings.digest_of_passages(passages)] = meaning
        return encoded

    async def store(self, encoded: Sequence[tuple[AwaitedSource, bytes | None]]) -> None:
        """Store the meanings of sources' own pages, with their sites', and assign them again.

        None is a meaning that has not changed.
        """
        if any(source.site_passages for source, meaning in encoded if meaning):
            sites = await self.encoder.encode_each([source.site_passages for source, _ in encoded])
            pairs = zip(encoded, sites, strict=True)
            encoded = [(source, own and with_site(own, site)) for (source, own), site in pairs]
        self._metrics.count_assignments(await self._store.write(self._store_meanings, encoded))
        self._metrics.encoded.inc(sum(meaning is not None for _, meaning in encoded))

    async def encode_some(self, run: Run) -> bool:
        """Encode the oldest sources of the backlog. Return whether there were any."""
        least_age = 0 if run.is_asked else self._least_age
        size, n_batches = _ASKED_STEP if run.is_asked else _UNASKED_STEP
        encoding: list[asyncio.Task[None]] = []
        after = 0
        try:
            while len(encoding) < n_batches and (
                awaited := await self._store.read(meanings.read_backlog, size, least_age, after)
            ):
                after = awaited[-1].backlog_id
                encoding.append(asyncio.create_task(self._encode(awaited)))
                await asyncio.gather(*encoding[:-2])  # The next is read while these are encoded.
            await asyncio.gather(*encoding)
        finally:
            for task in encoding:
                task.cancel()
        return bool(encoding)

    async def _encode(self, awaited: list[AwaitedSource]) -> None:
        own = await self.encoder.encode_each([s.passages * (not s.is_encoded) for s in awaited])
        pairs = zip(awaited, own, strict=True)
        await self.store([(source, None if source.is_encoded else m) for source, m in pairs])

    def _store_meanings(
        self, db: Database, encoded: Sequence[tuple[AwaitedSource, bytes | None]]
    ) -> list[DomainMatch]:
        """Store the meanings. Return the new matches of the sources that had none before."""
        matches = []
        for source, meaning in encoded:
            if meanings.store_meaning(db, source, meaning):
                match = self._live.assign_encoded(db, source.source_id, source.is_new)
                matches += [match] if match and source.is_new else []
        return matches

    def _is_keeping_up(self, db: Database) -> bool:
        _, _, oldest = meanings.backlog_bounds(db)
        is_stuck = not self._least_age and 0 < oldest < time.time() - _LONGEST_WAIT_SECONDS
        is_short = read_state(db).meaning_backlog <= _KEEPING_UP_SOURCES
        return self.encoder.state in ("starting", "ready") and is_short and not is_stuck

    async def _adopt(self, encoder_id: str) -> None:
        assert self.encoder.model
        if n := await self._store.write(meanings.adopt_encoder, encoder_id, self.encoder.model):
            logger.info("the model has changed, so %d source(s) will be encoded again", n)


def _unstored(db: Database, pages: Sequence[Extracted]) -> list[list[str]]:
    shortened = (replace(page, forms=page.forms[:_KEEPING_UP_SOURCES]) for page in pages)
    return [passages for page in shortened for passages in passages_to_encode(db, page)]
