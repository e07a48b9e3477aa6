"""The watched-folder inlet, joined to the pipeline and the store."""

import asyncio
import logging
from collections.abc import AsyncGenerator
from concurrent.futures import ThreadPoolExecutor
from functools import partial

from formgrove.daemon.engine import Engine
from formgrove.daemon.errors import UserError
from formgrove.daemon.processes.loops import Loop
from formgrove.daemon.store.positions import read_positions, write_positions
from formgrove.streams.inlet import Batch, Inlet
from formgrove.streams.watch.inlet import POLL_SECONDS, Watcher

logger = logging.getLogger(__name__)


def folder_loop(engine: Engine) -> Loop:
    data = engine.settings.data
    for folder in engine.settings.watch:
        if folder.resolve().is_relative_to(data.resolve()):
            raise UserError(
                f"--watch {folder} is within --data {data}; give the store its own folder"
            )
    inlet = _WatchedFolders(engine)
    engine.checks.append(lambda: inlet.storing_problem or inlet.reading_problem)
    return partial(engine.pipeline.take, inlet, "file", write_positions)


class _WatchedFolders(Inlet):
    def __init__(self, engine: Engine) -> None:
        self.reading_problem: str | None = "the watched folders have not been listed yet"
        self.storing_problem: str | None = None
        self._engine = engine

    async def batches(self) -> AsyncGenerator[Batch, None]:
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
                self.reading_problem = watcher.problem
                if batch.records or batch.positions:
                    yield Batch(batch.records, batch.positions)
                if watcher.is_idle:
                    await asyncio.sleep(POLL_SECONDS)
        finally:
            self.reading_problem = "the watched folders are not being read"
            thread.submit(watcher.close)
            thread.shutdown(wait=False)

    async def acknowledge(self, batch: Batch) -> None:
        self.storing_problem = None

    def report(self, error: Exception) -> None:
        problem = f"records from watched files can't be stored: {str(error) or repr(error)}"
        if problem != self.storing_problem:
            logger.warning("%s; will keep trying", problem)
        self.storing_problem = problem
