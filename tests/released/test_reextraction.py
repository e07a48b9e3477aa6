"""A released store's sources are made true, with or without its HTML, and their ids last."""

import lzma
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from formgrove.daemon.ingest import reextraction
from formgrove.daemon.queries.pages.assignments import lookup
from formgrove.daemon.queries.sources.summaries import source_detail
from formgrove.daemon.queries.status import store_status
from formgrove.daemon.queries.topics.history import source_history
from formgrove.daemon.store.file.opening import open_snapshot
from formgrove.streams import CrawlRecord
from tests.daemon.rebuild.test_generations import run_engine, until
from tests.daemon.store.soundness import sound_urls
from tests.daemon_process import Daemon, wait_for
from tests.released.duplicates import PAGES, hinted, trapped

# The release gave these pages the sources 1 to 5, 6 twice, and 7. Source 3 is pinned to domain 2.
TRUE_IDS = [1, 1, 1, 4, 4, 6, 8, 7]


@pytest.fixture
def store(tmp_path):
    (tmp_path / "store").mkdir()
    packed = Path(__file__).with_name("duplicates_1.sqlite.xz").read_bytes()
    (tmp_path / "store/formgrove.db").write_bytes(lzma.decompress(packed))
    return tmp_path / "store"


def alter(store, sql):
    with closing(sqlite3.connect(store / "formgrove.db")) as connection, connection:
        connection.execute(sql)


def records(pages):
    return [CrawlRecord(url=page["url"], html=page["html"].encode()) for page in pages]


def progress(store):
    with open_snapshot(store) as db:
        due = store_status(db).reextraction
    return due.queued, due.awaiting_fetch


async def catch_up(engine):
    await engine.jobs.finish("extract")


def check_that_the_sources_are_true(store):
    assert sound_urls(store) >= {page["url"] for page in PAGES}
    assert progress(store) == (0, 0)
    with open_snapshot(store) as db:
        assert [lookup(db, page["url"]).source for page in PAGES] == TRUE_IDS
        assert store_status(db).sources == 5
        assert [source_detail(db, old).id for old in (2, 3, 5)] == [1, 1, 4]
        assert (source_detail(db, 1).state, source_detail(db, 1).domain) == ("pinned", 2)
        causes = [event.cause for event in source_history(db, 3).events]
        assert causes.count("rebuild") == 3 and "union" in causes and "removal" not in causes
        assert source_detail(db, 4).kind == "keyword"
        assert source_detail(db, 6).action.endswith("catalogue")
        template = source_detail(db, 7).url_template
        assert template == "https://disabled.example/?q={searchTerms}&genre=Law"


def test_a_daemon_extracts_it_again_unasked_and_on_command(store):
    with Daemon(store, "--no-auto-rebuild", "--workers", 1) as daemon:
        wait_for(lambda: not daemon.get("/v1/status")["reextraction"]["queued"])
        check_that_the_sources_are_true(store)
        assert daemon.call("POST", "/v1/reextract", site="WWW.hints.example")["queued"] <= 3
        assert daemon.request("POST", "/v1/reextract", site="unknown.example")[0] == 404
        assert "up to date" in daemon.run("reextract").stdout
        check_that_the_sources_are_true(store)
        daemon.call("DELETE", "/v1/sources/2/pin")
        assert daemon.get("/v1/edits")["pins"] == []
    assert "Traceback" not in daemon.log


def test_it_resumes_where_it_stopped(store, monkeypatch):
    monkeypatch.setattr(reextraction, "_PAGES_AT_ONCE", 3)
    next_pages = reextraction._next_pages

    def only_the_first(db):
        return [page for page in next_pages(db) if page.id <= 3]

    with monkeypatch.context() as patch:
        patch.setattr(reextraction, "_next_pages", only_the_first)
        run_engine(store, catch_up)
    assert progress(store) == (5, 0)
    run_engine(store, catch_up)
    check_that_the_sources_are_true(store)


def test_without_html_a_page_waits_for_its_next_fetch_and_no_source_is_doubled(store):
    alter(store, "UPDATE page_contents SET html = NULL")
    assert progress(store) == (0, len(PAGES))

    async def scenario(engine):
        [new_page] = await engine.pipeline.ingest(records([hinted(3)]), "file")
        assert new_page.source == 1
        await catch_up(engine)
        assert progress(store) == (0, len(PAGES))
        waiting = await engine.store.read(source_detail, 7)
        assert (waiting.access, waiting.url_template) == (None, None)
        results = await engine.pipeline.ingest(records([*PAGES, trapped(2)]), "file")
        assert {result.status for result in results} == {"stored"}
        assert results[-1].source == 4
        results = await engine.pipeline.ingest(records(PAGES), "file")
        assert {result.status for result in results} == {"unchanged"}

    run_engine(store, scenario)
    check_that_the_sources_are_true(store)


def test_damaged_html_costs_nothing_and_stops_no_other_page(store, caplog):
    alter(store, "UPDATE page_contents SET html = x'00' WHERE page_id = 1")

    async def is_done():
        return progress(store) == (0, 1)

    run_engine(store, lambda engine: until(is_done))
    assert "stays as it is until its next fetch: it is damaged" in caplog.text
    assert len(sound_urls(store)) == len(PAGES)
