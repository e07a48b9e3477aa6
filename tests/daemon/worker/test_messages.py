"""The format of the features topic, and what the daemon makes of messages that break it."""

import asyncio
import base64
import zlib
from pathlib import Path

import msgspec
import pytest
import zstandard
from faust.types import Message
from msgspec.structs import replace

from formgrove.daemon.ingest.triage import admit
from formgrove.daemon.inlets.features import messages
from formgrove.daemon.inlets.features.checker import check
from formgrove.daemon.inlets.features.entries import entry_of
from formgrove.daemon.inlets.features.intake import FeaturesInlet, read_messages
from formgrove.daemon.inlets.features.messages import (
    MAX_ENTRIES,
    MAX_MESSAGE_BYTES,
    Encoded,
    pack,
    read_entry,
    seal,
    shrunk,
    split_entries,
)
from formgrove.models import extract
from formgrove.models.pages.features import Link, LinkGroup, PageFeatures
from formgrove.streams import BadRecord
from formgrove.streams.inlet import Batch
from formgrove.streams.kafka.progress import KafkaUnavailable
from tests.daemon.ingest.test_inlets import Listed
from tests.daemon.store.crawling import arrivals_of

# Every release must read this message. Never write it anew: add one for a new version.
GOLDEN = base64.b64decode(Path(__file__).with_name("version_1.base64").read_text())
GOOD = read_entry(split_entries(GOLDEN)[0])


def batches_of(*values):
    sent = [Message("t", 0, at, 9.0, 0, None, None, value, None) for at, value in enumerate(values)]
    return list(read_messages(sent))


class Reader(Listed):
    def report(self, error):
        raise error


def unpacked(*values):
    """Return the arrivals and then the meanings, through the real checking process."""

    async def unpack():
        inlet = FeaturesInlet(Reader(*map(Batch, batches_of(*values))), None, timeout=60)
        arrivals = [arrival async for batch in inlet.batches() for arrival in batch.records]
        return arrivals + [meaning for some in inlet._meanings for meaning in some]

    return asyncio.run(unpack())


def with_checksum(rest):
    return messages.MAGIC + zlib.crc32(rest).to_bytes(4) + rest


def test_version_1_is_read_as_it_always_was_and_keeps_its_layout():
    stored, moved, removed, native, raw = arrivals = unpacked(GOLDEN)
    assert [a.record.position for a in arrivals] == ["one", "two", "three", "four", "five"]
    assert [a.record.fetched_at for a in arrivals] == [1.5, None, 3, 4, None]
    fetch, content = stored.fetch, stored.fetch.page
    assert (fetch.url, fetch.fetched_at, fetch.gone) == ("https://a.example/", 1.5, False)
    assert fetch.redirected_from == ("https://a.example/old",)
    assert fetch.backlinks == ("https://hub.example/",)
    assert (content.title, content.searchable, content.versions) == ("Books", True, (1, 1, 1))
    assert content.outside_links == "b.example\nc.example\nd.example"
    [form] = content.forms
    assert (form.kind, form.action, form.labels) == ("keyword", fetch.url + "find", "Author")
    html = zstandard.decompress(content.html)
    assert (form.key, form.access) == (extract(fetch.url, html, searchable=True).forms[0].key, None)
    assert html.startswith(b"<title>Books")
    assert (moved.fetch.redirect, moved.fetch.page) == (fetch.url, None)
    assert (removed.fetch.gone, removed.reason) == (True, "HTTP status 410: the page is gone")
    assert (native.fetch, native.record.url, native.record.html) == (
        None,
        "ftp://a.example/",
        b"<p>",
    )
    assert (raw.fetch, raw.reason, raw.record.raw) == (None, "not valid JSON", b"{")

    again = seal([entry_of(arrival) for arrival in arrivals])
    (first, *rest), (old_first, *old_rest) = (
        msgspec.msgpack.decode(m[13:]) for m in (again, GOLDEN)
    )
    page, old_page = first.pop(5), old_first.pop(5)
    for entry, old in zip([first, *rest], [old_first, *old_rest], strict=True):
        assert entry[: len(old)] == old
    # An entry, a page and a form have only gained fields at their ends, and a form has a new key.
    [form], [old_form] = page.pop(2), old_page.pop(2)
    assert (page[: len(old_page)], form[1 : len(old_form)]) == (old_page, old_form[1:])


def test_meanings_keep_their_layout():
    entry = Encoded("https://a.example/", -7, "0f", b"\x7f\x81")
    body = b"\x91\x95\x02\xb2https://a.example/\xf9\xa20f\xc4\x02\x7f\x81"
    assert (seal([entry])[8], seal([entry])[13:]) == (2, body)
    faulty = [replace(entry, meaning=bytes(20_000)), replace(entry, encoder_id="0" * 65)]
    *rejected, read = unpacked(with_checksum(b"\2\1\1\1\1" + body), seal(faulty))
    assert read == entry
    assert ["entry is damaged" in arrival.reason for arrival in rejected] == [True, True]


def test_the_daemon_applies_its_own_retention_and_keeps_html_only_if_it_would():
    old, undated, *_ = (admit(arrival, 1e9, 60, True) for arrival in unpacked(GOLDEN))
    assert (old.fetch.page, old.fetch.backlinks) == (None, ())
    assert old.reason == "the fetch is older than --retain allows"
    assert undated.fetch.redirect and undated.fetch.received_at == 1e9
    assert admit(unpacked(GOLDEN)[0], 1e9, None, False).fetch.page.html is None


def test_a_bad_message_is_rejected_with_its_cause_and_a_bad_entry_costs_only_itself():
    header = bytes(messages.VERSIONS)
    causes = {
        b'{"url": "https://a.example/"}': "not a worker's message",
        None: "not a worker's message",
        GOLDEN[:-1]: "checksum is wrong",
        with_checksum(b"\1"): "checksum is wrong",
        with_checksum(header + b"\x01"): "Expected `array`",
        with_checksum(header + b"\x91" * 100_000): "message is damaged",
        seal([0] * (MAX_ENTRIES + 1)): "length <= 1024",
    }
    *rejected, before, bad, after = unpacked(*causes, seal([GOOD, [7], GOOD]))
    for offset, (arrival, cause) in enumerate(zip(rejected, causes.values(), strict=True)):
        assert arrival.fetch is None and cause in arrival.reason
        assert arrival.record.position == f"topic t, partition 0, offset {offset}"
    assert before.fetch.page and after.fetch.page and not bad.fetch
    assert bad.record.position.endswith("offset 7, entry 2")


def test_no_changed_byte_passes_for_a_good_or_a_newer_message():
    for at in range(len(GOLDEN)):
        with pytest.raises(ValueError):
            messages.read_header(GOLDEN[:at] + bytes([GOLDEN[at] ^ 2]) + GOLDEN[at + 1 :])


@pytest.mark.parametrize("part", messages.Versions._fields)
def test_a_newer_message_waits_and_holds_up_none_before_it(part):
    newer = with_checksum(bytes(messages.VERSIONS._replace(**{part: 200})) + b"anything")
    assert [len(batch) for batch in batches_of(GOLDEN, GOLDEN, newer, GOLDEN)] == [2, 2]
    with pytest.raises(KafkaUnavailable, match=r"offset 0 is from a later release.*upgrade"):
        unpacked(newer)


def with_page(**changes):
    return replace(GOOD, page=replace(GOOD.page, **changes))


def with_features(**changes):
    features = PageFeatures.from_bytes(GOOD.page.features)
    return with_page(features=replace(features, **changes).to_bytes())


@pytest.mark.parametrize(
    ("entry", "fault"),
    [
        (with_page(features=GOOD.page.features[:-9]), "damaged feature record"),
        (with_page(html=b"<p>"), "HTML can't be decompressed"),
        (with_page(digest=2**63), "Expected `int` <="),
        (with_features(url="https://b.example/"), "another page's"),
        (with_features(forms=[]), "forms differ"),
        (with_features(links=[Link("nowhere", "")]), "not an absolute"),
        (with_features(link_groups=[LinkGroup([0, 3])]), "one that the page lacks"),
        (with_features(link_order=[0, None, 3]), "one that the page lacks"),
        (with_features(words={"body": {"book": -1}}), "count is impossible"),
        (replace(GOOD, fetched_at=float("nan")), "Expected `float`"),
        (replace(GOOD, url=""), "not an absolute"),
        (replace(GOOD, redirect="/"), "not an absolute"),
        (replace(GOOD, page=None), "a page or a reason"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_entry_that_would_harm_a_rebuild_is_found_despite_a_right_checksum(entry, fault):
    findings = check(seal([GOOD, entry]))
    [(index, found)] = ((at, finding) for at, finding in enumerate(findings) if finding)
    assert index == 1 and fault in found


def test_what_is_too_large_loses_its_html_or_is_rejected_by_name():
    huge = bytes(MAX_MESSAGE_BYTES)
    [bad] = arrivals_of([BadRecord(reason="?" * len(huge), raw=huge)])
    fitting = [with_page(html=bytes(30_000))] * 50
    too_large = [with_page(html=huge), with_page(features=huge), entry_of(bad)]
    packed = list(pack(fitting + too_large))
    assert [*map(len, packed)] == [32, 18, 1, 1, 1] and len(seal(packed[0])) <= MAX_MESSAGE_BYTES
    stripped, rejected, bare = map(shrunk, too_large)
    assert stripped == with_page(html=None)
    rejected = shrunk(rejected)
    assert (rejected.url, rejected.position, rejected.fetched_at) == (GOOD.url, "one", 1.5)
    assert rejected.reason.startswith("its features take 1,000,")
    assert (bare.reason, bare.record) == ("?" * 2000, b"")


def test_a_message_has_no_more_entries_than_the_daemon_takes():
    packed = pack([GOOD] * (MAX_ENTRIES + 1))
    assert [len(split_entries(seal(part))) for part in packed] == [MAX_ENTRIES, 1]
