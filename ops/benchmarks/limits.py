"""The time that each stated limit takes at a tenth of its value and at all of it.

uv run python -m ops.benchmarks.limits

Each input is generated, and sent to a daemon that has domains. A ratio over 10 grows faster than
its input.
"""

import argparse
import gzip
import json
import tempfile
import time
from collections.abc import Callable, Iterator
from itertools import count
from pathlib import Path
from typing import TypeAlias

from formgrove.daemon.demo import sample_crawl
from formgrove.daemon.edits.taxonomy_file import read_taxonomy
from ops.benchmarks.daemons import Served, served
from ops.benchmarks.tables import print_table

MIB = 1 << 20
Trial: TypeAlias = Callable[[Served, int], Callable[[], object]]
"""Prepares an input of some size, and returns what to time."""
_sites = count()


def _word(number: int) -> str:
    return "".join(chr(97 + int(digit)) for digit in f"{number:05}")


def _each(n: int, template: str) -> str:
    return "".join(template.format(n=number, w=_word(number)) for number in range(n))


def _record(html: str = "<p>", path: str = "", **fields: object) -> bytes:
    url = f"https://site{next(_sites)}.example/{path}"
    return json.dumps({"url": url, "html": html, **fields}).encode() + b"\n"


def _posting(make: Callable[[int], bytes], status: str = "stored") -> Trial:
    def prepare(daemon: Served, size: int) -> Callable[[], object]:
        body = make(size)

        def post() -> None:
            result = daemon.ask("/v1/pages", body)["results"][0]
            assert result["status"] == status, result

        return post

    return prepare


def _page(make: Callable[[int], str]) -> Trial:
    return _posting(lambda size: _record(make(size)))


def _rebuilding(trial: Trial) -> Trial:
    def prepare(daemon: Served, size: int) -> Callable[[], object]:
        trial(daemon, size)()
        return lambda: daemon.ask("/v1/rebuild?wait=true", b"")

    return prepare


def _warc(header_bytes: int) -> bytes:
    headers = _each(header_bytes // 15, "X-{w}: abc\r\n")
    block = f"HTTP/1.1 200 OK\r\n{headers}\r\n<p>".encode()
    head = f"WARC-Type: response\r\nWARC-Target-URI: https://site{next(_sites)}.example/"
    return f"WARC/1.1\r\n{head}\r\nContent-Length: {len(block)}\r\n\r\n".encode() + block


def _nested_json(depth: int) -> bytes:
    return b"".join(
        _record(status=500, extra="X").replace(b'"X"', b"[" * (depth - 1) + b"]" * (depth - 1))
        for _ in range(1000)
    )


def _listing(daemon: Served, size: int) -> Callable[[], object]:
    daemon.ask("/v1/pages", b"".join(_record(_each(1, _FORM)) for _ in range(size)))
    return lambda: daemon.ask(f"/v1/sources?limit={size}")


def _taxonomy(_: Served, size: int) -> Callable[[], object]:
    def read() -> object:
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "topics.txt")
            path.write_text(_each(size, "{w}: " + "{w} " * 150 + "\n"))
            return read_taxonomy(path)

    return read


_FORM = "<form action=/{w}><label>Search {w} <input name=q{w}></label><button>Go</button></form>"
_FORMS = _page(lambda n: _each(n, _FORM))
_FIELDS = _page(lambda n: f"<form><input type=search name=q>{_each(n - 1, '{w} <input name={w}>')}")
_LONG_FORM = _FORM.replace("<button>", _each(97, "<select name={w}></select>") + "<button>")
_LONG_FORMS = _page(lambda n: _each(n, _LONG_FORM))
LIMITS: dict[str, tuple[int, Trial]] = {
    "Forms on a page": (1900, _FORMS),
    "Sources of a site, on one page": (200, _FORMS),
    "The same, with 99 fields each": (200, _LONG_FORMS),
    "Fields of a form": (20_000, _FIELDS),
    "Bytes of a page": (16 * MIB, _page(lambda n: _each(n // 22, "<p>Some {w} words."))),
    "Links on a page": (100_000, _page(lambda n: _each(n, "<li><a href=/{w}>{w}</a>"))),
    "Levels of HTML": (49_990, _page(lambda n: "<div>" * n + "</div>" * n)),
    "Characters of a URL, 200 times": (
        8100,
        _posting(lambda n: b"".join(_record(path="a/" * (n // 2)) for _ in range(200))),
    ),
    "Bytes of a record": (63 * MIB, _posting(lambda n: _record(extra="x" * n))),
    "Levels of JSON, 1,000 times": (64, _posting(_nested_json, "skipped")),
    "Bytes of headers": (MIB, _posting(_warc)),
    "Records in a request": (
        50_000,
        _posting(lambda n: b"".join(_record(status=500) for _ in range(n)), "skipped"),
    ),
    "Bytes of a request, decompressed": (
        120 * MIB,
        _posting(
            lambda n: gzip.compress(
                b"".join(_record(extra=_each(99, "{w}") * 2000) for _ in range(n // MIB)), 1
            )
        ),
    ),
    "Items in a list": (1000, _listing),
    "Topics in a taxonomy": (1000, _taxonomy),
    "A rebuild after a page of forms": (200, _rebuilding(_LONG_FORMS)),
    "A rebuild after a form of fields": (20_000, _rebuilding(_FIELDS)),
}


def _rows(daemon: Served, words: str) -> Iterator[tuple[object, ...]]:
    def seconds(trial: Trial, size: int) -> float:
        run, started = trial(daemon, size), time.perf_counter()
        run()
        return time.perf_counter() - started

    for name, (limit, trial) in LIMITS.items():
        if words in name:
            tenth, whole = (seconds(trial, size) for size in (limit // 10, limit))
            yield name, f"{limit:,}", tenth, whole, whole / tenth


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", default="", help="the limits whose names hold this text")
    only = parser.parse_args().only
    flags = "--no-auto-rebuild", "--model", "none", "--workers", 1
    with tempfile.TemporaryDirectory() as store, served(store, *flags) as daemon:
        daemon.ask("/v1/pages", json.dumps(sample_crawl()).encode())
        daemon.ask("/v1/rebuild?wait=true", b"")
        header = "Limit", "Value", "Seconds at a tenth", "Seconds at the limit", "Ratio"
        print_table("Generated inputs", header, _rows(daemon, only))
