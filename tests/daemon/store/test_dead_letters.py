import asyncio
import random

import pytest

from formgrove.daemon.engine import running_engine
from formgrove.daemon.errors import Unavailable
from formgrove.daemon.queries.pages.dead_letters import dead_letter_detail, list_dead_letters
from formgrove.daemon.settings import Settings
from formgrove.daemon.store.file.opening import open_for_writing
from formgrove.daemon.store.pages import dead_letters
from formgrove.daemon.store.pages.dead_letters import keep_letter
from formgrove.daemon.upkeep.replay import replay_letters
from formgrove.streams import BadRecord, parse_fields
from tests.daemon.store.crawling import column, gone
from tests.daemon.store.soundness import sound_urls


@pytest.mark.parametrize(("limit", "value"), [("MAX_LETTERS", 3), ("MAX_BYTES", 3500)])
def test_the_oldest_letters_of_answered_requests_make_room(tmp_path, monkeypatch, limit, value):
    monkeypatch.setattr(dead_letters, limit, value)
    with open_for_writing(tmp_path) as db:
        for number in range(10):
            raw = random.Random(number).randbytes(1000)
            keep_letter(db, BadRecord(reason="", raw=raw, position=str(number)), "bad", "http", 0)
        found = list_dead_letters(db)
    assert [letter.position for letter in found.dead_letters] == ["7", "8", "9"]
    assert (found.total, found.dropped) == (3, 7)
    sound_urls(tmp_path)


def test_a_letter_that_nobody_has_seen_never_makes_room(tmp_path, monkeypatch):
    monkeypatch.setattr(dead_letters, "MAX_LETTERS", 2)
    with open_for_writing(tmp_path) as db:
        for number, inlet in enumerate(["kafka", "http", "file", "http"]):
            keep_letter(db, BadRecord(reason="", position=str(number)), "bad", inlet, 0)
        assert [letter.position for letter in list_dead_letters(db).dead_letters] == ["0", "2"]
        with pytest.raises(Unavailable, match=r"another record is rejected \(no url\)"):
            keep_letter(db, BadRecord(reason=""), "no url", "features", 0)


def test_any_text_and_bytes_can_be_kept_and_shown(tmp_path):
    with open_for_writing(tmp_path) as db:
        keep_letter(db, BadRecord(reason="", url="é" * 10**6, raw=b"\xff"), "\ud800", "http", 0)
        letter = dead_letter_detail(db, 1)
    assert (len(letter.url), letter.reason, letter.record) == (1000, "?", "\\xff")


def test_a_letter_shares_its_batch_s_transaction_and_replays_with_its_first_date(tmp_path):
    def foreign(name, more="", **envelope):
        raw = f'{{"link": "https://shop.example/{name}", "page": "<p>Words"{more}}}'
        return BadRecord(reason="no url", raw=raw.encode(), **envelope)

    batch = [
        foreign("own", ', "fetched_at": 1600000000', fetched_at=5),
        foreign("envelope", fetched_at=1_700_000_000),
        foreign("undated"),
        foreign("removed"),
        BadRecord(reason="too large", position="line 5"),
        gone("https://shop.example/removed"),
    ]
    settings = Settings(
        data=tmp_path, model="none", workers=1, fields=parse_fields("url=link,html=page")
    )

    async def scenario():
        async with running_engine(settings) as engine:
            store, ingest = engine.store, engine.pipeline.ingest
            await store.write(column, "PRAGMA max_page_count = 1")
            with pytest.raises(Unavailable):
                await ingest([*batch, BadRecord(reason="", raw=random.randbytes(99_999))], "kafka")
            assert await store.read(column, "SELECT url FROM tombstones") == []
            await store.write(column, "PRAGMA max_page_count = 100000")

            await ingest(batch, "kafka")
            received = await store.read(column, "SELECT received_at FROM dead_letters ORDER BY id")
            await ingest(batch, "kafka")
            account = await replay_letters(
                engine.store, engine.pipeline, engine.settings.fields, None
            )
            assert (account.accepted, account.rejected) == (4, 1)
            dates = await store.read(column, "SELECT fetched_at FROM pages ORDER BY id")
            assert dates == [1_600_000_000, 1_700_000_000, received[2]]
            [left] = (await store.read(list_dead_letters)).dead_letters
            assert (left.reason, left.replayable) == ("too large", False)

    asyncio.run(scenario())
