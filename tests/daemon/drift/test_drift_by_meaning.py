"""One store moves from words to meaning, meets a new language, loses its model, and then drifts."""

import asyncio
import random

import pytest

from formgrove.daemon.demo.small_sites import read_topics, site_records
from formgrove.daemon.demo.translated_sites import read_translations, translated_site
from formgrove.daemon.store.file.access import Store
from formgrove.daemon.store.topics import drift_arrivals
from tests.daemon_process import WITH_MODEL, Daemon, wait_for

pytestmark = pytest.mark.slow

FLAGS = "--no-auto-rebuild", "--workers", 1
USUAL = ["books", "cars", "jobs", "recipes", "homes"]
ENGLISH, TRANSLATED = read_topics(), read_translations()


def crawl(name, language, topics):
    def page(site, topic):
        if language != "en":
            return translated_site(TRANSLATED[language][topic], site, language)
        return next(site_records(ENGLISH[topic], f"https://{site}.example/", "", one_box=False))

    return [page(f"{name}{at}", topic) for at, topic in enumerate(topics)]


def read_through(daemon, sources):
    def has_read():
        drift = daemon.get("/v1/drift")
        return drift["series"] and drift["series"][-1]["sources"] == sources and drift

    return wait_for(has_read)


@pytest.fixture(scope="module")
def seen(tmp_path_factory):
    store, seen = tmp_path_factory.mktemp("drift") / "store", {}
    with Daemon(store, *FLAGS) as daemon:
        daemon.post(crawl("first", "en", USUAL * 7))
        daemon.rebuild()
        daemon.post(crawl("second", "en", USUAL * 7))
        read_through(daemon, 70)
    with Daemon(store, *FLAGS, env=WITH_MODEL) as daemon:
        daemon.rebuild()
        daemon.post(crawl("third", "en", USUAL * 7))
        seen["moved"] = read_through(daemon, 105)
        seen["replies"] = daemon.post(crawl("german", "de", USUAL * 7))
        seen["german"] = read_through(daemon, 140)
    with Daemon(store, *FLAGS, "--model", store.with_name("missing")) as daemon:
        daemon.post(crawl("unencoded", "de", USUAL * 4))
        seen["without"] = read_through(daemon, 160)
    with Daemon(store, *FLAGS, env=WITH_MODEL) as daemon:
        pages = crawl("ferry", "es", ["ferries"] * 15) + crawl("last", "en", USUAL * 3)
        daemon.post(random.Random(0).sample(pages, len(pages)))
        seen["ferries"] = read_through(daemon, 190)
    return seen


def test_the_move_from_words_to_meaning_raises_no_alarm(seen):
    assert seen["moved"]["episodes"] == []


def test_a_new_language_is_judged_by_its_meaning_and_raises_no_alarm(seen):
    provisional = [reply["sources"][0] for reply in seen["replies"]]
    assert all(source["provisional"] for source in provisional)
    assert sum(source["domain"] is None for source in provisional) > 10
    assert seen["german"]["episodes"] == []
    assert seen["german"]["series"][-1]["unassigned_share"] < 0.15


def test_sources_are_still_read_when_no_model_can_be_had_and_raise_no_alarm(seen):
    assert seen["without"]["episodes"] == []


def test_a_new_topic_in_a_new_language_raises_an_alarm(seen):
    [episode] = seen["ferries"]["episodes"]
    assert {"ferry", "ferris"} & {rise["term"] for rise in episode["rising_terms"]}
    assert "One topic is in" in " ".join(episode["causes"])
    assert all("//ferry" in url for url in episode["examples"])


def test_behind_a_long_backlog_the_newest_encoded_sources_are_read(tmp_path, monkeypatch):
    with Daemon(tmp_path / "store", *FLAGS) as daemon:
        daemon.post(crawl("site", "en", USUAL * 4))
    monkeypatch.setattr(drift_arrivals, "_LONGEST_BACKLOG", 3)

    def next_ids(db, is_encoding):
        db.execute(
            "INSERT OR IGNORE INTO meanings SELECT id, id, 0, x'01' FROM sources WHERE id < 9"
        )
        return [id_ for id_, _ in drift_arrivals.sources_after(db, 0, 50, is_encoding)]

    async def read():
        with Store.open(tmp_path / "store") as store:
            return [await store.write(next_ids, is_encoding) for is_encoding in (True, False)]

    assert asyncio.run(read()) == [[6, 7, 8], [18, 19, 20]]
