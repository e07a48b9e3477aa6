"""Crawl files and folders of them."""

import errno
import os
from collections.abc import Callable, Iterable, Iterator
from io import BufferedReader, RawIOBase
from pathlib import Path
from typing import TYPE_CHECKING

from formgrove.streams.formats import read_stream
from formgrove.streams.mapping import FieldMapping
from formgrove.streams.records import BadRecord, Record
from formgrove.streams.text import valid_unicode

if TYPE_CHECKING:
    from _typeshed import WriteableBuffer


def list_files(paths: Iterable[Path]) -> list[Path]:
    """The given files, and those under the given folders in sorted order, less hidden ones.

    Raises FileNotFoundError for a path that doesn't exist, and OSError for a folder that
    can't be listed.
    """
    files: list[Path] = []
    for path in paths:
        if not path.exists():
            raise FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT), str(path))
        files.extend(_walk(path, frozenset()) if path.is_dir() else [path])
    return files


def read_files(
    paths: Iterable[Path],
    on_bytes: Callable[[int], None] | None = None,
    *,
    fields: FieldMapping | None = None,
) -> Iterator[Record]:
    """Read each of `list_files(paths)`. A file that can't be read gives a BadRecord.

    `on_bytes` is told how many bytes were just taken from disk. They add up to the files' sizes.
    """
    for root in paths:
        for path in list_files([root]):
            yield from read_file(path, root=root, fields=fields, on_bytes=on_bytes)


def read_file(
    path: Path,
    *,
    root: Path | None = None,
    fields: FieldMapping | None = None,
    on_bytes: Callable[[int], None] | None = None,
) -> Iterator[Record]:
    """Read one file of any format. `root` is the folder that it was found under.

    A saved HTML page takes its URL from its path, and a saved site's other files give nothing.
    """
    try:
        yield from _read_file(path, fields, on_bytes or (lambda _: None))
    except OSError as error:
        reason = f"the file can't be read: {error.strerror}"
        yield BadRecord(reason=reason, position=valid_unicode(str(path)))


def _walk(folder: Path, ancestors: frozenset[Path]) -> Iterator[Path]:
    real = folder.resolve()
    if real in ancestors:  # A link that leads back up.
        return
    for path in sorted(folder.iterdir()):
        if path.name.startswith("."):
            continue
        if path.is_dir():
            yield from _walk(path, ancestors | {real})
        elif path.is_file():
            yield path


def _read_file(
    path: Path, fields: FieldMapping | None, on_bytes: Callable[[int], None]
) -> Iterator[Record]:
    with path.open("rb", buffering=0) as file:
        meter = _Meter(file, on_bytes)
        yield from read_stream(BufferedReader(meter), str(path), fields=fields)
        # A file in a foreign format is left after its first bytes.
        if (unread := os.fstat(file.fileno()).st_size - meter.total) > 0:
            on_bytes(unread)


class _Meter(RawIOBase):
    def __init__(self, file: RawIOBase, on_bytes: Callable[[int], None]) -> None:
        self._file = file
        self._on_bytes = on_bytes
        self.total = 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: "WriteableBuffer") -> int | None:
        if size := self._file.readinto(buffer):
            self.total += size
            self._on_bytes(size)
        return size
