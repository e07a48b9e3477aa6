"""How far a watched file has been read."""

import os
import zlib
from typing import NamedTuple

import msgspec

SAMPLE_BYTES = 4096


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
