"""A page's features, and the compact record that stores and carries them."""

from typing import Literal, TypeVar

import msgspec
import zstandard

from formgrove.models.forms.form import Form
from formgrove.models.html.words import Location, WordCounts

FEATURES_VERSION = 1
"""Of the record's layout. Fields may be added at the end of a struct without changing it."""
EXTRACTOR_VERSION = 3
"""Raising it has stored pages extracted again."""
# A frame states its own size, and decompressing allocates that much before checking anything.
_LARGEST_RECORD = 1 << 30

_words_decoder = msgspec.msgpack.Decoder(dict[Location, WordCounts])

Decoded = TypeVar("Decoded")
ListKind = Literal["tag", "author", "date"]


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


class Position(msgspec.Struct, array_like=True):
    """What a page's markup says of where it stands in its site. A number is one of its `links`."""

    trail: list[Link] = []
    """The breadcrumb, from the top down."""
    category: Link | None = None
    """The first that the page is filed under. Its URL is empty if it is only named."""
    current: list[int] = []
    """The menu items that are marked as current."""
    nested: dict[int, int] = {}
    """For each link in a nested list, the link that it stands under."""
    lists: dict[int, ListKind] = {}
    """The links that lead to a list by tag, author or date. -1 is the page itself."""
    template: list[str] = []
    """The classes of its `<body>`."""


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
    opensearch: str | None = None
    """The address of the OpenSearch description that the page links to."""
    charset: str | None = None
    """As the page's record gave it, so that the page can be extracted again."""
    bot_check: str | None = None
    """What shows this to be a bot check or a block page, sent in place of the real page."""
    link_order: list[int | None] = []
    """Every link as written, repeats too, as a position in `links`, or None if it is dropped."""
    site_name: str = ""
    description: str = ""
    redirect: str | None = None
    """Where the page sends its visitor at once, by a `<meta>` refresh."""
    stands_for: Literal["not_found", "parked"] | None = None
    """What the page shows that its URL has become. It then has no forms."""
    position: Position = msgspec.field(default_factory=Position)

    def to_bytes(self) -> bytes:
        """Encode as a version byte, then zstd-compressed MessagePack."""
        return bytes([FEATURES_VERSION]) + zstandard.compress(msgspec.msgpack.encode(self), 1)

    @classmethod
    def from_bytes(cls, record: bytes) -> "PageFeatures":
        """Decode what `to_bytes` wrote. Raises ValueError for anything else."""
        return _decode(record, cls)


def read_page_text(record: bytes) -> PageText:
    """Decode a feature record as far as its links, which is quicker."""
    return _decode(record, PageText)


class _PageWithRawForms(msgspec.Struct, array_like=True):
    url: str
    title: str
    language: str
    words: msgspec.Raw
    forms: list[msgspec.Raw]


def read_text_and_form(record: bytes, rank: int, *, with_words: bool = True) -> PageText:
    """As `read_page_text`, with only one of the forms.

    Decoding every form for each source of a page would take time in the square of their number.
    """
    page = _decode(record, _PageWithRawForms)
    form = msgspec.msgpack.decode(page.forms[rank], type=Form)
    words = _words_decoder.decode(page.words) if with_words else {}
    return PageText(page.url, page.title, page.language, words, [form])


def _decode(record: bytes, shape: type[Decoded]) -> Decoded:
    if record[:1] != bytes([FEATURES_VERSION]):
        raise ValueError(f"not a feature record of version {FEATURES_VERSION}")
    try:
        if zstandard.frame_content_size(record[1:]) > _LARGEST_RECORD:
            raise ValueError("damaged feature record: it claims an impossible size")
        return msgspec.msgpack.decode(zstandard.decompress(record[1:]), type=shape)
    except (zstandard.ZstdError, msgspec.DecodeError) as error:
        raise ValueError(f"damaged feature record: {error}") from error
