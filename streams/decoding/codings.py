"""Undo HTTP's transfer and content codings.

A body that the server or the crawler cut short gives as much as it holds, as in a browser.
"""

import re
import zlib
from collections.abc import Callable, Iterator

import brotlicffi
import zstandard

from formgrove.streams.errors import Unreadable
from formgrove.streams.limits import MAX_PAGE_BYTES, PAGE_TOO_LARGE

_CHUNK_SIZE = re.compile(rb"(?:\r?\n)?([0-9a-fA-F]{1,16})[ \t]*(?:;[^\r\n]*)?\r?\n")
_MARKUP = re.compile(rb"(?:\xef\xbb\xbf)?\s*<[a-zA-Z!?]")
_PAST_LIMIT = MAX_PAGE_BYTES + 1
_LENGTH = re.compile("[0-9]{1,18}")
# A crawler may have changed the line endings or the charset under the original headers.
_NEARLY_WHOLE = 0.9


def starts_as_markup(body: bytes) -> bool:
    return _MARKUP.match(body) is not None


def decode_body(body: bytes, headers: dict[str, str]) -> bytes:
    applied = f"{headers.get('content-encoding', '')},{headers.get('transfer-encoding', '')}"
    for coding in reversed(re.findall(r"[\w-]+", applied.lower())):
        # Browsers ignore a coding that they don't know, such as "none" or "utf-8".
        if decode := _DECODERS.get(coding):
            try:
                body = decode(body) or (body if starts_as_markup(body) else b"")
            except (zlib.error, brotlicffi.error, zstandard.ZstdError):
                # Some crawlers store the decoded body under its original headers.
                if not starts_as_markup(body):
                    raise Unreadable(
                        f"the body is not the {coding} data that its headers declare"
                    ) from None
    if len(body) > MAX_PAGE_BYTES:
        raise Unreadable(PAGE_TOO_LARGE)
    return body


def is_cut_short(body: bytes, headers: dict[str, str]) -> bool:
    """Whether a body has far fewer bytes than its headers, or its last chunk, say that it has."""
    if "chunked" in headers.get("transfer-encoding", "").lower():
        return any(end > len(body) for _, end in _chunk_spans(body))
    stated = headers.get("content-length", "")
    return bool(_LENGTH.fullmatch(stated)) and len(body) < _NEARLY_WHOLE * int(stated)


def _chunk_spans(body: bytes) -> Iterator[tuple[int, int]]:
    """Yield where each chunk's data starts, and where it says that it ends."""
    at = 0
    while (line := _CHUNK_SIZE.match(body, at)) and (size := int(line[1], 16)):
        yield line.end(), line.end() + size
        at = min(line.end() + size, len(body))


def _dechunk(body: bytes) -> bytes:
    if not _CHUNK_SIZE.match(body):
        return body
    joined = bytearray()
    end = 0
    for start, end in _chunk_spans(body):
        joined += body[start:end]
    rest = body[end:]
    if not _CHUNK_SIZE.match(rest) and b"\n" in rest.strip():
        raise Unreadable("the body's chunks are not of the sizes that they declare")
    return bytes(joined)


def _gunzip(body: bytes) -> bytes:
    return zlib.decompressobj(zlib.MAX_WBITS | 16).decompress(body, _PAST_LIMIT)


def _inflate(body: bytes) -> bytes:
    # Servers send "deflate" both with zlib's header, a multiple of 31, and without it.
    wrapped = body[:1] != b"" and body[0] & 0x0F == 8 and int.from_bytes(body[:2]) % 31 == 0
    wbits = zlib.MAX_WBITS if wrapped else -zlib.MAX_WBITS
    return zlib.decompressobj(wbits).decompress(body, _PAST_LIMIT)


def _unbrotli(body: bytes) -> bytes:
    return bytes(brotlicffi.Decompressor().process(body, output_buffer_limit=_PAST_LIMIT))


def _unzstd(body: bytes) -> bytes:
    with zstandard.ZstdDecompressor().stream_reader(body, read_across_frames=True) as reader:
        return reader.read(_PAST_LIMIT)


_DECODERS: dict[str, Callable[[bytes], bytes]] = {
    "chunked": _dechunk,
    "gzip": _gunzip,
    "x-gzip": _gunzip,
    "deflate": _inflate,
    "br": _unbrotli,
    "zstd": _unzstd,
}
