"""Crawl files and folders of them."""

import errno
import os
from collections.abc import Callable, Iterable, Iterator
from io import BufferedReader, FileIO
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec.structs import replace

from formgrove.streams.decoding.cursor import Cursor, read_chunks
from formgrove.streams.decoding.dates import parse_date
from formgrove.streams.decoding.text import valid_unicode
from formgrove.streams.errors import Unreadable
from formgrove.streams.formats import saved_pages
from formgrove.streams.formats.archive_replay import as_originally_fetched
from formgrove.streams.formats.browser_saves import stated_address, stated_date
from formgrove.streams.formats.detection import read_stream
from formgrove.streams.formats.json.mapping import FieldMapping
from formgrove.streams.formats.responses import read_body, read_response
from formgrove.streams.records import BadRecord, Record

if TYPE_CHECKING:
    from _typeshed import WriteableBuffer

_AS_HTML = {"content-type": "text/html"}
_NO_HOST = (
    "this HTML file has no URL; put it under a folder named after its host, "
    'as `wget --mirror` does, or send it as {"url", "html"}'
)


def list_files(paths: Iterable[Path | str]) -> list[Path]:
    """The given files, and those under the given folders in sorted order, less hidden ones.

    Raises FileNotFoundError for a path that doesn't exist, and OSError for a folder that
    can't be listed.
    """
    files: list[Path] = []
    for path in map(Path, paths):
        if not path.exists():
            raise FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT), str(path))
        files.extend(_walk(path, frozenset()) if path.is_dir() else [path])
    return files


def read_files(
    paths: Iterable[Path | str],
    on_bytes: Callable[[int], None] | None = None,
    *,
    fields: FieldMapping | None = None,
) -> Iterator[Record]:
    """Read each of `list_files(paths)`. A file that can't be read gives a BadRecord.

    `on_bytes` is told how many bytes were just taken from disk. They add up to the files' sizes.
    """
    for root in map(Path, paths):
        for path in list_files([root]):
            yield from read_file(path, root=root, fields=fields, on_bytes=on_bytes)


def read_file(
    path: Path | str,
    *,
    root: Path | None = None,
    fields: FieldMapping | None = None,
    on_bytes: Callable[[int], None] | None = None,
) -> Iterator[Record]:
    """Read one file of any format. `root` is the folder that it was found under.

    A saved HTML page takes its URL from its path, and a saved site's other files give nothing.
    """
    path = Path(path)
    try:
        with _MeteredFile(path, on_bytes or (lambda _: None)) as file:
            stream: BufferedReader = BufferedReader(file, saved_pages.SNIFF_BYTES)
            yield from _read_content(stream, path, root or path, fields)
            # An asset, or a file in a foreign format, is left after its first bytes.
            if (unread := file.size - file.total) > 0:
                file.on_bytes(unread)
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


def _read_content(
    stream: BufferedReader, path: Path, root: Path, fields: FieldMapping | None
) -> Iterator[Record]:
    if saved_pages.is_crawlee_state(path, root) or saved_pages.is_part_of_saved_page(path):
        return
    if saved_pages.is_page(path, stream.peek()):
        if not saved_pages.is_backup(path):
            yield _read_page(stream, path, root)
    elif not saved_pages.is_asset(path, root):
        records = read_stream(stream, str(path), fields=fields)
        first = next(records, None)
        if first and not (isinstance(first, BadRecord) and saved_pages.may_be_asset(path, root)):
            yield first
            yield from records


def _read_page(stream: BufferedReader, path: Path, root: Path) -> Record:
    head, position = stream.peek(), valid_unicode(str(path))
    modified_at = os.fstat(stream.fileno()).st_mtime
    url = stated_address(head) or saved_pages.page_url(path, root)
    if url is None:
        return BadRecord(reason=_NO_HOST, position=position)
    try:
        body = Cursor(read_chunks(stream))
        has_headers = head.startswith(b"HTTP/")  # wget --save-headers
        page = read_response(body, url) if has_headers else read_body(body, url, _AS_HTML)
        date = stated_date(head) or parse_date(modified_at, "mtime")
        return as_originally_fetched(replace(page, fetched_at=date, position=position))
    except Unreadable as error:
        return BadRecord(reason=str(error), position=position, url=url)


class _MeteredFile(FileIO):
    """A file that tells `on_bytes` how much of it was just read."""

    def __init__(self, path: Path, on_bytes: Callable[[int], None]) -> None:
        super().__init__(path)
        self.on_bytes = on_bytes
        self.size = os.fstat(self.fileno()).st_size
        self.total = 0

    def readinto(self, buffer: "WriteableBuffer") -> int | None:
        if size := super().readinto(buffer):
            # A zip is read out of order, and partly twice.
            end = self.tell() if self.seekable() else self.total + size
            fresh = max(0, min(size, end - self.total))
            self.total += fresh
            self.on_bytes(fresh)
        return size
