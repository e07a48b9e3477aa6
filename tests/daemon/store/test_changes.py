"""The change feed's steps, its bounds and its cursors."""

import random
import time

import pytest

from formgrove.daemon.errors import Gone
from formgrove.daemon.queries.changes import list_changes
from formgrove.daemon.store.feeds import changes, tracking
from formgrove.daemon.store.file.opening import open_for_writing
from formgrove.daemon.upkeep.backup import back_up
from tests.daemon.store.crawling import all_assignments, box, column, gone, page, write

NEXT_YEAR = time.time() + 365 * 86_400


@pytest.fixture
def db(tmp_path, monkeypatch):
    monkeypatch.setattr(changes, "_PAGES_PER_STEP", 3)
    with open_for_writing(tmp_path / "store") as db:
        db.execute("PRAGMA synchronous = OFF")
        yield db


def url(number):
    return f"https://a.example/{number}"


def read(db, cursor=None, run="a", limit=1000):
    while tracking.is_behind(db):
        changes.enter_some(db, run)
    return list_changes(db, cursor, limit)


def stage(db, domain_set, domain, score=0.5):
    db.execute(
        "INSERT INTO assignments (domain_set, source_id, domain_id, pinned, score, terms, live) "
        "SELECT ?, id, ?, 0, ?, '[]', 0 FROM sources",
        [domain_set, domain, score],
    )


def swap(db, domain_set):
    db.execute("UPDATE state SET domain_set = ?", [domain_set])


@pytest.mark.parametrize("seed", range(5))
def test_a_reader_ends_up_equal_however_writes_steps_and_reads_interleave(db, seed):
    chance, copy, cursor = random.Random(seed), {}, None
    forms = [box(), box("/find", "title"), box("/1")]
    for turn in range(1, 151):
        address, shown = url(chance.randrange(12)), chance.sample(forms, chance.randrange(3))
        record = page(address, str(turn), "".join(shown)) if turn % 4 else gone(address)
        write(db, record)
        if chance.random() < 0.2:
            stage(db, turn, chance.randint(1, 2))
            swap(db, turn)
        if chance.random() < 0.5:
            changes.enter_some(db, "a")
        found = read(db, cursor) if turn % 25 == 0 else list_changes(db, cursor, 1)
        copy |= {change.url: change for change in found.changes}
        cursor = found.next_cursor
        if not found.more:
            held = [c for _, c in sorted(copy.items()) if not c.removed]
            assert list(map(summary, held)) == list(map(summary, all_assignments(db)))
        db.execute("UPDATE state SET domain_set = NULL WHERE domain_set")  # No model is stored.
    assert len(column(db, "SELECT url FROM changes")) <= 12


def summary(page):
    return page.url, page.state, [(source.id, source.domain) for source in page.sources]


def test_a_generation_shows_only_once_swapped_in_and_then_in_small_steps(db):
    write(db, *(page(url(n), form=box()) for n in range(10)))
    cursor = read(db).next_cursor
    stage(db, 1, domain=7)
    db.execute("UPDATE assignments SET domain_id = 8")
    assert read(db, cursor).changes == []
    swap(db, 1)
    changes.enter_some(db, "a")
    found = list_changes(db, cursor)
    assert ([change.domain for change in found.changes], found.more) == ([8] * 3, True)
    db.execute("UPDATE assignments SET domain_id = 9")
    assert [change.domain for change in read(db, found.next_cursor).changes] == [9] * 10


def test_small_moves_of_a_score_are_sent_once_they_add_up(db):
    write(db, page(url(0), form=box()))
    sent, cursor = [], read(db).next_cursor
    for domain_set, score in enumerate([0.5, 0.52, 0.54, 0.56], 1):
        stage(db, domain_set, 7, score)
        swap(db, domain_set)
        found = read(db, cursor)
        sent, cursor = sent + [change.score for change in found.changes], found.next_cursor
    assert sent == [0.5, 0.56]


def test_only_a_cursor_that_missed_a_forgotten_removal_is_too_old(db):
    write(db, *(page(url(n)) for n in range(3)))
    stale = read(db).next_cursor
    write(db, gone(url(2)))
    current = read(db, stale).next_cursor
    assert tracking.forget_some_removals(db, time.time(), None) == 0
    assert tracking.forget_some_removals(db, NEXT_YEAR, "a topic that has yet to get it") == 0
    assert tracking.forget_some_removals(db, NEXT_YEAR, None) == 1
    with pytest.raises(Gone, match="too old"):
        list_changes(db, stale)
    assert list_changes(db, current).changes == []
    newcomer = list_changes(db, limit=1).next_cursor
    assert [change.url for change in list_changes(db, newcomer).changes] == [url(1)]


def test_a_restored_store_refuses_cursors_from_after_its_backup(db, tmp_path):
    write(db, page(url(0)))
    early = read(db).next_cursor
    back_up(tmp_path / "store", tmp_path / "backup")
    write(db, page(url(1)))
    late = read(db, early).next_cursor
    with open_for_writing(tmp_path / "backup") as restored:
        write(restored, page(url(2)), page(url(3)))
        assert [change.url for change in read(restored, early, "b").changes] == [url(2), url(3)]
        with pytest.raises(Gone, match="newer than this backup"):
            list_changes(restored, late)
