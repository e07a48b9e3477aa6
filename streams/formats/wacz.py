"""WACZ, as Browsertrix writes it: a zip of WARCs or other WACZs, beside indexes and logs."""

import re
import zlib
from collections.abc import Iterator
from typing import IO
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from formgrove.streams.decoding.cursor import CHUNK_BYTES, Chunks
from formgrove.streams.errors import Damaged, Unreadable

ZIP_MAGIC = b"PK\x03\x04"

_ARCHIVE_NAME = re.compile(r"(?i)(.*/)?[^./][^/]*\.(warc(\.gz|\.zst)?|wacz)")
# What zipfile raises for one kind of damage or another, and for a password.
_ZIP_ERRORS = (BadZipFile, zlib.error, EOFError, OSError, OverflowError, RuntimeError, ValueError)


def archives_in(file: IO[bytes]) -> Iterator[tuple[str, Chunks]]:
    """Each WARC's or WACZ's name and bytes. The file must seek: a zip's index is at its end."""
    try:
        archive = ZipFile(file)
    except _ZIP_ERRORS:
        raise Unreadable(
            "the zip archive is cut short or damaged; is it still being written?"
        ) from None
    with archive:
        members = [info for info in archive.infolist() if _ARCHIVE_NAME.fullmatch(info.filename)]
        if not members:
            raise Unreadable("this zip archive is not a WACZ, as it holds no WARC; unpack it first")
        for member in members:
            yield member.filename, _read_member(archive, member)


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
