import asyncio
import threading

from formgrove.daemon.assign.live import LiveAssigner
from formgrove.daemon.ingest.writer import ArrivalWriter
from formgrove.daemon.metrics.registry import Metrics
from formgrove.daemon.store.access import Store
from formgrove.streams import BadRecord
from tests.daemon.store.crawling import arrivals_of, column, page


def urls(site, count):
    return [f"https://{site}.example/{n}" for n in range(count)]


def test_a_small_request_cuts_in_and_the_bulk_is_still_written_once_each(tmp_path):
    first, second, small = urls("first", 30), urls("second", 30), urls("small", 4)
    bad = BadRecord(reason="not JSON", position="line 31")

    async def scenario(store):
        writer, busy = ArrivalWriter(store, LiveAssigner(), Metrics()), threading.Event()
        writes = asyncio.gather(
            store.write(lambda _: busy.wait()),
            writer.write_bulk(arrivals_of([*map(page, first), bad]), "http"),
            writer.write_bulk(arrivals_of([*map(page, second)]), "http"),
            writer.write_small(arrivals_of([*map(page, small)]), "http"),
        )
        await asyncio.sleep(0)
        busy.set()
        _, *answers = await writes
        assert [[r.url for r in answer] for answer in answers] == [[*first, None], second, small]
        stored = await store.read(column, "SELECT url FROM pages ORDER BY id")
        assert stored[:8] == [*first[:4], *small]
        assert sorted(stored) == sorted(first + second + small)
        assert await store.read(column, "SELECT reason FROM dead_letters") == ["not JSON"]

    with Store.open(tmp_path) as store:
        asyncio.run(scenario(store))
