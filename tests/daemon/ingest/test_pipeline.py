import asyncio

import pytest

from formgrove.daemon.assign.live import LiveAssigner
from formgrove.daemon.engine import running_engine
from formgrove.daemon.errors import Unavailable
from formgrove.daemon.ingest.writing import store_arrivals
from formgrove.daemon.settings import Settings
from formgrove.daemon.store.file.access import Store
from formgrove.daemon.store.file.opening import open_for_writing, open_snapshot
from formgrove.daemon.store.state import read_state
from formgrove.streams import BadRecord, CrawlRecord
from tests.daemon.store.crawling import (
    arrivals_of,
    box,
    column,
    gone,
    make_damaged_store,
    page,
    redirect,
    write,
)

URL = "https://shop.example/"


@pytest.mark.parametrize(
    ("record", "reason"),
    [
        (CrawlRecord(url=URL), "the body is empty"),
        (CrawlRecord(url=URL, html=b" \r\n"), "the body is empty"),
        (CrawlRecord(url=URL, html=b"%PDF-1.7"), "not HTML, but a PDF"),
        (CrawlRecord(url=URL, content_type="application/pdf"), "not HTML, but application/pdf"),
        (page(URL, "Server error", status=500), "HTTP status 500"),
        (gone(URL, 304), "HTTP status 304, or a revisit: the page is unchanged"),
        (redirect(URL, "/"), "HTTP status 301"),
        (redirect(URL, "mailto:shop@shop.example"), "HTTP status 301"),
    ],
)
def test_a_skipped_record_has_a_reason_and_spares_the_stored_page(tmp_path, record, reason):
    with open_for_writing(tmp_path) as db:
        _, result = write(db, page(URL, "Kept"), record)
        assert (result.status, result.reason) == ("skipped", reason)
        assert column(db, "SELECT title FROM pages") == ["Kept"]


def test_a_mixed_batch_is_answered_in_order_once_it_is_on_disk(tmp_path):
    pages = [page(f"{URL}{n}", form=box()) for n in range(70)]
    faults = [
        BadRecord(reason="not JSON", position="line 2"),
        page("ftp://shop.example/", position="line 3"),
        gone(f"{URL}missing", position="line 4"),
    ]
    versions = [page(URL, "First"), *pages, page(URL, "Last")]

    async def scenario():
        settings = Settings(
            data=tmp_path, model="none", workers=2, auto_rebuild=False, keep_html=False
        )
        async with running_engine(settings) as engine:
            results = await engine.pipeline.ingest([*faults, *versions], "http")
            assert [(r.status, r.position, r.reason) for r in results[:3]] == [
                ("rejected", "line 2", "not JSON"),
                (
                    "rejected",
                    "line 3",
                    "'ftp://shop.example/' is not an absolute http or https URL",
                ),
                ("skipped", "line 4", "HTTP status 404: the page is gone"),
            ]
            assert [(r.url, r.status) for r in results[3:]] == [(v.url, "stored") for v in versions]
            replays = await engine.pipeline.ingest(versions, "http")
            assert {result.status for result in replays} == {"unchanged"}
            [classified] = await engine.pipeline.classify([page(f"{URL}new", form=box())])
            assert classified.searchable
            with open_snapshot(tmp_path) as db:
                assert (read_state(db).pages, read_state(db).sources) == (71, 1)
                assert column(db, "SELECT title FROM pages WHERE id = 1") == ["Last"]
                assert column(db, "SELECT DISTINCT html FROM page_contents") == [None]

    asyncio.run(scenario())


def test_a_record_that_breaks_the_write_costs_only_itself(tmp_path):
    arrivals = arrivals_of([page(f"{URL}{n}", form=box()) for n in range(3)])
    arrivals[1].fetch.page.features = None
    with open_for_writing(tmp_path) as db, db.atomic():
        results, _ = store_arrivals(db, LiveAssigner(), arrivals)
        assert [result.status for result in results] == ["stored", "rejected", "stored"]
        assert read_state(db).pages == db["pages"].count == 2


def test_a_full_store_refuses_the_whole_batch_and_recovers(tmp_path):
    arrivals = arrivals_of([page(f"{URL}{n}", form=box()) for n in range(32)])

    async def scenario(store):
        await store.write(column, "PRAGMA max_page_count = 1")
        with pytest.raises(Unavailable, match="full"):
            await store.write(store_arrivals, LiveAssigner(), arrivals)
        assert store.problem and (await store.read(read_state)).pages == 0
        await store.write(column, "PRAGMA max_page_count = 100000")
        await store.write(store_arrivals, LiveAssigner(), arrivals)
        assert not store.problem and (await store.read(read_state)).pages == 32

    with Store.open(tmp_path) as store:
        asyncio.run(scenario(store))


def test_a_damaged_store_does_not_blame_the_records(tmp_path):
    make_damaged_store(tmp_path, "page_contents")
    with Store.open(tmp_path) as store, pytest.raises(Unavailable, match="malformed"):
        asyncio.run(store.write(store_arrivals, LiveAssigner(), arrivals_of([page(URL)])))
