"""WACZ, as Browsertrix writes it: a zip of WARCs or other WACZs, beside indexes and logs."""

import re
import zlib
from collections.abc import Iterator
from tempfile import TemporaryFile
from typing import IO
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from formgrove.streams.decoding.cursor import CHUNK_BYTES, Chunks, Cursor
from formgrove.streams.decoding.decompression import Expansion, decompress
from formgrove.streams.errors import Damaged
from formgrove.streams.formats.warc import read_warc
from formgrove.streams.limits import MAX_WACZ_DEPTH, WACZ_TOO_DEEP
from formgrove.streams.records import BadRecord, Record, within

ZIP_MAGIC = b"PK\x03\x04"

_ARCHIVE_NAME = re.compile(r"(?i)(.*/)?[^./][^/]*\.(warc(\.gz|\.zst)?|wacz)")
# What zipfile raises for one kind of damage or another, and for a password.
_ZIP_ERRORS = (BadZipFile, zlib.error, EOFError, OSError, OverflowError, RuntimeError, ValueError)
_CUT_SHORT = "the zip archive is cut short or damaged; is it still being written?"
_NO_WARC = "this zip archive is not a WACZ, as it holds no WARC; unpack it first"


def read_wacz(file: IO[bytes], expansion: Expansion, depth: int = 1) -> Iterator[Record]:
    """Read each WARC or WACZ in a zip. The file must seek: a zip's index is at its end."""
    try:
        archive = ZipFile(file)
    except _ZIP_ERRORS:
        yield BadRecord(reason=_CUT_SHORT, position="byte 0")
        return
    with archive:
        members = [info for info in archive.infolist() if _ARCHIVE_NAME.fullmatch(info.filename)]
        if not members:
            yield BadRecord(reason=_NO_WARC, position="byte 0")
        for member in members:
            try:
                cursor = Cursor(expansion.count_unpacked(_read_member(archive, member)))
                if cursor.peek(len(ZIP_MAGIC)) == ZIP_MAGIC:
                    records = read_copied_wacz(cursor, expansion, depth + 1)
                else:
                    records = read_warc(decompress(cursor, expansion))
                yield from (within(member.filename, record) for record in records)
            except Damaged as gap:
                yield BadRecord(reason=str(gap), position=member.filename)


def read_copied_wacz(cursor: Cursor, expansion: Expansion, depth: int = 1) -> Iterator[Record]:
    """Read a zip that can't seek, by way of a temporary file."""
    if depth > MAX_WACZ_DEPTH:
        raise Damaged(WACZ_TOO_DEEP)
    with TemporaryFile() as copy:
        copy.writelines(iter(cursor.read_some, b""))
        yield from read_wacz(copy, expansion, depth)


def _read_member(archive: ZipFile, member: ZipInfo) -> Chunks:
    # zipfile puts no bound on what one read of bzip2 or LZMA expands to.
    if member.compress_type not in (ZIP_STORED, ZIP_DEFLATED) or member.flag_bits & 1:
        yield Damaged("this part of the zip is encrypted or unusually packed; unpack it first")
        return
    try:
        with archive.open(member) as stream:
            while chunk := stream.read(CHUNK_BYTES):
                yield chunk
    except _ZIP_ERRORS:
        yield Damaged("the zip archive is damaged here, and is lost up to its next WARC")
