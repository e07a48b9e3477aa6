"""How far a watched file has been read, and from which byte its reader can start again."""

import os
import re
import zlib
from collections.abc import Callable, Iterable, Iterator
from io import BytesIO
from typing import BinaryIO, NamedTuple, TypeAlias

import msgspec
from msgspec.structs import replace

from formgrove.streams.limits import MAX_PAGE_BYTES
from formgrove.streams.records import CrawlRecord, Record

Reader: TypeAlias = Callable[[BinaryIO], Iterator[Record]]

SAMPLE_BYTES = 4096
_NUMBER = re.compile(r"(line|item|record) (\d+)")
_ARRAY = re.compile(rb"(?:\xef\xbb\xbf)?\s*\[")


class Stamp(NamedTuple):
    """What changes whenever a file does. A device's number is left out: a reboot can change it."""

    inode: int
    size: int
    modified: int

    @classmethod
    def of(cls, status: os.stat_result) -> "Stamp":
        return cls(status.st_ino, status.st_size, status.st_mtime_ns)


class Restart(msgspec.Struct, frozen=True, array_like=True, gc=False):
    """A byte from which the rest of a file can be read as though it were a file itself."""

    offset: int = 0
    in_array: bool = False
    numbered: int = 0
    """The lines, items or WARC records that lie before it."""

    def renumber(self, record: Record) -> Record:
        """Count a record's position from the start of its file."""
        position = _NUMBER.sub(
            lambda found: f"{found[1]} {int(found[2]) + self.numbered}", record.position, count=1
        )
        return replace(record, position=position)


class Position(msgspec.Struct, frozen=True, array_like=True, gc=False):
    stamp: Stamp
    restart: Restart = Restart()
    taken: int = 0
    """The records after `restart` that have been handed over for good."""
    read_to: int = 0
    checksum: int = 0
    """Of the first bytes and those before `read_to`, to tell a longer file from another one."""
    done: bool = False
    """Nothing is left to hand over or report, while the file keeps its stamp."""

    def holds_for(self, descriptor: int, stamp: Stamp) -> bool:
        """Whether the file is as it was, or has only been added to."""
        if stamp != self.stamp and (stamp.size <= self.stamp.size or not self.read_to):
            return False
        size = min(self.read_to, SAMPLE_BYTES)
        first, last = (os.pread(descriptor, size, at) for at in (0, self.read_to - size))
        return zlib.crc32(first + last) == self.checksum


def find_restart(
    descriptor: int, read: Reader, starts: Iterable[int], end: int, last: CrawlRecord
) -> tuple[Restart, int] | None:
    """A restart shortly before the last record, and how many records lead from it to that one.

    Readers don't say where their records lie. So a likely byte is tried: it will do if reading from
    there gives the very record that reading from the start gave.
    """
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
