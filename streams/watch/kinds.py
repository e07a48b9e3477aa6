"""Whether a watched file is a run of records or makes sense only whole, and when it is whole."""

import math
import os
import re
import zipfile
from pathlib import Path
from typing import BinaryIO

from formgrove.streams.decoding.cursor import CHUNK_BYTES
from formgrove.streams.formats import saved_pages
from formgrove.streams.formats.wacz import ZIP_MAGIC
from formgrove.streams.records import CrawlRecord
from formgrove.streams.watch.positions import Position, Reader

SETTLE_SECONDS = 1.0
_UNCLOSED_PAGE_SECONDS = 10.0

_TEXT = rb"(?:\xef\xbb\xbf)?\s*"
_OBJECT = rb'\{\s*"'
# How each kind of file that can grow begins, and what may begin a record inside it.
_STARTS = {
    _TEXT + rb"[{\[]": _OBJECT,
    _TEXT + rb"WARC/": rb"WARC/1\.",
    rb"\x1f\x8b": rb"\x1f\x8b\x08",
    rb"\x28\xb5\x2f\xfd|[\x50-\x5f]\x2a\x4d\x18": rb"\x28\xb5\x2f\xfd",
    rb"\x78[\x01\x5e\x9c\xda]": rb"\A(?!)",  # zlib can be entered only at its start.
    rb"[^\0]*\n" + _OBJECT: _OBJECT,  # JSON lines whose first line is broken.
}


def record_starts(
    path: Path, root: Path, file: BinaryIO, position: Position, read: Reader
) -> re.Pattern[bytes] | None:
    """What a record may start with, or None for a file that is left to `read_file`."""
    head = os.pread(file.fileno(), CHUNK_BYTES, position.restart.offset)
    starts = next((re.compile(s) for first, s in _STARTS.items() if re.match(first, head)), None)
    if starts is None or position.taken:
        return starts
    if saved_pages.is_crawlee_state(path, root) or saved_pages.is_asset(path, root):
        return None
    if saved_pages.is_page(path, os.pread(file.fileno(), saved_pages.SNIFF_BYTES, 0)):
        return None
    if saved_pages.may_be_asset(path, root) and not isinstance(next(read(file), None), CrawlRecord):
        return None
    return starts


def seconds_to_settle(path: Path, file: BinaryIO) -> float:
    """How long a file that is read whole must have been left alone.

    Half a page would stay for good: wget dates the finished file back to its Last-Modified.
    """
    head = os.pread(file.fileno(), saved_pages.SNIFF_BYTES, 0)
    if head.startswith(ZIP_MAGIC):
        return SETTLE_SECONDS if zipfile.is_zipfile(file) else math.inf
    status = os.fstat(file.fileno())
    end_at = max(0, status.st_size - saved_pages.SNIFF_BYTES)
    end = os.pread(file.fileno(), saved_pages.SNIFF_BYTES, end_at).lower()
    dated_back = status.st_ctime - status.st_mtime > SETTLE_SECONDS
    if not saved_pages.is_page(path, head) or b"</html" in end or dated_back:
        return SETTLE_SECONDS
    return _UNCLOSED_PAGE_SECONDS if end.rstrip().endswith(b">") else math.inf


def leading_zeros(file: BinaryIO) -> int:
    """Count the zero bytes at the start of a file.

    A writer that keeps its offset while its file is truncated leaves these behind.
    """
    offset = 0
    while chunk := os.pread(file.fileno(), CHUNK_BYTES, offset):
        rest = chunk.lstrip(b"\0")
        offset += len(chunk) - len(rest)
        if rest:
            break
    return offset
