"""Real files, written a piece at a time. Only the clock is made up."""

import errno
import gzip
import io
import json
import os
import random
import time
import zipfile
import zlib
from pathlib import Path
from types import SimpleNamespace

import pytest
import zstandard

from formgrove.streams import BadRecord
from formgrove.streams.watch import inlet as watch
from formgrove.streams.watch import tree as watch_tree
from tests.streams.samples import line, response, warc

PATIENCE = 600


def url(n):
    return f"https://a.example/{n}"


def html(n):
    return "<p>" + random.Random(n).randbytes(2000).hex()


def lines(numbers):
    return [line(url(n), html(n)) for n in numbers]


def warcs(numbers):
    return [
        part
        for n in numbers
        for part in (warc(b"GET /", url(n), "request"), warc(response(html(n).encode()), url(n)))
    ]


def flushed(packer, parts, mode=zlib.Z_SYNC_FLUSH):
    return b"".join(packer.compress(part) + packer.flush(mode) for part in parts) + packer.flush()


def array(numbers, **layout):
    return json.dumps([json.loads(text) for text in lines(numbers)], **layout).encode()


def wacz(numbers):
    with zipfile.ZipFile(data := io.BytesIO(), "w") as archive:
        archive.writestr("archive/data.warc.gz", b"".join(map(gzip.compress, warcs(numbers))))
    return data.getvalue()


RESTARTABLE = {
    "a.jsonl": lambda ns: b"".join(lines(ns)),
    "array.json": array,
    "indented.json": lambda ns: array(ns, indent=2),
    "members.gz": lambda ns: b"".join(map(gzip.compress, lines(ns))),
    "frames.zst": lambda ns: b"".join(map(zstandard.compress, lines(ns))),
    "a.warc": lambda ns: b"".join(warcs(ns)),
    "a.warc.gz.open": lambda ns: b"".join(map(gzip.compress, warcs(ns))),
}
STREAMS = RESTARTABLE | {
    "open.gz": lambda ns: flushed(zlib.compressobj(wbits=31), lines(ns)),
    "ache.deflate": lambda ns: flushed(zlib.compressobj(), lines(ns)),
    "open.zst": lambda ns: flushed(
        zstandard.ZstdCompressor().compressobj(), lines(ns), zstandard.COMPRESSOBJ_FLUSH_BLOCK
    ),
}
FORMATS = STREAMS | {"a.wacz": wacz}


class Watching:
    def __init__(self, folder):
        self.folder = folder
        self.saved = {}
        self.urls, self.pages, self.bad = [], [], []
        self.ahead = self.elapsed = self.bytes_read = 0
        self.watcher = None
        self.restart()

    def restart(self):
        if self.watcher:
            self.watcher.close()
        self.watcher = watch.Watcher(
            [self.folder], dict(self.saved), ignored=self.folder / "store", patience=PATIENCE
        )

    def poll(self, quiet=0):
        """Read all that is due, `quiet` seconds after the last write."""
        self.ahead = quiet
        self.elapsed += quiet + 10
        while True:
            batch = self.watcher.next_batch()
            self.bad += [r for r in batch.records if isinstance(r, BadRecord)]
            self.pages += [r for r in batch.records if not isinstance(r, BadRecord)]
            self.urls = [page.url for page in self.pages]
            self.saved = {k: v for k, v in (self.saved | batch.positions).items() if v}
            if self.watcher.is_idle:
                return

    def add(self, name, data):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("ab") as file:
            file.write(b"".join(data) if isinstance(data, list) else data)
        return path


@pytest.fixture
def w(tmp_path, monkeypatch):
    (tmp_path / "crawl").mkdir()
    watching = Watching(tmp_path / "crawl")
    clock = SimpleNamespace(
        time=lambda: time.time() + watching.ahead,
        monotonic=lambda: watching.elapsed,
        thread_time=lambda: 0,
    )
    monkeypatch.setattr(watch, "time", clock)
    pread = os.pread

    def counted(*arguments):
        data = pread(*arguments)
        watching.bytes_read += len(data)
        return data

    monkeypatch.setattr(os, "pread", counted)
    yield watching
    watching.watcher.close()


def open_files():
    return len(list(Path("/dev/fd").iterdir()))


def pieces(data, count, seed=0):
    cuts = [0, 1, 3, *sorted(random.Random(seed).sample(range(4, len(data)), count)), len(data)]
    return [data[cuts[i] : cuts[i + 1]] for i in range(len(cuts) - 1)]


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("name", FORMATS)
def test_any_pauses_and_restarts_lose_nothing_and_reject_nothing(w, name, seed):
    chance = random.Random(seed)
    for piece in pieces(FORMATS[name](range(20)), 15, seed):
        w.add(name, piece)
        w.poll(chance.choice([0, 0, 100]))
        if chance.random() < 0.3:
            w.restart()
    w.poll(PATIENCE + 1)
    assert w.bad == []
    assert list(dict.fromkeys(w.urls)) == [url(n) for n in range(20)]
    assert {page.html.decode() for page in w.pages} == {html(n) for n in range(20)}
    assert len(w.urls) <= 22
    step = 2 if "wa" in name else 1
    assert w.pages[-1].position.endswith(f" {20 * step}")


@pytest.mark.parametrize("name", STREAMS)
def test_a_growing_file_is_not_read_again(w, name):
    data = FORMATS[name](range(300))
    for piece in pieces(data, 15):
        w.add(name, piece)
        w.poll()
    assert len(w.urls) >= 299
    assert w.bytes_read < 2 * len(data)


@pytest.mark.parametrize("name", RESTARTABLE)
def test_a_restart_resumes_near_where_it_stopped(w, name):
    data = FORMATS[name](range(300))
    w.add(name, data[:-5000])
    w.poll()
    w.restart()
    w.bytes_read = 0
    w.add(name, data[-5000:])
    w.poll(100)
    assert w.urls == [url(n) for n in range(300)]
    assert w.bytes_read < len(data) / 4


@pytest.mark.parametrize("name", FORMATS)
def test_an_abandoned_tail_is_reported_once_and_read_if_it_is_finished_after_all(w, name):
    data = FORMATS[name](range(3))
    w.add(name, data[:-1000])
    w.poll(PATIENCE - 60)
    assert w.bad == []
    w.poll(PATIENCE + 1)
    w.restart()
    w.poll(PATIENCE + 1)
    [bad] = w.bad
    assert "cut short" in bad.reason and name in bad.position
    w.add(name, data[-1000:])
    w.poll(100)
    assert w.urls == [url(n) for n in range(3)]


def test_a_last_line_needs_no_line_break(w):
    w.add("a", b"".join(lines(range(2))).strip())
    w.poll(5)
    assert w.urls == [url(0), url(1)]


@pytest.mark.parametrize("while_stopped", [False, True])
def test_a_renamed_file_keeps_its_position(w, while_stopped):
    path = w.add("a", lines([0, 1]))
    w.poll()
    if while_stopped:
        w.restart()
    w.add("a", lines([2]))
    path.rename(w.folder / "a.1")
    w.add("a", lines([3]))
    w.poll()
    assert sorted(w.urls) == [url(n) for n in range(4)]


@pytest.mark.parametrize("rotation", ["copy", "copy and hole", "compress", "delete"])
def test_rotation_loses_nothing(w, rotation):
    path = w.add("a", lines([0, 1]))
    w.poll()
    old = w.add("a", lines([2])).read_bytes()
    if rotation.startswith("copy"):
        w.add("a.1", old)
        path.write_bytes(b"\0" * len(old) * ("hole" in rotation))
    else:
        if rotation == "compress":
            w.add("a.1.gz", gzip.compress(old))
        path.unlink()
    w.add("a", lines(range(3, 8)))
    w.poll(100)
    assert (set(w.urls), w.bad) == ({url(n) for n in range(8)}, [])


def test_a_mirror_gives_whole_pages_and_no_complaints(w):
    w.add("a.example/index.html", b"<html><p>home</html>")
    w.add("a.example/app/data.json", b'{"colour": "red"}\n')
    w.add("b.example/style.css", b"[hidden] { display: none }\n")
    w.add("a.example/deep/page.html", b"<html><p>first ha")
    w.poll(100)
    assert w.urls == ["https://a.example/"]
    w.add("a.example/deep/page.html", b"lf</html>")
    w.poll(2)
    assert w.pages[1].html == b"<html><p>first half</html>"
    w.poll(PATIENCE + 1)
    assert (len(w.urls), w.bad) == (2, [])


def test_the_store_hidden_files_pipes_and_link_loops_are_left_alone(w):
    w.add("store/kafka/a.jsonl", lines([0]))
    w.add(".a.tmp", lines([1]))
    w.add("in/a", lines([2]))
    os.mkfifo(w.folder / "pipe")
    (w.folder / "in/up").symlink_to(w.folder)
    (w.folder / "knot").symlink_to("knot")
    (w.folder / "other").symlink_to("store")
    w.poll(100)
    assert (w.urls, w.watcher.problem) == ([url(2)], None)


def test_positions_go_with_their_files_but_outlast_a_missing_folder(w):
    first, second, third = (w.add(f"in/{n}", lines([n])) for n in range(3))
    w.poll(100)
    first.unlink()
    w.poll()
    second.unlink()
    w.restart()
    w.poll()
    assert list(w.saved) == [str(third)]
    for restart in (False, True):
        away = w.folder.rename(w.folder.with_name("away"))
        if restart:
            w.restart()
        w.poll()
        assert w.watcher.problem == f"can't read {w.folder}: No such file or directory"
        away.rename(w.folder)
        w.poll(100)
        assert (w.watcher.problem, len(w.urls)) == (None, 3)


@pytest.mark.parametrize("call", ["scandir", "pread"])
def test_an_unreadable_folder_or_file_is_a_problem_that_heals(w, monkeypatch, call):
    def refuse(*_):
        raise PermissionError(errno.EACCES, "Permission denied")

    w.add("a", lines([0]))
    with monkeypatch.context() as patch:  # No permission stops root, whom CI may run as.
        patch.setattr(os, call, refuse)
        w.poll()
    assert w.watcher.problem.endswith(": Permission denied")
    w.poll()
    assert (w.watcher.problem, w.urls) == (None, [url(0)])


def test_many_files_are_looked_at_a_slice_at_a_time_and_few_are_open(w, monkeypatch):
    monkeypatch.setattr(watch_tree, "_SWEPT_PER_POLL", 20)
    monkeypatch.setattr(watch_tree, "_RECENT_ENTRIES", 4)
    monkeypatch.setattr(watch, "_OPEN_FILES", 8)
    descriptors = open_files()
    for n in range(100):
        w.add(f"{n}", line(url(n)))
    w.poll()
    assert open_files() <= descriptors + 8
    w.poll(100)
    w.add("0", line(url(100)))
    looks = []
    stat = os.stat
    monkeypatch.setattr(os, "stat", lambda *a, **k: looks.append(a) or stat(*a, **k))
    for _ in range(6):
        w.poll(100)
    assert len(looks) < 6 * 30
    assert sorted(w.urls) == sorted(url(n) for n in range(101))
