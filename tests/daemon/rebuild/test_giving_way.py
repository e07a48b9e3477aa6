"""Automatic rebuilds wait while ingestion is behind, but not for ever."""

import asyncio

import pytest

from formgrove.daemon.engine import running_engine
from formgrove.daemon.ingest.pipeline import Pipeline
from formgrove.daemon.rebuild import rebuilder
from formgrove.daemon.settings import Settings
from formgrove.daemon.store.state import read_state
from tests.daemon.rebuild.test_generations import RECORDS, add


async def until(condition):
    async with asyncio.timeout(60):
        while not condition():
            await asyncio.sleep(0.01)


def test_the_pipeline_is_behind_only_while_pages_wait(tmp_path):
    async def scenario():
        settings = Settings(data=tmp_path, workers=1, model="none", auto_rebuild=False)
        async with running_engine(settings) as engine:
            await engine.pipeline.ingest(RECORDS[:4], "http")
            assert not engine.pipeline.is_behind
            posting = asyncio.create_task(engine.pipeline.ingest(RECORDS, "http"))
            await until(lambda: engine.pipeline.is_behind)
            await posting
            await until(lambda: not engine.pipeline.is_behind)

    asyncio.run(scenario())


@pytest.mark.parametrize("ending", ["the flood", "the patience"])
def test_a_due_rebuild_is_held_until_the_end_of(tmp_path, monkeypatch, ending):
    add(tmp_path, *RECORDS)
    looks = []
    monkeypatch.setattr(Pipeline, "is_behind", property(lambda _: not looks.append(1)))
    monkeypatch.setattr(rebuilder, "_CHECK_EVERY_SECONDS", 0.01)

    async def scenario():
        async with running_engine(Settings(data=tmp_path, workers=1, model="none")) as engine:
            await until(lambda: len(looks) > 10)
            assert not engine.rebuilder.is_running
            assert (await engine.store.read(read_state)).generation == 0
            if ending == "the flood":
                monkeypatch.setattr(Pipeline, "is_behind", False)
            else:
                monkeypatch.setattr(rebuilder, "_HELD_FOR_INGESTION_SECONDS", 0)
            await until(lambda: engine.rebuilder.is_running)

    asyncio.run(scenario())
