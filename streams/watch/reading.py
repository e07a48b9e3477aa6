"""One file, read in batches by the ordinary readers while it is being written."""

import os
import re
import threading
import zlib
from collections import deque
from collections.abc import Iterator
from queue import SimpleQueue
from typing import BinaryIO, cast

from msgspec.structs import replace

from formgrove.streams.decoding.cursor import CHUNK_BYTES
from formgrove.streams.records import BadRecord, CrawlRecord, Record, weight
from formgrove.streams.watch.positions import SAMPLE_BYTES, Position, Reader, find_restart

BATCH_BYTES = 4 * 1024 * 1024
BATCH_RECORDS = 256
_BYTES_BETWEEN_RESTARTS = 1024 * 1024
_STARTS_KEPT = 16


class _Closed(BaseException):
    """Unwinds a reader that is no longer wanted."""


class Reading:
    """Records in batches, from after those that `position` has taken.

    What a reader gives once it has met the end of the file may change if the file grows. Those
    pages are handed over but not counted as taken, and those rejections are kept in `tail`.
    """

    def __init__(
        self, position: Position, records: Iterator[Record], *, at_end: bool = False
    ) -> None:
        self.position = position
        self.tail: list[BadRecord] = []
        self.starved = False
        """Held at the end of the file."""
        self.ended = False
        self._records = records
        self._at_end = at_end
        self._seen = 0
        self._last: Record | None = None
        self._batch: list[Record] = []
        self._bytes = 0

    def advance(self, *, may_end: bool) -> list[Record]:
        """Return the next batch. Without `may_end`, wait at the file's end if this reading can."""
        self._proceed(may_end)
        batch, self._batch, self._bytes = self._batch, [], 0
        return batch

    def close(self) -> None:
        self._records = iter(())

    def _proceed(self, may_end: bool) -> None:
        self._fill()

    def _fill(self) -> None:
        for record in self._records:
            self._take(record)
            if self._bytes >= BATCH_BYTES or len(self._batch) >= BATCH_RECORDS:
                return
        self.ended = True

    def _take(self, record: Record) -> None:
        self._seen += 1
        self._bytes += weight(record)
        if self._seen > self.position.taken:
            if self._at_end and isinstance(record, BadRecord):
                self.tail.append(record)
            else:
                self._batch.append(record)
            if not self._at_end:
                self._last = record
                self.position = replace(self.position, taken=self._seen)


class GrowingReading(Reading):
    """A reading from the position's restart, which it moves forward as it goes."""

    def __init__(
        self, descriptor: int, position: Position, read: Reader, starts: re.Pattern[bytes]
    ) -> None:
        self.descriptor = os.dup(descriptor)
        self._read = read
        self._pattern = starts
        self._starts: deque[int] = deque(maxlen=_STARTS_KEPT)
        self._offset = self._tried_at = position.restart.offset
        self._prefix = b"[" * position.restart.in_array
        size = min(self._offset, SAMPLE_BYTES)
        self._head = os.pread(descriptor, size, 0)
        self._behind = os.pread(descriptor, size, self._offset - size)
        super().__init__(position, map(position.restart.renumber, read(cast(BinaryIO, self))))

    def close(self) -> None:
        super().close()
        os.close(self.descriptor)

    def read(self, size: int = CHUNK_BYTES) -> bytes:
        """Give the format's reader the file's next bytes."""
        if self._prefix:
            prefix, self._prefix = self._prefix, b""
            return prefix
        if self._offset - self._tried_at >= _BYTES_BETWEEN_RESTARTS:
            self._move_restart()
        while not self._at_end:
            if chunk := os.pread(self.descriptor, size, self._offset):
                self._pass(chunk)
                return chunk
            self._move_restart()
            self._at_end = not self._wait_for_more()
        return b""

    def seekable(self) -> bool:
        return False

    def _wait_for_more(self) -> bool:
        return False

    def _pass(self, chunk: bytes) -> None:
        self._starts.extend(self._offset + at.start() for at in self._pattern.finditer(chunk))
        self._offset += len(chunk)
        self._bytes += len(chunk)
        self._head += chunk[: SAMPLE_BYTES - len(self._head)]
        self._behind = (self._behind + chunk)[-SAMPLE_BYTES:]
        if self._offset > self.position.read_to:
            checksum = zlib.crc32(self._head + self._behind)
            self.position = replace(self.position, read_to=self._offset, checksum=checksum)

    def _move_restart(self) -> None:
        """Move the restart point forward, to shortly before the last record.

        Called when the reader wants more, so it has given every whole record before here.
        """
        last, self._last, self._tried_at = self._last, None, self._offset
        if not isinstance(last, CrawlRecord):
            return
        # Each is tried once, but for the newest, whose record may not be whole yet.
        starts = [at for at in reversed(self._starts) if at > self.position.restart.offset]
        self._starts = deque(starts[:1], maxlen=_STARTS_KEPT)
        if found := find_restart(self.descriptor, self._read, starts, self._offset, last):
            restart, self._seen = found
            self.position = replace(self.position, restart=restart, taken=self._seen)


class HeldReading(GrowingReading):
    """A reading that waits at the end of its file, instead of telling the reader that it has ended.

    So the reader keeps its place, inside compressed data too. It needs a thread to wait in, which
    runs only while the caller of `advance` doesn't.
    """

    def __init__(
        self, descriptor: int, position: Position, read: Reader, starts: re.Pattern[bytes]
    ) -> None:
        super().__init__(descriptor, position, read, starts)
        self._may_end = False
        self._orders: SimpleQueue[bool] = SimpleQueue()
        self._pauses: SimpleQueue[Exception | None] = SimpleQueue()
        self._thread = threading.Thread(target=self._run, daemon=True)
        self._thread.start()

    def close(self) -> None:
        self._orders.put(False)
        self._thread.join()
        super().close()

    def read(self, size: int = CHUNK_BYTES) -> bytes:
        if self._bytes >= BATCH_BYTES:  # A long stretch with no page must not hold up a stop.
            self._pause()
        return super().read(size)

    def _proceed(self, may_end: bool) -> None:
        self._may_end = may_end
        self._orders.put(True)
        if error := self._pauses.get():
            raise error

    def _run(self) -> None:
        try:
            while self._orders.get():
                self._fill()
                self._pauses.put(None)
        except _Closed:
            pass
        except Exception as error:
            self._pauses.put(error)

    def _wait_for_more(self) -> bool:
        if self._may_end:
            return False
        self.starved = True
        self._pause()
        self.starved = False
        return True

    def _pause(self) -> None:
        self._pauses.put(None)
        if not self._orders.get():
            raise _Closed
