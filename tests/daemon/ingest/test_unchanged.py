"""A page that is stored already is not parsed again, and the result is the same."""

import pytest
from msgspec.structs import replace

from formgrove.daemon.assign.live import LiveAssigner
from formgrove.daemon.ingest.triage import triage
from formgrove.daemon.ingest.writing import mark_unchanged, store_arrivals
from formgrove.daemon.store.file.opening import open_for_writing
from formgrove.daemon.store.pages.features import read_features
from tests.daemon.store.crawling import arrivals_of, box, column, gone, page, write

URL = "https://shop.example/"
FIRST = page(URL, "First", box(), fetched_at=1e9)
AGAIN = replace(FIRST, fetched_at=1e9 + 20)


@pytest.fixture
def db(tmp_path):
    with open_for_writing(tmp_path) as db:
        write(db, FIRST)
        yield db


def marked(db, record):
    arrival = triage(record, 2e9)
    mark_unchanged(db, [arrival], True)
    return arrival


def test_only_the_stored_content_as_this_release_read_it_is_spared(db):
    others = page(URL, "Other"), replace(AGAIN, searchable=False), replace(AGAIN, url=f"{URL}b")
    assert all(marked(db, record).needs_parsing for record in others)
    assert not marked(db, AGAIN).needs_parsing
    db.execute("UPDATE pages SET extractor_version = 1")
    assert marked(db, AGAIN).needs_parsing


def test_it_still_renews_the_date_and_gives_the_assignment(db):
    [result], _ = store_arrivals(db, LiveAssigner(), [marked(db, AGAIN)])
    assert (result.status, result.source) == ("unchanged", 1)
    assert column(db, "SELECT fetched_at FROM pages") == [AGAIN.fetched_at]


@pytest.mark.parametrize(
    "differences",
    [
        {},
        {"fetched_at": 1e9 - 5},
        {"fetched_at": 1e9 + 5},
        {"fetched_at": None},
        {"backlinks": ("https://hub.example/",)},
        {"redirected_from": (f"{URL}old",)},
    ],
)
def test_it_leaves_the_store_as_parsing_it_would(db, differences):
    write(db, gone(URL, 429, fetched_at=1e9 + 10))
    record, outcomes = replace(AGAIN, **differences), []
    parsed = arrivals_of([record])[0]
    parsed.fetch.received_at = 2e9
    for arrival in marked(db, record), parsed:
        db.begin()
        results = store_arrivals(db, LiveAssigner(), [arrival])
        tables = "pages", "withheld", "seen", "backlinks", "tombstones"
        outcomes.append((results, [[*db.execute(f"SELECT * FROM {name}")] for name in tables]))
        db.rollback()
    assert outcomes[0] == outcomes[1]


@pytest.mark.parametrize("between", [page(URL, "Second"), gone(URL)])
def test_it_is_parsed_after_all_if_the_stored_page_went_meanwhile(db, between):
    arrival = marked(db, AGAIN)
    write(db, replace(between, fetched_at=1e9 + 10))
    [result], _ = store_arrivals(db, LiveAssigner(), [arrival])
    [page_id] = column(db, "SELECT id FROM pages")
    assert (result.status, result.source) == ("stored", 1)
    assert read_features(db, page_id).title.startswith("First")
