"""A page's features, and the compact record that stores and carries them."""

from typing import Literal, TypeAlias, TypeVar

import msgspec
import zstandard

FEATURES_VERSION = 1
# A frame states its own size, and decompressing allocates that much before checking anything.
_LARGEST_RECORD = 1 << 30

Decoded = TypeVar("Decoded")
WordCounts: TypeAlias = dict[str, int]
Location: TypeAlias = Literal["title", "summary", "heading", "body", "link", "margin", "option"]
"""Where text stands. `margin` is menus, headers, footers and consent banners."""

BUTTON_TYPES = frozenset({"submit", "image", "button", "reset"})
TEXT_TYPES = frozenset({"text", "search"})


class Field(msgspec.Struct, array_like=True):
    """One thing that a form asks for. Radio buttons of one name are one field."""

    name: str
    type: str
    label: str = ""
    value: str = ""
    options: list[tuple[str, str]] = []
    """Pairs of value and text."""

    @property
    def asks(self) -> bool:
        """Whether a visitor fills this in."""
        return self.type != "hidden" and self.type not in BUTTON_TYPES


class Form(msgspec.Struct, array_like=True):
    """A form, or a group of fields that acts as one."""

    action: str
    method: str
    fields: list[Field]
    words: WordCounts
    """The form's visible text, without its options."""
    key: str = ""
    """Equal for forms that are the same source."""
    addressed_key: str = ""
    """For a form that names its own page as its action: its key as seen from any other page."""

    @property
    def kind(self) -> Literal["keyword", "structured"]:
        asked = [field.type for field in self.fields if field.asks]
        return "keyword" if len(asked) == 1 and asked[0] in TEXT_TYPES else "structured"


class Link(msgspec.Struct, array_like=True, gc=False):
    """A page's first link to a URL."""

    url: str
    anchor: str
    in_margin: bool = False
    """Whether every link to the URL stands in a menu, header or footer."""


class LinkGroup(msgspec.Struct, array_like=True):
    """Parallel links, as positions in the page's `links`, and the heading above them."""

    links: list[int]
    heading: str = ""


class PageText(msgspec.Struct, array_like=True):
    """What the domain model needs from one page."""

    url: str
    title: str
    language: str
    words: dict[Location, WordCounts]
    forms: list[Form]
    """The searchable forms, the main one first."""


class PageFeatures(PageText):
    """Everything that the models need from one page."""

    links: list[Link]
    link_groups: list[LinkGroup]

    def to_bytes(self) -> bytes:
        """Encode as a version byte, then zstd-compressed MessagePack."""
        return bytes([FEATURES_VERSION]) + zstandard.compress(msgspec.msgpack.encode(self), 1)

    @classmethod
    def from_bytes(cls, record: bytes) -> "PageFeatures":
        """Decode what `to_bytes` wrote. Raises ValueError for anything else."""
        return _decode(record, _decoder)


_decoder = msgspec.msgpack.Decoder(PageFeatures)
_text_decoder = msgspec.msgpack.Decoder(PageText)


def read_page_text(record: bytes) -> PageText:
    """Decode a feature record as far as its links, which is quicker."""
    return _decode(record, _text_decoder)


def _decode(record: bytes, decoder: msgspec.msgpack.Decoder[Decoded]) -> Decoded:
    if record[:1] != bytes([FEATURES_VERSION]):
        raise ValueError(f"not a feature record of version {FEATURES_VERSION}")
    try:
        if zstandard.frame_content_size(record[1:]) > _LARGEST_RECORD:
            raise ValueError("damaged feature record: it claims an impossible size")
        return decoder.decode(zstandard.decompress(record[1:]))
    except (zstandard.ZstdError, msgspec.DecodeError) as error:
        raise ValueError(f"damaged feature record: {error}") from error
