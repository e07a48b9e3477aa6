import os
import zipfile

import pytest

from formgrove.streams import read_files, read_stream
from tests.streams.samples import outline, read_one
from tests.streams.writers import browsertrix, fetch, zipped

WACZ = browsertrix([("a", "<p>"), ("b", "<p>")])


def test_reads_from_a_pipe():
    reading, writing = os.pipe()
    os.write(writing, WACZ)
    os.close(writing)
    with os.fdopen(reading, "rb") as pipe:
        assert [(record.position, record.url) for record in read_stream(pipe)] == [
            ("archive/a.warc.gz, record 1", "a"),
            ("archive/b.warc.gz, record 1", "b"),
            ("archive/b.warc.gz, record 2", "a"),
            ("archive/b.warc.gz, record 3", "b"),
        ]


def test_progress_adds_up_to_the_size_on_disk(tmp_path):
    data = zipped({"a.warc": fetch("a", "<p>" * 100_000), "index": bytes(200_000)})
    (tmp_path / "a.wacz").write_bytes(data)
    steps = []
    assert [record.url for record in read_files([tmp_path], steps.append)] == ["a"]
    assert sum(steps) == len(data)


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (WACZ[:-30], "cut short or damaged"),
        (zipped({"a.jsonl": "{}"}), "not a WACZ"),
        (zipped({"a.warc": fetch("a", "<p>")}, zipfile.ZIP_BZIP2), "unusually packed"),
    ],
    ids=["cut", "other zip", "bzip2"],
)
def test_an_unreadable_zip_is_refused_once(data, cause):
    assert cause in read_one(data).reason


def test_a_damaged_warc_costs_only_itself():
    data = zipped({"a.warc": fetch("a", "<p>one"), "b.warc": fetch("b", "<p>")})
    assert [what for _, what in outline(data.replace(b"one", b"two"))] == [
        "the zip archive is damaged here, and is lost up to its next WARC",
        "b",
    ]
