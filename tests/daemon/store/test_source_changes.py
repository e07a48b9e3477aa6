"""The change feed of sources: what counts as a change, and that a reader's copy ends up right."""

import lzma
import random
from pathlib import Path

import pytest

from formgrove.daemon.errors import Gone, UserError
from formgrove.daemon.feed import source_entries
from formgrove.daemon.queries.changes import list_changes, list_source_changes
from formgrove.daemon.queries.sources.source_lists import list_sources
from formgrove.daemon.store.feeds import tracking
from formgrove.daemon.store.file.opening import open_for_writing
from formgrove.daemon.store.pages.outdated import queue_outdated
from formgrove.streams import CrawlRecord
from tests.daemon.store.crawling import box, column, gone, page, write
from tests.daemon.store.test_changes import NEXT_YEAR, stage, swap, url
from tests.daemon.store.test_source_unions import form
from tests.released import duplicates

SHARED = "site", "state", "domain", "kind", "access", "origin", "action", "url_template", "language"


@pytest.fixture
def db(tmp_path, monkeypatch):
    monkeypatch.setattr(source_entries, "_SOURCES_PER_STEP", 3)
    with open_for_writing(tmp_path) as db:
        db.execute("PRAGMA synchronous = OFF")
        yield db


class Reader:
    def __init__(self, db, cursor=None):
        self.db, self.cursor, self.copy = db, cursor, {}

    def read(self, limit=1000):
        found = list_source_changes(self.db, self.cursor, limit)
        self.cursor = found.next_cursor
        self.copy |= {change.id: change for change in found.changes}
        return found.changes

    def catch_up(self):
        while tracking.is_behind(self.db, tracking.SOURCES):
            source_entries.enter_some_sources(self.db, "a")
        news = self.read()
        held = {c.id: shared(c) for c in self.copy.values() if not c.removed}
        assert held == {source.id: shared(source) for source in list_sources(self.db).sources}
        return news


def shared(source):
    return [getattr(source, name) for name in SHARED]


def test_a_box_on_many_pages_is_one_entry_and_few_of_them_cost_a_comparison(db):
    reader, news, compared = Reader(db), [], 0
    for number in range(60):
        write(db, page(url(number), form=box(hidden=f"{number:032x}"), searchable=True))
        compared += tracking.is_behind(db, tracking.SOURCES)
        news += reader.catch_up()
    assert [(change.id, change.removed) for change in news] == [(1, False)]
    assert compared < 10
    write(db, *map(gone, map(url, range(59))))
    assert reader.catch_up() == []
    write(db, gone(url(59)))
    [removal] = reader.catch_up()
    assert (removal.removed, removal.site, removal.successor) == (True, "a.example", None)


@pytest.mark.parametrize(
    ("before", "after", "is_news"),
    [
        ("<select name=c><option>a</select>", "<select name=c><option>a<option>b</select>", True),
        (
            "<label>Title <input name=t></label>",
            "<label>Title <input name=t required></label>",
            True,
        ),
        ("<label>Title <input name=t></label>", "<label>Name <input name=t></label>", False),
        ("", "<input type=hidden name=__VIEWSTATE value=abc>", True),
        (*(f"<input type=hidden name=__VIEWSTATE value={v}>" for v in "ab"), False),
    ],
)
def test_a_recrawl_is_a_change_only_if_the_source_is_queried_otherwise(db, before, after, is_news):
    reader = Reader(db)
    write(db, page(url(0), form=form(before, method="post"), searchable=True))
    reader.catch_up()
    write(db, page(url(0), form=form(after, method="post"), searchable=True))
    assert [(change.id, change.method) for change in reader.catch_up()] == [(1, "POST")] * is_news


def test_a_rebuild_or_an_edit_is_a_change_only_for_the_sources_that_it_moves(db):
    write(db, *(page(url(n), form=box(f"/{n}/find")) for n in range(7)))
    reader = Reader(db)
    assert {change.state for change in reader.catch_up()} == {"awaiting_rebuild"}
    for domain_set, score, moved in (1, 0.5, 7), (2, 0.52, 0):
        stage(db, domain_set, 7, score)
        swap(db, domain_set)
        assert len(reader.catch_up()) == moved
    for domain in 8, 9:  # The feed of pages has yet to take the first of these.
        db.execute("UPDATE assignments SET domain_id = ?, pinned = 1 WHERE source_id = 2", [domain])
        assert [(c.id, c.state, c.domain) for c in reader.catch_up()] == [(2, "pinned", domain)]


@pytest.mark.parametrize("seed", range(3))
def test_a_reader_ends_up_equal_however_writes_steps_and_reads_interleave(db, seed):
    chance, reader = random.Random(seed), Reader(db)
    for turn in range(1, 81):
        trap = form(f"<input name={chance.choice(['kqv', 'zmt', 'wxb', 'jjp'])}>", "/trapped")
        menu = form(f"<select name=c><option>{chance.randrange(3)}</select>")
        shown = "".join(chance.sample([box(), box("/1"), trap, menu], chance.randrange(3)))
        address = url(chance.randrange(8))
        write(db, page(address, str(turn), shown) if turn % 4 else gone(address))
        if chance.random() < 0.5:
            source_entries.enter_some_sources(db, "a")
        reader.catch_up() if turn % 10 == 0 else reader.read(1)
    assert column(db, "SELECT count(*) FROM source_feed") <= column(
        db, "SELECT max(id) FROM sources"
    )


@pytest.mark.parametrize("reads_first", [True, False])
def test_a_released_store_s_sources_are_all_there_and_old_ids_name_their_successors(
    tmp_path, reads_first
):
    packed = Path(duplicates.__file__).with_name("duplicates_1.sqlite.xz").read_bytes()
    (tmp_path / "formgrove.db").write_bytes(lzma.decompress(packed))
    with open_for_writing(tmp_path) as db:
        reader = Reader(db)
        if reads_first:
            assert [(c.id, c.access) for c in reader.catch_up()] == [(n, None) for n in range(1, 8)]
        queue_outdated(db)
        write(db, *(CrawlRecord(url=p["url"], html=p["html"].encode()) for p in duplicates.PAGES))
        reader.catch_up()
        assert {c.id: c.successor for c in reader.copy.values() if c.removed} == {2: 1, 3: 1, 5: 4}
        assert (reader.copy[1].state, reader.copy[1].access) == ("pinned", "url")


def test_cursors_start_at_now_expire_and_belong_to_one_feed(db):
    write(db, page(url(0), form=box()))
    Reader(db).catch_up()
    stale, current = (Reader(db, list_source_changes(db, "now").next_cursor) for _ in range(2))
    assert stale.read() == []
    write(db, gone(url(0)))
    assert len(current.catch_up()) == 1
    assert tracking.forget_some_removals(db, NEXT_YEAR, None, tracking.SOURCES) == 1
    assert current.read() == []
    with pytest.raises(Gone, match="too old"):
        stale.read()
    with pytest.raises(UserError, match="changes of sources, not those of pages"):
        list_changes(db, current.cursor)
    with pytest.raises(UserError, match="changes of pages, not those of sources"):
        list_source_changes(db, list_changes(db).next_cursor)


def test_a_damaged_page_does_not_stop_the_feed(db):
    write(db, page(url(0), form=box()))
    db.execute("UPDATE page_contents SET features = x'00'")
    assert [change.method for change in Reader(db).catch_up()] == [None]
