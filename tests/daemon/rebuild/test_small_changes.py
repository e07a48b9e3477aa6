"""Work that follows the change: a few new sources, edits, and the look for due sites."""

from itertools import islice

import pytest

from formgrove.daemon.demo import later_arrivals, sample_topics
from formgrove.daemon.edits import domains as edits
from formgrove.daemon.jobs import stored_facts
from formgrove.daemon.queries.pages.assignments import lookup
from formgrove.daemon.settings import Settings
from formgrove.daemon.store.feeds.changes import enter_some
from formgrove.daemon.store.feeds.tracking import is_behind
from formgrove.daemon.store.file.opening import open_for_writing, open_snapshot
from formgrove.streams import CrawlRecord
from tests.daemon.rebuild.test_generations import BY_URL, SHOP, add, rebuild
from tests.daemon.store.crawling import column, page

TOPICS = sample_topics()


@pytest.fixture
def folder(tmp_path):
    add(tmp_path, *(BY_URL[url] for url in TOPICS))
    rebuild(tmp_path)
    return tmp_path


def test_a_new_topic_among_the_few_new_sources_gets_its_domain(folder):
    ferries = list(islice((r for r in later_arrivals() if "Ferry" in r["html"]), 12))
    add(folder, *(CrawlRecord(url=r["url"], html=r["html"].encode()) for r in ferries))
    rebuild(folder)
    with open_snapshot(folder) as db:
        [domain] = {lookup(db, record["url"]).domain for record in ferries}
        assert domain not in {None, *(lookup(db, url).domain for url in TOPICS)}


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
    looks, real = [], stored_facts.sites_due
    monkeypatch.setattr(stored_facts, "sites_due", lambda *given: looks.append(1) or real(*given))
    add(tmp_path, *(page(f"https://a.example/{n}") for n in range(10)))
    settings = Settings(data=tmp_path)
    with open_for_writing(tmp_path) as db:
        facts = stored_facts.read_facts(db, settings, stored_facts.read_facts(db, settings))
        assert (facts.sites, len(looks)) == (["a.example"], 1)
        db.execute("DELETE FROM pages WHERE id = 1")
        assert stored_facts.read_facts(db, settings, facts).sites == []
