"""Work that follows the change: trials of new sources, edits, and the look for due sites."""

import asyncio
from itertools import islice

import pytest

from formgrove.daemon.assign.stored_models import StoredModels
from formgrove.daemon.demo import later_arrivals, sample_topics
from formgrove.daemon.edits import domains as edits
from formgrove.daemon.queries.assignments import lookup
from formgrove.daemon.rebuild import due_sites, trial
from formgrove.daemon.rebuild.jobs import Recipe
from formgrove.daemon.rebuild.triggers import domains_are_due
from formgrove.daemon.store.access import Store
from formgrove.daemon.store.changes import enter_some
from formgrove.daemon.store.feeds import is_behind
from formgrove.daemon.store.opening import open_for_writing, open_snapshot
from formgrove.daemon.store.state import read_state
from formgrove.streams import CrawlRecord
from tests.daemon.rebuild.test_generations import BY_URL, SHOP, add, copy_of, rebuild, run_engine
from tests.daemon.store.crawling import column, page

TOPICS = sample_topics()


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """The sample's sources, which count as many."""
    monkeypatch.setattr(trial, "FEWEST_SOURCES", 10)
    monkeypatch.setattr(trial, "_MOST_CHANGED_SOURCES", 0.15)
    monkeypatch.setattr(trial, "_MOST_CHANGED_PAGES", 0.15)
    add(tmp_path, *(BY_URL[url] for url in TOPICS))
    rebuild(tmp_path)
    return tmp_path


def keeps_the_domains(folder, **options):
    async def scenario(engine):
        assert not (await (await engine.rebuilder.rebuild(**options))).failures

    with open_snapshot(folder) as db:
        before = read_state(db)
    run_engine(folder, scenario)
    with open_snapshot(folder) as db:
        assert read_state(db).generation == before.generation + 1
        assert not domains_are_due(db, Recipe(), 0)
        return read_state(db).domain_set == before.domain_set


def test_more_of_an_old_topic_keeps_the_domains_unless_a_fresh_start_is_asked_for(folder):
    alike = [url for url in TOPICS if TOPICS[url] == TOPICS[SHOP]][:10]
    add(folder, *(copy_of(url, f"https://new{at}.example/") for at, url in enumerate(alike)))
    assert keeps_the_domains(folder)
    assert not keeps_the_domains(folder, afresh=True)


def test_a_new_topic_among_the_few_new_sources_gets_its_domain(folder):
    ferries = list(islice((r for r in later_arrivals() if "Ferry" in r["html"]), 12))
    add(folder, *(CrawlRecord(url=r["url"], html=r["html"].encode()) for r in ferries))
    assert not keeps_the_domains(folder)
    with open_snapshot(folder) as db:
        [domain] = {lookup(db, record["url"]).domain for record in ferries}
        assert domain not in {None, *(lookup(db, url).domain for url in TOPICS)}


def test_an_edit_or_a_large_change_needs_no_trial(folder):
    with open_for_writing(folder) as db:
        edits.set_pins(db, StoredModels(), {1: 2})
    assert not keeps_the_domains(folder)
    add(folder, *(copy_of(SHOP, f"https://new{at}.example/") for at in range(40)))
    assert not keeps_the_domains(folder)


def test_a_rename_reaches_its_own_domain_s_pages_and_looks_at_no_others(folder):
    with open_for_writing(folder) as db:
        while is_behind(db):
            enter_some(db, "run")
        domain = lookup(db, SHOP).domain
        db.execute("DELETE FROM changes")  # Any page that is looked at is then entered.
        edits.name_domain(db, domain, "Renamed")
        while is_behind(db):
            enter_some(db, "run")
        members = {url for url in TOPICS if lookup(db, url).domain == domain}
        assert set(column(db, "SELECT url FROM changes")) == members


def test_due_sites_are_looked_up_again_only_after_a_change(tmp_path, monkeypatch):
    looks, real = [], due_sites.sites_due
    monkeypatch.setattr(due_sites, "sites_due", lambda *given: looks.append(1) or real(*given))
    monkeypatch.setattr(due_sites, "_SHARE_OF_A_CORE", 1e9)
    add(tmp_path, *(page(f"https://a.example/{n}") for n in range(10)))

    async def scenario(store):
        due = due_sites.DueSites(store, None)
        assert [await due.by_size_class(0.1) for _ in range(3)] == [{0: [1]}] * 3
        assert len(looks) == 1
        await store.write(lambda db: db.execute("DELETE FROM pages WHERE id = 1").close())
        assert await due.by_size_class(0.1) == {}

    with Store.open(tmp_path) as store:
        asyncio.run(scenario(store))
