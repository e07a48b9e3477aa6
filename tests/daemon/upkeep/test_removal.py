import asyncio
import time
from collections import Counter

import pytest
from msgspec.structs import replace

from formgrove.daemon.assign.live import LiveAssigner
from formgrove.daemon.ingest.writing import store_arrivals
from formgrove.daemon.store.file.access import Store
from formgrove.daemon.store.pages.features import read_features
from formgrove.daemon.upkeep.deleting import delete_page, delete_site
from formgrove.daemon.upkeep.retention import age_out
from tests.daemon.store.crawling import arrivals_of, box, column, gone, page, redirect
from tests.daemon.store.soundness import sound_urls

A, B, C, D = (f"https://shop.example/{name}" for name in "abcd")
OTHER = "https://other.example/"
DAY = 86_400
SOON = time.time() + DAY / 2


@pytest.fixture
def store(tmp_path):
    with Store.open(tmp_path) as store:
        yield store


def put(store, *records):
    asyncio.run(store.write(store_arrivals, LiveAssigner(), arrivals_of(records)))
    return sound_urls(store.folder)


def ask(store, sql):
    return asyncio.run(store.write(column, sql))


def links(*sites):
    return "".join(f'<a href="https://{site}.example/">{site}</a>' for site in sites)


def test_a_recrawl_replaces_links_and_sources_and_an_older_fetch_does_not(store):
    old = page(A, form=box("/old") + links("a", "b", "c"), fetched_at=1)
    put(store, old, page(A, form=box("/new") + links("d", "e", "f"), fetched_at=2), old)
    assert ask(store, "SELECT targets FROM outside_links") == ["d.example\ne.example\nf.example"]
    assert ask(store, "SELECT action FROM source_pages") == ["https://shop.example/new"]
    put(store, page(A, fetched_at=3))
    assert ask(store, "SELECT page_id FROM outside_links UNION SELECT 1 FROM source_pages") == []
    kept = asyncio.run(store.read(read_features, 1))
    assert not any("d.example" in link.url for link in kept.links)


@pytest.mark.parametrize(
    "dates", [(1, 2, 3), (None, None, None), (1, SOON, SOON + 1)], ids=["past", "undated", "soon"]
)
@pytest.mark.parametrize("whole_site", [False, True])
def test_only_a_newer_fetch_revives_what_was_deleted(store, dates, whole_site):
    *crawl, newer = (page(A, f"Text {n}", box(), fetched_at=at) for n, at in enumerate(dates))
    put(store, *crawl, page(OTHER))
    asyncio.run(delete_site(store, "shop.example") if whole_site else delete_page(store, A))
    assert put(store, *crawl, *(replace(record, fetched_at=None) for record in crawl)) == {OTHER}
    assert put(store, newer) == {A, OTHER}
    assert ask(store, "SELECT id FROM sources WHERE pages") == [1]


def test_pages_are_stored_while_a_large_site_is_deleted(store):
    put(store, *(page(f"{A}/{n}") for n in range(700)))
    arrivals = arrivals_of([page(B)])

    async def scenario():
        deleting = asyncio.create_task(delete_site(store, "shop.example"))
        while await store.write(column, "SELECT pages FROM state") == [700]:
            pass
        await store.write(store_arrivals, LiveAssigner(), arrivals)
        assert not deleting.done()
        return await deleting

    assert asyncio.run(scenario()) == 700
    assert sound_urls(store.folder) == {B}


def test_what_is_old_ages_out_and_an_undated_replay_brings_nothing_back(store):
    now = time.time()
    undated = [page(f"{A}/{n}", backlinks=(OTHER,)) for n in range(250)]
    fresh = page(B, backlinks=(OTHER,), fetched_at=SOON)
    put(store, *undated, replace(fresh, fetched_at=now), fresh, gone(C), redirect(D, B), page(A))
    asyncio.run(delete_page(store, A))
    removed = asyncio.run(age_out(store, DAY, now + 1.25 * DAY))
    assert +Counter(removed) == {"pages": 250, "tombstones": 2, "backlinks": 250}
    assert put(store, *undated) == {B}
    assert ask(store, "SELECT cited FROM backlinks") == ["shop.example/b"]
    assert ask(store, "SELECT url FROM tombstones") == [A]


def test_what_is_deleted_no_longer_shows_as_blocked(store):
    put(store, page(A, fetched_at=1), page(B, fetched_at=1))
    put(store, *(gone(url, status=429, fetched_at=2) for url in (A, B, C, OTHER)))
    asyncio.run(delete_page(store, A))
    assert ask(store, "SELECT url FROM withheld ORDER BY url") == [OTHER, B, C]
    assert asyncio.run(delete_site(store, "shop.example")) == 1
    assert ask(store, "SELECT site FROM withheld_counts") == ["other.example"]
    assert asyncio.run(delete_site(store, "other.example")) == 0
    assert ask(store, "SELECT site FROM withheld_counts") == []


def test_after_twice_the_period_nothing_is_left_of_any_fetch(store):
    put(store, page(A), page(B), gone(C), gone(D, status=429))
    asyncio.run(delete_page(store, A))
    asyncio.run(age_out(store, DAY, time.time() + 2.1 * DAY))
    for table in "pages", "tombstones", "seen", "withheld", "withheld_counts":
        assert ask(store, f"SELECT count(*) FROM {table}") == [0]


def test_an_empty_source_and_site_are_forgotten_after_a_month_unless_pinned(store):
    put(store, page(A, form=box()), page(OTHER, form=box()))
    ask(store, "INSERT INTO pins VALUES (2, 1)")
    for days, left in [(2, [1, 2]), (29, [1, 2]), (31, [2])]:
        asyncio.run(age_out(store, DAY, time.time() + days * DAY))
        assert ask(store, "SELECT id FROM sources ORDER BY id") == left
        assert ask(store, "SELECT id FROM sites ORDER BY id") == left
        assert ask(store, "SELECT DISTINCT source_id FROM source_events") == left
    assert put(store, page(A, "Back", box())) == {A}
    assert ask(store, "SELECT id FROM sources WHERE pages") == [3]


def test_a_source_keeps_its_last_hundred_events(store):
    put(store, page(OTHER, form=box()), gone(OTHER))
    put(
        store,
        *(
            r
            for at in range(110)
            for r in (page(A, form=box(), fetched_at=at), gone(A, fetched_at=at + 0.5))
        ),
    )
    assert ask(store, "SELECT id FROM source_events ORDER BY id") == [1, *range(12, 112)]


def test_a_page_that_the_crawler_finds_unchanged_does_not_age_out(store):
    now = time.time()
    put(store, *(page(url, fetched_at=now - 9 * DAY) for url in (A, B, C)))
    put(store, gone(A, status=304, fetched_at=now), page(B))
    asyncio.run(age_out(store, DAY, now))
    assert sound_urls(store.folder) == {A, B}
    # A 304 says nothing of the content, so a fetch that was overtaken by it still counts.
    put(store, page(A, "Newer", fetched_at=now - 1))
    assert ask(store, f"SELECT fetched_at FROM pages WHERE url = '{A}'") == [now - 1]
