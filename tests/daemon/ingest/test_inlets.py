"""What the pipeline promises to any inlet."""

import asyncio
import threading

import pytest

from formgrove.daemon.errors import Unavailable
from formgrove.daemon.ingest.look_ahead import parsed_parts
from formgrove.streams import BadRecord
from formgrove.streams.inlet import Batch, Inlet
from tests.daemon.rebuild.test_generations import run_engine
from tests.daemon.store.crawling import column, page


class Listed(Inlet):
    def __init__(self, *batches):
        self.given, self.events = batches, []

    async def batches(self):
        for batch in self.given:
            if isinstance(batch, Exception):
                raise batch
            yield batch

    async def acknowledge(self, batch):
        self.events.append(f"acknowledged {batch.position}")

    def report(self, error):
        self.events.append(f"failed: {error}")


def pages(site, count):
    return [page(f"https://{site}.example/{n}") for n in range(count)]


def test_a_position_moves_with_its_last_page_and_nothing_overtakes_a_failure(tmp_path):
    bad = BadRecord(reason="not JSON", position="line 2")
    inlet = Listed(Batch(pages("a", 70), 1), Batch([], 2), Batch([*pages("b", 1), bad], 3))

    def move(db, position):
        inlet.events.append(f"moved to {position} at {db['pages'].count} pages")
        if len(inlet.events) == 1:
            raise Unavailable("the disk is full")

    async def scenario(engine):
        await engine.pipeline.take(inlet, "file", move)
        assert await engine.store.read(column, "SELECT reason FROM dead_letters") == ["not JSON"]

    run_engine(tmp_path, scenario)
    assert inlet.events == [
        *("moved to 1 at 70 pages", "failed: the disk is full"),
        *("moved to 1 at 70 pages", "acknowledged 1"),
        *("moved to 2 at 70 pages", "acknowledged 2"),
        *("moved to 3 at 71 pages", "acknowledged 3"),
    ]


def test_three_parts_are_parsed_at_once_and_given_in_order_before_the_inlet_s_error():
    parsed, given = [], []

    async def parse(records, received_at):
        await asyncio.sleep(0.1 if records == "a" else 0)
        parsed.append(records)
        return records.upper()

    async def scenario():
        inlet = Listed(*map(Batch, "abcde"), OSError("gone"))
        async with parsed_parts(inlet, parse, parsers=1) as parts:
            async for arrivals, _ in parts:
                given.append(arrivals)

    with pytest.raises(OSError, match="gone"):
        asyncio.run(scenario())
    assert (parsed, given) == (list("bcade"), list("ABCDE"))


def test_a_small_request_is_written_before_large_ones_that_are_waiting(tmp_path):
    async def scenario(engine):
        async def send(site, count, waiting):
            sending = asyncio.create_task(engine.pipeline.ingest(pages(site, count), "http"))
            while len(writer._waiting) < waiting or writer._free:
                await asyncio.sleep(0.01)
            return sending

        writer, release = engine.pipeline._writer, threading.Event()
        held = asyncio.create_task(engine.store.write(lambda _: release.wait(60)))
        requests = [await send("first", 30, 0), await send("large", 30, 1), await send("few", 2, 2)]
        release.set()
        await asyncio.gather(held, *requests)
        sites = await engine.store.read(column, "SELECT name FROM sites ORDER BY id")
        assert sites == ["first.example", "few.example", "large.example"]

    run_engine(tmp_path, scenario)
