"""Finding a byte from which a file's reader can start again.

Readers don't say where their records lie. So a likely byte is tried: it will do if reading from
there gives the very record that reading from the start gave.
"""

import os
import re
from collections.abc import Callable, Iterable, Iterator
from io import BytesIO
from typing import BinaryIO, TypeAlias

from msgspec.structs import replace

from formgrove.streams.limits import MAX_PAGE_BYTES
from formgrove.streams.records import CrawlRecord, Record
from formgrove.streams.watch.positions import Restart

Reader: TypeAlias = Callable[[BinaryIO], Iterator[Record]]

_NUMBER = re.compile(r"(line|item|record) (\d+)")
_ARRAY = re.compile(rb"(?:\xef\xbb\xbf)?\s*\[")


def renumbered(record: Record, restart: Restart) -> Record:
    """Count a record's position from the start of its file."""
    position = _NUMBER.sub(
        lambda found: f"{found[1]} {int(found[2]) + restart.numbered}", record.position, count=1
    )
    return replace(record, position=position)


def find_restart(
    descriptor: int, read: Reader, starts: Iterable[int], end: int, last: CrawlRecord
) -> tuple[Restart, int] | None:
    """A restart shortly before the last record, and how many records lead from it to that one."""
    wanted = _NUMBER.search(last.position)
    if wanted is None:
        return None
    in_array = _ARRAY.match(os.pread(descriptor, 256, 0)) is not None
    for start in starts:
        if end - start > 2 * MAX_PAGE_BYTES:
            break
        data = b"[" * in_array + os.pread(descriptor, end - start, start)
        for taken, record in enumerate(read(BytesIO(data)), 1):
            found = _NUMBER.search(record.position)
            if not (isinstance(record, CrawlRecord) and found and found[1] == wanted[1]):
                break
            if replace(record, position=last.position) == last:
                return Restart(start, in_array, int(wanted[2]) - int(found[2])), taken
    return None
