"""Which files under some folders have changed, at a cost that doesn't grow with their number.

It polls, because change notices are dropped under load and never come from network file systems.
"""

import os
import stat
import time
from collections import deque
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from formgrove.streams.watch.positions import Stamp

_RECENT_ENTRIES = 256
_SWEPT_PER_POLL = 1000
# Some file systems keep time this coarsely, so a second change can leave a folder's date alone.
_CLOCK_GRAIN_SECONDS = 2


@dataclass(slots=True)
class _Folder:
    entries: dict[str, int]
    listed: int | None = None


class Tree:
    """Tracks the files under some folders, by polling.

    Each poll looks at the roots, at what changed most recently, and at a slice of the rest.
    """

    def __init__(self, roots: Iterable[Path], ignored: Path) -> None:
        self.files: dict[str, Stamp] = {}
        self.faults: dict[str, str] = {}
        """The folders that can't be listed, and why. What was known of them is kept."""
        self._roots = [str(root) for root in roots]
        self._ignored = ignored
        self._folders: dict[str, _Folder] = {}
        self._recent: dict[str, None] = {}
        self._sweep: deque[str] = deque()
        self._changed: set[str] = set()
        self._pending: list[str] = []

    def poll(self) -> set[str]:
        """The files that have come, changed or gone."""
        if not self._sweep:
            self._sweep.extend([*self._folders, *self.files])
        swept = [self._sweep.popleft() for _ in range(min(_SWEPT_PER_POLL, len(self._sweep)))]
        known = (p for p in (*swept, *self._recent) if p in self.files or p in self._folders)
        # Roots are taken first, so that one that has gone keeps what was known beneath it.
        self._pending = [*{*known, *self.faults}.difference(self._roots), *self._roots]
        while self._pending:
            self._look_at(self._pending.pop())
        for path in list(islice(self._recent, max(0, len(self._recent) - _RECENT_ENTRIES))):
            del self._recent[path]
        changed, self._changed = self._changed, set()
        return changed

    def expect_change(self, path: str) -> None:
        """Look at this file and its folder in each poll, until others displace them."""
        for entry in (path, path.rpartition(os.sep)[0] or os.sep):
            self._recent.pop(entry, None)
            self._recent[entry] = None

    def _look_at(self, path: str) -> None:
        try:
            status = os.stat(path)  # noqa: PTH116 - A Path costs more than the call.
            if stat.S_ISDIR(status.st_mode) or path in self._roots:
                self._look_at_folder(path, status)
            elif stat.S_ISREG(status.st_mode):
                self._look_at_file(path, Stamp.of(status))
            else:
                self._forget(path)
            self.faults.pop(path, None)
        except OSError as error:
            absent = isinstance(error, FileNotFoundError | NotADirectoryError)
            if path in self._roots or not (absent or Path(path).is_symlink()):
                self.faults[path] = error.strerror or str(error)
            elif not any(path.startswith(folder + os.sep) for folder in self.faults):
                self._forget(path)

    def _look_at_file(self, path: str, stamp: Stamp) -> None:
        if path in self._folders:
            self._forget(path)
        if self.files.get(path) != stamp:
            self.files[path] = stamp
            self._changed.add(path)

    def _look_at_folder(self, path: str, status: os.stat_result) -> None:
        folder = self._folders.get(path)
        if folder and folder.listed == status.st_ctime_ns and path not in self.faults:
            return
        if path in self.files:
            self._forget(path)
        if folder is None and path not in self._roots and self._is_out_of_bounds(path):
            return
        with os.scandir(path) as listing:
            entries = {e.path: e.inode() for e in listing if not e.name.startswith(".")}
        if folder is None:
            folder = self._folders[path] = _Folder({})
        for entry in folder.entries.keys() - entries.keys():
            self._forget(entry)
        self._pending += [e for e, inode in entries.items() if folder.entries.get(e) != inode]
        # The old keys are kept, so that each path is in memory once.
        folder.entries = {e: entries[e] for e in folder.entries if e in entries} | entries
        settled = time.time() - status.st_ctime > _CLOCK_GRAIN_SECONDS
        folder.listed = status.st_ctime_ns if settled else None
        if not settled:
            self.expect_change(path)

    def _is_out_of_bounds(self, path: str) -> bool:
        """Whether a path is in the ignored folder, or is a link that leads back up."""
        real = Path(path).resolve()
        return real.is_relative_to(self._ignored) or (
            real != Path(path) and any(real == up.resolve() for up in Path(path).parents)
        )

    def _forget(self, path: str) -> None:
        paths = [path]
        while paths:
            path = paths.pop()
            self.faults.pop(path, None)
            self._recent.pop(path, None)
            if self.files.pop(path, None):
                self._changed.add(path)
            if folder := self._folders.pop(path, None):
                paths += folder.entries
            # A new file of this name can get the same inode, and must still count as new.
            if parent := self._folders.get(path.rpartition(os.sep)[0]):
                parent.entries.pop(path, None)
                parent.listed = None
