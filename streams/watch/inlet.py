"""The watched-folder inlet: the records of files that come, grow, move and go."""

import logging
import os
import time
import zipfile
from collections import OrderedDict
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import BinaryIO

from msgspec.structs import replace

from formgrove.streams.decoding.text import valid_unicode
from formgrove.streams.formats.detection import read_stream
from formgrove.streams.formats.files import read_file
from formgrove.streams.formats.json.mapping import FieldMapping
from formgrove.streams.records import Record, weight
from formgrove.streams.watch import kinds
from formgrove.streams.watch.positions import Position, Restart, Stamp
from formgrove.streams.watch.reading import (
    BATCH_BYTES,
    BATCH_RECORDS,
    GrowingReading,
    HeldReading,
    Reading,
)
from formgrove.streams.watch.tree import Tree

logger = logging.getLogger(__name__)

POLL_SECONDS = 0.5
_OPEN_FILES = 64
_FILES_PER_BATCH = 1000
_RETRY_SECONDS = 5.0
# A reader keeps its place in a quiet file one second longer for each so many bytes that it would
# have to read again.
_BYTES_WORTH_A_SECOND = 10_000
_PROBLEMS_SHOWN = 3


@dataclass
class Batch:
    """Records, and the file positions after them. Store the records first."""

    records: list[Record] = field(default_factory=list)
    positions: dict[str, Position | None] = field(default_factory=dict)
    """By path. None forgets one."""


class Watcher:
    """Polls folders, and gives the new records of their files in batches.

    Blocking, and for one thread at a time. It never gives a batch twice.
    """

    def __init__(
        self,
        roots: Sequence[Path],
        positions: dict[str, Position],
        *,
        ignored: Path,
        patience: float,
        fields: FieldMapping | None = None,
    ) -> None:
        self.problem: str | None = None
        """What can't be read now."""
        self._roots = sorted({root.absolute() for root in roots})
        self._tree = Tree(self._roots, ignored.resolve())
        self._positions = positions
        self._patience = patience
        self._fields = fields
        self._read_stream = partial(read_stream, fields=fields)
        self._unseen = set(positions)
        self._readings: dict[str, Reading] = {}
        self._departed: list[tuple[str, Reading]] = []
        self._queue: OrderedDict[str, int] = OrderedDict()
        """Files to read, each as far as the size that it had when its turn was booked."""
        self._wake: dict[str, float] = {}
        self._faults: dict[str, str] = {}
        self._next_poll = 0.0
        self._batch = Batch()

    @property
    def is_idle(self) -> bool:
        return not (self._queue or self._departed)

    def next_batch(self) -> Batch:
        if time.monotonic() >= self._next_poll:
            started = time.thread_time()
            self._poll()
            # A huge folder that keeps changing gets a tenth of a core.
            self._next_poll = time.monotonic() + min(10 * (time.thread_time() - started), 5)
        for _ in range(_FILES_PER_BATCH):
            records = self._batch.records
            if len(records) >= BATCH_RECORDS or sum(map(weight, records)) >= BATCH_BYTES:
                break
            if self._departed:
                self._drain()
            elif self._queue:
                self._visit(next(iter(self._queue)))
            else:
                break
        self._state_problem()
        batch, self._batch = self._batch, Batch()
        return batch

    def close(self) -> None:
        for _, reading in (*self._readings.items(), *self._departed):
            reading.close()

    def _poll(self) -> None:
        files = self._tree.files
        changed = self._tree.poll()
        if self._unseen:
            hidden = tuple(folder + os.sep for folder in self._tree.faults)
            accounted_for = {p for p in self._unseen if p in files or not p.startswith(hidden)}
            self._unseen -= accounted_for
            changed |= accounted_for
        self._follow_moves(changed)
        now = time.monotonic()
        due = changed.union(path for path, wake in self._wake.items() if wake <= now)
        for path in due.difference(files):
            for table in (self._queue, self._wake, self._faults):
                table.pop(path, None)
        # Oldest first, so that of two undated fetches the later one wins.
        for path in sorted(due.intersection(files), key=lambda p: (files[p].modified, p)):
            position = self._positions.get(path)
            if path in changed:
                self._tree.expect_change(path)
            if not (position and position.done and position.stamp == files[path]):
                self._queue.setdefault(path, files[path].size)

    def _follow_moves(self, changed: set[str]) -> None:
        """Let positions and readers go with their files' inodes."""
        files = self._tree.files
        left = {}
        for path in changed.intersection(self._positions):
            position = self._positions[path]
            if path not in files or files[path].inode != position.stamp.inode:
                left[path] = position, self._readings.pop(path, None)
                del self._positions[path]
                self._batch.positions[path] = None
        arrived = {files[p].inode: p for p in changed if p in files and p not in self._positions}
        for old_path, (position, reading) in left.items():
            if new_path := arrived.pop(position.stamp.inode, None):
                self._save(new_path, position)
                if reading:
                    self._readings[new_path] = reading
            elif reading:
                self._departed.append((old_path, reading))

    def _drain(self) -> None:
        """Finish a file that has gone while it was open."""
        path, reading = self._departed[0]
        try:
            self._hand_over(path, reading, reading.advance(may_end=True))
            if not reading.ended:
                return
            self._hand_over(path, reading, reading.tail)
        except OSError as error:
            logger.warning("%s went before it was read to its end: %s", path, error.strerror)
        del self._departed[0]
        reading.close()

    def _visit(self, path: str) -> None:
        self._wake.pop(path, None)
        try:
            with Path(path).open("rb") as file:
                wait = self._read(path, file)
            self._faults.pop(path, None)
        except FileNotFoundError:
            self._tree.expect_change(path)
            wait = POLL_SECONDS
        except Exception as error:  # One file must not hold up the others.
            self._faults[path] = getattr(error, "strerror", None) or repr(error)
            self._close(path)
            wait = _RETRY_SECONDS
        if wait != 0:
            del self._queue[path]
            if wait is not None:
                self._wake[path] = time.monotonic() + wait

    def _read(self, path: str, file: BinaryIO) -> float | None:
        """Read one batch. Return the seconds until the next is due, or None when all is read."""
        status = os.fstat(file.fileno())
        stamp = Stamp.of(status)
        if stamp.inode != self._tree.files[path].inode:
            raise FileNotFoundError
        # Unlike the modification time, this can't be set back by a tool that copies files.
        quiet = time.time() - status.st_ctime
        position = self._positions.get(path)
        if position is None or not position.holds_for(file.fileno(), stamp):
            self._close(path)
            position = Position(stamp, Restart(kinds.leading_zeros(file)))
        position = replace(position, stamp=stamp, done=False)
        if path not in self._readings and (wait := self._open(path, file, position, quiet)):
            return wait
        reading = self._readings[path] = self._readings.pop(path)

        hold = self._hold(replace(reading.position, stamp=stamp))
        if not reading.position.taken:  # Perhaps a single record, which only the end completes.
            hold = min(hold, kinds.SETTLE_SECONDS)
        self._hand_over(path, reading, reading.advance(may_end=quiet >= hold))
        position = replace(reading.position, stamp=stamp)
        if reading.ended:
            self._close(path)
            if reading.tail and (quiet < self._patience or position.read_to > stamp.size):
                self._save(path, position)
                return max(self._patience - quiet, POLL_SECONDS)
            self._hand_over(path, reading, reading.tail)
            self._save(path, replace(position, done=True))
            return None
        self._save(path, position)
        if reading.starved:
            return max(hold - quiet, POLL_SECONDS)
        if position.read_to > self._queue[path]:
            self._queue[path] = stamp.size
            self._queue.move_to_end(path)
        return 0

    def _open(self, name: str, file: BinaryIO, position: Position, quiet: float) -> float:
        """Start a reading, or return how long to wait first."""
        path = Path(name)
        root = next(root for root in self._roots if path.is_relative_to(root))
        if starts := kinds.record_starts(path, root, file, position, self._read_stream):
            # Holding takes a thread, which costs more than a small, finished file does.
            is_finished = quiet >= self._hold(position) and position.stamp.size < BATCH_BYTES
            kind = GrowingReading if is_finished else HeldReading
            reading: Reading = kind(file.fileno(), position, self._read_stream, starts)
        elif quiet < (delay := min(kinds.seconds_to_settle(path, file), self._patience)):
            return delay - quiet
        else:
            records = read_file(path, root=root, fields=self._fields)
            reading = Reading(position, records, at_end=not zipfile.is_zipfile(file))
        if len(self._readings) >= _OPEN_FILES:
            self._close(next(iter(self._readings)))
        self._readings[name] = reading
        return 0

    def _hold(self, position: Position) -> float:
        """How long a reader keeps its place in a quiet file."""
        to_read_again = position.stamp.size - position.restart.offset
        return min(kinds.SETTLE_SECONDS + to_read_again / _BYTES_WORTH_A_SECOND, self._patience)

    def _hand_over(self, path: str, reading: Reading, records: Sequence[Record]) -> None:
        if isinstance(reading, GrowingReading):  # Named only now, since it may have been renamed.
            name = valid_unicode(path)
            records = [replace(r, position=f"{name}, {r.position}") for r in records]
        self._batch.records += records

    def _save(self, path: str, position: Position) -> None:
        if self._positions.get(path) != position:
            self._positions[path] = self._batch.positions[path] = position

    def _close(self, path: str) -> None:
        if reading := self._readings.pop(path, None):
            reading.close()

    def _state_problem(self) -> None:
        faults = sorted((self._tree.faults | self._faults).items())
        shown = [f"can't read {valid_unicode(p)}: {why}" for p, why in faults[:_PROBLEMS_SHOWN]]
        if len(faults) > len(shown):
            shown.append(f"and {len(faults) - len(shown)} more")
        problem = "; ".join(shown) or None
        if problem and problem != self.problem:
            logger.warning("%s; will keep trying", problem)
        elif self.problem and not problem:
            logger.info("every watched folder can be read again")
        self.problem = problem
