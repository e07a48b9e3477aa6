"""The watched-folder inlet, joined to the pipeline and the store."""

import asyncio
import logging
from concurrent.futures import ThreadPoolExecutor
from contextlib import AsyncExitStack

from formgrove.daemon.engine import Engine
from formgrove.daemon.errors import UserError
from formgrove.daemon.processes.loops import in_background
from formgrove.daemon.store.positions import read_positions, write_positions
from formgrove.streams.watch.inlet import POLL_SECONDS, Batch, Watcher

logger = logging.getLogger(__name__)

_RETRY_SECONDS = 2


async def start_watching(stack: AsyncExitStack, engine: Engine) -> None:
    data = engine.settings.data
    for folder in engine.settings.watch:
        if folder.resolve().is_relative_to(data.resolve()):
            raise UserError(
                f"--watch {folder} is within --data {data}; give the store its own folder"
            )
    inlet = _Inlet(engine)
    engine.checks.append(lambda: inlet.problem)
    await stack.enter_async_context(in_background(inlet.run))


class _Inlet:
    def __init__(self, engine: Engine) -> None:
        self.problem: str | None = "the watched folders have not been listed yet"
        self._engine = engine

    async def run(self) -> None:
        settings = self._engine.settings
        watcher = Watcher(
            settings.watch,
            await self._engine.store.read(read_positions),
            ignored=settings.data,
            patience=settings.watch_patience,
            fields=settings.fields,
        )
        thread = ThreadPoolExecutor(1, "watcher")
        try:
            while True:
                batch = await asyncio.wrap_future(thread.submit(watcher.next_batch))
                self.problem = watcher.problem
                while not await self._store(batch):
                    await asyncio.sleep(_RETRY_SECONDS)
                if watcher.is_idle:
                    await asyncio.sleep(POLL_SECONDS)
        finally:
            self.problem = "the watched folders are not being read"
            thread.submit(watcher.close)
            thread.shutdown(wait=False)

    async def _store(self, batch: Batch) -> bool:
        """Store a batch's records, then its positions. A crash in between only causes a replay."""
        try:
            if batch.records:
                for result in await self._engine.pipeline.ingest(batch.records, "file"):
                    if result.status == "rejected":
                        logger.warning("rejected %s: %s", result.position, result.reason)
                batch.records = []
            if batch.positions:
                await self._engine.store.write(write_positions, batch.positions)
        except Exception as error:
            problem = f"records from watched files can't be stored: {str(error) or repr(error)}"
            if problem != self.problem:
                logger.warning("%s; will keep trying", problem)
            self.problem = problem
            return False
        return True
