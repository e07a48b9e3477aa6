"""A damaged store shows it, `check` finds it, and `recover` saves the rest."""

import json
import lzma
import os
import random
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from click.testing import CliRunner

from formgrove.daemon.cli import main
from formgrove.daemon.demo import sample_crawl
from formgrove.daemon.queries.sources.search import search
from formgrove.daemon.store.file.opening import STORE_FILE, open_for_writing, open_snapshot
from formgrove.daemon.upkeep.checking import check_store
from formgrove.daemon.upkeep.recovery import recover_store
from tests.daemon.store.crawling import column, sample_records, write
from tests.daemon.store.soundness import sound_urls
from tests.daemon_process import Daemon, formgrove, json_lines, wait_for

PAGE_BYTES = 4096
SOURCES = "SELECT id, key FROM sources WHERE pages"


@pytest.fixture(scope="module")
def sound(tmp_path_factory):
    folder = tmp_path_factory.mktemp("damage") / "store"
    done = formgrove("cluster", "--data", folder, "--workers", 1, stdin=json_lines(sample_crawl()))
    assert done.returncode == 0, done.stderr
    run_sql(folder, "INSERT INTO domain_names VALUES (1, 'Kept'); INSERT INTO pins VALUES (3, 1)")
    return folder


@pytest.fixture
def store(sound, tmp_path):
    return shutil.copytree(sound, tmp_path / "store")


def run_sql(folder, script):
    with closing(sqlite3.connect(folder / STORE_FILE)) as connection:
        connection.executescript(script)


def rows(folder, query):
    with open_snapshot(folder) as db:
        return db.execute(query).fetchall()


def overwrite(folder, page_number):
    with (folder / STORE_FILE).open("r+b") as file:
        os.pwrite(file.fileno(), b"\xa5" * PAGE_BYTES, (page_number - 1) * PAGE_BYTES)


def destroy(folder, name):
    overwrite(
        folder, rows(folder, f"SELECT rootpage FROM sqlite_schema WHERE name = '{name}'")[0][0]
    )


def command(*words):
    return CliRunner().invoke(main, [*map(str, words)])


def recovered(store):
    """Recover a store that `check` must find damaged, into one that it must find sound."""
    before = (store / STORE_FILE).read_bytes()
    assert next(check_store(store))
    found = recover_store(store, store.with_name("new"))
    assert list(check_store(store.with_name("new"))) == []
    assert (store / STORE_FILE).read_bytes() == before
    return store.with_name("new"), found


def test_a_sound_store_passes_and_is_copied_whole(store):
    assert command("check", "--data", store).exit_code == 0
    assert "Nothing was lost" in command("recover", store.with_name("new"), "--data", store).output
    for table in "pages", "sources", "assignments", "placements", "pins", "changes", "state":
        query = f"SELECT * FROM {table}"
        assert rows(store.with_name("new"), query) == rows(store, query)


@pytest.mark.parametrize(
    "table",
    [
        *("pages", "source_pages", "sites", "assignments", "placements", "state", "seen"),
        *("domain_sets", "source_words_data", "sqlite_autoindex_pages_1"),
    ],
)
def test_losing_a_table_that_the_rest_implies_loses_no_page_source_or_edit(sound, store, table):
    destroy(store, table)
    new, found = recovered(store)
    assert (found.lost_pages, sound_urls(new)) == ([], sound_urls(sound))
    for query in SOURCES, "SELECT * FROM pins", "SELECT * FROM domain_names":
        assert sorted(rows(new, query)) == sorted(rows(sound, query))
    with open_snapshot(new) as db:
        assert search(db, "dogear").sources


def test_a_declared_domain_with_no_pin_outlasts_the_loss_of_the_model(store):
    run_sql(
        store,
        "UPDATE state SET last_domain_id = 40; INSERT INTO declared_domains VALUES (40, '[]')",
    )
    destroy(store, "domain_sets")
    with Daemon(recovered(store)[0], "--no-auto-rebuild", "--workers", 1) as daemon:
        daemon.rebuild()
        assert 40 in {domain["id"] for domain in daemon.get("/v1/domains")["domains"]}


@pytest.mark.parametrize("seed", range(int(os.environ.get("EXAMPLES", 4))))
def test_scattered_damage_accounts_for_each_lost_page_and_a_replay_restores_them(
    sound, store, seed
):
    size, chance = (store / STORE_FILE).stat().st_size // PAGE_BYTES, random.Random(seed)
    for number in chance.sample(range(size // 3, size), 6):
        overwrite(store, number)
    if seed % 2:
        os.truncate(store / STORE_FILE, (size - 20) * PAGE_BYTES)
    new, found = recovered(store)
    lost = sound_urls(sound) - sound_urls(new)
    assert sound_urls(new) <= sound_urls(sound)
    assert lost >= set(found.lost_pages)
    assert len(lost) == len(found.lost_pages) + found.unnamed_pages
    assert seed % 2 or len(found.lost_pages) < found.pages / 4
    with open_for_writing(new) as db:
        write(db, *sample_records())
    assert sound_urls(new) == sound_urls(sound)


def test_pages_lost_with_every_copy_of_their_urls_are_counted(sound, store):
    run_sql(store, "UPDATE page_contents SET features = x'01' WHERE page_id < 4")
    destroy(store, "pages")
    destroy(store, "sqlite_autoindex_pages_1")
    said = command("recover", store.with_name("new"), "--data", store).output
    assert "lost pages whose URLs are gone too: 3" in said
    assert len(sound_urls(sound) - sound_urls(store.with_name("new"))) == 3


def test_wrong_counts_and_undecodable_records_are_found_and_mended(sound, store):
    run_sql(store, "UPDATE state SET pages = 1")
    run_sql(store, "UPDATE page_contents SET features = x'01' WHERE page_id < 3")
    run_sql(store, "UPDATE page_contents SET html = x'00' WHERE page_id IN (2, 3)")
    done = command("check", "--data", store, "--json")
    assert (done.exit_code, len(json.loads(done.stdout)["problems"])) == (1, 4)
    _, found = recovered(store)
    assert [(url,) for url in found.lost_pages] == rows(sound, "SELECT url FROM pages WHERE id = 2")


def test_a_store_of_the_first_format_is_checked_unchanged_and_recovered(tmp_path):
    (store := tmp_path / "store").mkdir()
    packed = Path(__file__).parents[2] / "released" / "format_1.db.xz"
    (store / STORE_FILE).write_bytes(lzma.decompress(packed.read_bytes()))
    assert list(check_store(store)) == []
    with closing(sqlite3.connect(store / STORE_FILE)) as db:
        urls = set(column(db, "SELECT url FROM pages"))
        [root] = column(db, "SELECT rootpage FROM sqlite_schema WHERE name = 'source_pages'")
    overwrite(store, root)
    assert sound_urls(recovered(store)[0]) == urls


def test_a_daemon_on_a_damaged_store_is_not_ready_says_why_and_takes_nothing(store):
    destroy(store, "backlinks")
    assert "the store is damaged" in command("status", "--data", store).output
    with Daemon(store, "--no-auto-rebuild", "--workers", 1) as daemon:
        assert daemon.request("GET", "/readyz")[0] == 503
        assert "formgrove recover" in daemon.get("/v1/status")["problems"][0]
        assert "formgrove_ready 0" in daemon.get("/metrics")
        assert (
            daemon.request("POST", "/v1/pages", {"url": "https://a.example/", "html": "<p>"})[0]
            == 503
        )
        assert daemon.get("/v1/domains")["domains"]
        assert "in use" in command("recover", store.with_name("new"), "--data", store).output
    assert "Traceback" not in daemon.log


def test_a_failed_rebuild_and_later_damage_both_show_in_status(store):
    [(page_id,)] = rows(store, "SELECT front_page FROM sources WHERE id = 3")
    run_sql(store, f"UPDATE page_contents SET features = x'01' WHERE page_id = {page_id}")
    with Daemon(store, "--no-auto-rebuild", "--workers", 1) as daemon:
        assert daemon.request("POST", "/v1/rebuild", wait="true")[0] == 503
        assert "rebuilding the domains failed" in daemon.get("/v1/status")["problems"][0]
        assert "rebuilding the domains failed" in command("status", "--data", store).output
        daemon.call("DELETE", "/v1/sites/" + daemon.get("/v1/sources")["sources"][2]["site"])
        daemon.rebuild()
        assert daemon.get("/v1/status")["problems"] == []

        destroy(store, "topics")
        wait_for(lambda: daemon.request("GET", "/readyz")[0] == 503)
