import gzip

import pytest

from formgrove.streams import list_files, read_files
from tests.streams.samples import line, response, warc


def test_reads_a_folder_in_order_whatever_the_extensions(tmp_path):
    (tmp_path / "b").mkdir()
    (tmp_path / "b" / "crawl.txt").write_bytes(gzip.compress(warc(response(), "b")))
    (tmp_path / "b" / "up").symlink_to(tmp_path)
    (tmp_path / "a").write_bytes(line("a"))
    (tmp_path / ".hidden").write_bytes(line("hidden"))
    assert [(record.position, record.url) for record in read_files([tmp_path])] == [
        (f"{tmp_path}/a, line 1", "a"),
        (f"{tmp_path}/b/crawl.txt, record 1", "b"),
    ]


def test_a_path_may_be_a_string(tmp_path):
    (tmp_path / "a").write_bytes(line("a"))
    assert [record.url for record in read_files([str(tmp_path)])] == ["a"]
    assert list_files([str(tmp_path)]) == [tmp_path / "a"]


def test_a_missing_path_is_named(tmp_path):
    with pytest.raises(FileNotFoundError, match=r"typo\.jsonl"):
        list_files([tmp_path / "typo.jsonl"])


def test_a_file_that_vanishes_costs_only_itself(tmp_path):
    for name in "abc":
        (tmp_path / name).write_bytes(line(name))
    records = read_files([tmp_path])
    next(records)
    (tmp_path / "b").unlink()
    vanished, last = records
    assert vanished.reason.startswith("the file can't be read")
    assert (vanished.position, last.url) == (str(tmp_path / "b"), "c")


def test_progress_adds_up_to_the_size_on_disk(tmp_path):
    (tmp_path / "crawl.gz").write_bytes(gzip.compress(line() * 100))
    (tmp_path / "paper.pdf").write_bytes(b"%PDF-" + bytes(500_000))
    steps = []
    assert len(list(read_files([tmp_path], steps.append))) == 101
    assert sum(steps) == sum(path.stat().st_size for path in tmp_path.iterdir())
