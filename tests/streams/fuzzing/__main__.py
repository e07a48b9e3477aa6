"""Fuzz one reader with atheris, from generated inputs. Only sound records and rejections pass.

uv run --group fuzz python -m tests.streams.fuzzing warc -max_total_time=600
"""

import gzip
import json
import logging
import sys
import tempfile
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["formgrove.streams"]):
    import formgrove.streams  # noqa: F401

from tests.streams import writers
from tests.streams.samples import URL, read, request, response, warc
from tests.streams.test_any_bytes import CODINGS, WHOLE, check

PAGES = [(URL, "<p>é"), (URL + "b", "<p>")]
WARCS = [
    *(gzip.decompress(write(PAGES)) for write in (writers.ache_warc, writers.heritrix)),
    *(warc(response(body, f"Content-Encoding: {name}")) for name, body in CODINGS.items()),
    warc(response(), Record_ID="1", Truncated="time") + request("POST", Concurrent_To="1"),
    warc(response(b"", "Location: /a", status="301 Moved"), kind="revisit"),
    warc(b"words", kind="conversion", content_type="text/plain"),
]
ITEMS = [data for data in WHOLE if data[:1] in b"{[\xff"]
ITEMS += [json.dumps([shape(*PAGES[0])] * 2, indent=1).encode() for shape in writers.SHAPES]
ITEMS += [b'{"formgrove_rejected": {"reason": "x", "raw": "e30=", "url": "a", "fetched_at": 1}}']
SEEDS = {
    "warc": WARCS,
    "wacz": [data for data in WHOLE if data.startswith(b"PK")]
    + [writers.zipped({"a.warc": WARCS[0]}, method) for method in (0, 8)],
    "json": ITEMS,
    "decompression": [data for data in WHOLE if data[:1] in b"\x1f\x28\x5d\x78"]
    + [writers.zstd_warc(PAGES, pack=bytes)],
}

if __name__ == "__main__":
    logging.disable()
    _, reader, *options = sys.argv
    with tempfile.TemporaryDirectory() as corpus:
        for number, seed in enumerate(SEEDS[reader]):
            Path(corpus, str(number)).write_bytes(seed)
        atheris.Setup([reader, corpus, "-timeout=20", *options], lambda data: check(read(data)))
        atheris.Fuzz()
