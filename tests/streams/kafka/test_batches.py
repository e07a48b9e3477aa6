import gzip

import pytest
from faust.types import Message

from formgrove.streams.kafka.batches import BATCH_BYTES, BATCH_RECORDS, read_batches
from tests.streams.samples import line


def message(value, timestamp=1735689600.0, key=None):
    return Message("pages", 2, 7, timestamp, 0, None, key, value, None)


def test_a_message_of_many_records_is_split_by_count():
    full, rest = read_batches([message(gzip.compress(line() * (BATCH_RECORDS + 1)))])
    assert len(full) == BATCH_RECORDS
    assert [record.position for record in rest] == ["topic pages, partition 2, offset 7, line 257"]


def test_large_pages_are_split_by_size():
    messages = [message(line(html="x" * (BATCH_BYTES // 2)))] * 3
    assert [len(batch) for batch in read_batches(messages)] == [2, 1]


def test_the_message_dates_only_a_record_with_no_date():
    messages = [message(line(fetched_at=5)), message(line()), message(line(), timestamp=-0.001)]
    [batch] = read_batches(messages)
    assert [record.fetched_at for record in batch] == [5, 1735689600, None]


@pytest.mark.parametrize(
    "key", [b"https://a.example/", b'"https://a.example/"', b"https%3A%2F%2Fa.example%2F"]
)
def test_a_tombstone_for_a_url_says_that_the_page_is_gone(key):
    [[record]] = read_batches([message(None, key=key)])
    assert (record.url, record.status, record.fetched_at) == ("https://a.example/", 410, 1735689600)


def test_other_tombstones_and_empty_messages_say_nothing():
    messages = [message(None, key=key) for key in (None, b"", b"17", b"\xff")]
    assert list(read_batches([*messages, message(b"", key=b"https://a.example/")])) == []
