"""The messages of the features topic, as docs/operate/workers.md promises them to later releases.

These types are the wire's own, so that the store's can change without changing it.
"""

import zlib
from collections.abc import Iterable, Iterator, Sequence
from typing import Annotated, Literal, NamedTuple, TypeAlias

from msgspec import DecodeError, Meta, Raw, Struct
from msgspec.msgpack import Decoder, encode
from msgspec.structs import replace

from formgrove.daemon.store.pages.dead_letters import brief
from formgrove.models.forms.source_key import SOURCE_KEY_VERSION
from formgrove.models.pages.features import EXTRACTOR_VERSION, FEATURES_VERSION
from formgrove.models.urls import NORMALISER_VERSION
from formgrove.streams.limits import MAX_BACKLINKS, MAX_REDIRECTS

MAGIC = b"\x89FGF"
MAX_ENTRIES = 1024
MAX_MESSAGE_BYTES = 1_000_000
"""With Kafka's own framing, this stays under a broker's default limit of 1 MiB."""
_ROOM = MAX_MESSAGE_BYTES - 32
_CHECKSUM_END = len(MAGIC) + 4

# Kafka's timestamps end before this. A bound also keeps out NaN and infinity.
Date: TypeAlias = Annotated[float, Meta(ge=0, le=1e16)]
Digest: TypeAlias = Annotated[int, Meta(ge=-(2**63), le=2**63 - 1)]


class Versions(NamedTuple):
    message: int
    features: int
    normaliser: int
    extractor: int
    source_key: int


VERSIONS = Versions(2, FEATURES_VERSION, NORMALISER_VERSION, EXTRACTOR_VERSION, SOURCE_KEY_VERSION)
_HEADER_END = _CHECKSUM_END + len(VERSIONS)


class SourceForm(Struct, array_like=True):
    key: str
    addressed_key: str
    kind: Literal["keyword", "structured"]
    action: str
    labels: str
    # The rest came with the second extractor.
    families: list[Annotated[str, Meta(min_length=1)]] = []
    preference: Annotated[int, Meta(ge=0, lt=2**32)] = 3
    access: Literal["url", "post", "session", "script"] | None = None
    origin: Literal["form", "fields", "search_action"] | None = None
    url_template: str | None = None
    caption: str = ""


class Page(Struct, array_like=True):
    digest: Digest
    title: str
    forms: list[SourceForm]
    outside_links: str
    features: bytes
    html: bytes | None
    searchable: bool | None
    opensearch: str | None = None
    site_name: str = ""
    description: str = ""


class Fetched(Struct, array_like=True, tag=0):
    position: str
    url: str
    fetched_at: Date | None
    skipped: str
    """Why there is no page."""
    page: Page | None
    redirect: str | None
    gone: bool
    redirected_from: Annotated[tuple[str, ...], Meta(max_length=MAX_REDIRECTS)]
    backlinks: Annotated[tuple[str, ...], Meta(max_length=MAX_BACKLINKS)]
    withheld: Literal["bot_check", "refused", "truncated", "post_reply", "outage"] | None = None
    unchanged: bool = False
    status: Annotated[int, Meta(ge=100, le=999)] | None = None
    crawl: Annotated[str, Meta(min_length=1, max_length=200)] | None = None


class Rejected(Struct, array_like=True, tag=1):
    position: str
    url: str | None
    fetched_at: Date | None
    reason: str
    record: bytes = b""
    is_native: bool = False
    """Whether `record` is a native record, and not the crawler's own bytes."""


class Encoded(Struct, array_like=True, tag=2):
    """The meaning of a source on a page that another message holds."""

    url: str
    digest: Digest
    """Of the passages that were encoded."""
    encoder_id: Annotated[str, Meta(max_length=64)]
    meaning: Annotated[bytes, Meta(min_length=1, max_length=16384)]


Entry: TypeAlias = Fetched | Rejected | Encoded


class Foreign(ValueError):
    """The message was not written by a worker."""


def pack(entries: Iterable[Entry]) -> Iterator[list[Entry]]:
    """Give each message's entries, in order. A larger entry than this goes alone."""
    packed: list[Entry] = []
    total = 0
    for entry in entries:
        size = len(encode(entry))
        if packed and (total + size > _ROOM or len(packed) == MAX_ENTRIES):
            yield packed
            packed, total = [], 0
        packed.append(entry)
        total += size
    if packed:
        yield packed


def shrunk(entry: Entry) -> Entry | None:
    """Return a smaller entry: without its HTML, or else a rejection. None if there is none."""
    if isinstance(entry, Encoded):
        return None
    if isinstance(entry, Rejected):
        return replace(entry, record=b"", is_native=False) if entry.record else None
    if entry.page and entry.page.html:
        return replace(entry, page=replace(entry.page, html=None))
    reason = (
        f"its features take {len(encode(entry)):,} bytes, too many for a message of the "
        "features topic; raise its max.message.bytes, and send this record again"
    )
    return Rejected(brief(entry.position), brief(entry.url), entry.fetched_at, reason)


def seal(entries: Sequence[Entry]) -> bytes:
    rest = bytes(VERSIONS) + encode(entries)
    return MAGIC + zlib.crc32(rest).to_bytes(4) + rest


def read_header(message: bytes) -> Versions:
    """Check a message's checksum and return its versions, or raise ValueError.

    Every version has this header, so a damaged message is never taken for a newer one.
    """
    if not message.startswith(MAGIC):
        raise Foreign("this is not a worker's message; a crawl belongs in --topic")
    checksum = zlib.crc32(memoryview(message)[_CHECKSUM_END:]).to_bytes(4)
    if len(message) < _HEADER_END or message[len(MAGIC) : _CHECKSUM_END] != checksum:
        raise ValueError("the worker's message is damaged: its checksum is wrong")
    return Versions(*message[_CHECKSUM_END:_HEADER_END])


def is_newer(message: bytes) -> bool:
    """Whether a message claims a later release's version. `read_header` tells if it is damaged."""
    pairs = zip(message[_CHECKSUM_END:_HEADER_END], VERSIONS, strict=False)
    return message.startswith(MAGIC) and any(theirs > ours for theirs, ours in pairs)


def split_entries(message: bytes) -> list[Raw]:
    """Return a message's entries undecoded, so a bad one costs only itself. Raises ValueError."""
    try:
        return _entries.decode(memoryview(message)[_HEADER_END:])
    except (DecodeError, RecursionError) as error:
        raise ValueError(f"the worker's message is damaged: {error}") from error


def read_entry(raw: Raw) -> Entry:
    """Decode one entry, or raise ValueError."""
    try:
        return _entry.decode(raw)
    except (DecodeError, RecursionError) as error:
        raise ValueError(str(error)) from error


_entries: Decoder[list[Raw]] = Decoder(Annotated[list[Raw], Meta(max_length=MAX_ENTRIES)])
_entry: Decoder[Entry] = Decoder(Entry)
