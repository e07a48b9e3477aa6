"""A page's features, and the compact record that stores and carries them."""

from typing import Literal, TypeAlias, TypeVar

import msgspec
import zstandard

FEATURES_VERSION = 1
"""Of the record's layout. Fields may be added at the end of a struct without changing it."""
EXTRACTOR_VERSION = 2
"""Raising it has stored pages extracted again."""
# A frame states its own size, and decompressing allocates that much before checking anything.
_LARGEST_RECORD = 1 << 30

Decoded = TypeVar("Decoded")
WordCounts: TypeAlias = dict[str, int]
Location: TypeAlias = Literal["title", "summary", "heading", "body", "link", "margin", "option"]
"""Where text stands. `margin` is menus, headers, footers and consent banners."""

Kind: TypeAlias = Literal["keyword", "structured"]
Access: TypeAlias = Literal["url", "post", "session", "script"]
Origin: TypeAlias = Literal["form", "fields", "search_action"]

BUTTON_TYPES = frozenset({"submit", "image", "button", "reset"})
TEXT_TYPES = frozenset({"text", "search"})
URL_ENCODED = "application/x-www-form-urlencoded"


class Field(msgspec.Struct, array_like=True):
    """One thing that a form asks for or sends. Radio buttons of one name are one field.

    Whatever is sent without being asked for has the type `hidden`.
    """

    name: str
    type: str
    label: str = ""
    value: str = ""
    """Its default. Of several selected options, this is the first."""
    options: list[tuple[str, str]] = []
    """Pairs of value and text. Those of a text box are suggestions."""
    selected: list[int] = []
    """The positions in `options` of those that are sent by default."""
    required: bool = False
    multiple: bool = False
    role: Literal["state", "trap", "other_box"] | None = None
    """Why a field is hidden, if not merely by its type.

    `state` is a token or view state, which must be read afresh from the page. `trap` is kept from
    sight, to catch robots. `other_box` is elsewhere in a form that wraps the whole page.
    """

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
    families: list[str] = []
    """Keys that it shares with forms that other pages may show to be the same source."""
    access: Access | None = None
    """What it takes to send the form. None if an older extractor read it."""
    origin: Origin = "form"
    enctype: str = URL_ENCODED
    charset: str = "utf-8"
    sent: list[int] = []
    """The positions in `fields` of those that a browser sends, in its order."""
    declared_template: str = ""
    """A `SearchAction`'s own URL template."""

    # The modules behind these two take a `Form`, so each is imported when it is used.

    @property
    def kind(self) -> Kind:
        """`structured` if it narrows records by their attributes, and else `keyword`."""
        from formgrove.models.forms.kind import kind_of

        return kind_of(self.fields)

    @property
    def url_template(self) -> str | None:
        """The address to ask for, with `{searchTerms}` for the keywords, if a GET will do."""
        from formgrove.models.forms.requests import url_template_of

        return url_template_of(self)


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
    opensearch: str | None = None
    """The address of the OpenSearch description that the page links to."""
    charset: str | None = None
    """As the page's record gave it, so that the page can be extracted again."""
    bot_check: str | None = None
    """What shows this to be a bot check or a block page, sent in place of the real page."""
    link_order: list[int | None] = []
    """Every link as written, repeats too, as a position in `links`, or None if it is dropped."""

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


class _PageWithRawForms(msgspec.Struct, array_like=True):
    url: str
    title: str
    language: str
    words: msgspec.Raw
    forms: list[msgspec.Raw]


_raw_forms_decoder = msgspec.msgpack.Decoder(_PageWithRawForms)
_form_decoder = msgspec.msgpack.Decoder(Form)
_words_decoder = msgspec.msgpack.Decoder(dict[Location, WordCounts])


def read_text_and_form(record: bytes, rank: int, *, with_words: bool = True) -> PageText:
    """As `read_page_text`, with only one of the forms.

    Decoding every form for each source of a page would take time in the square of their number.
    """
    page = _decode(record, _raw_forms_decoder)
    form = _form_decoder.decode(page.forms[rank])
    words = _words_decoder.decode(page.words) if with_words else {}
    return PageText(page.url, page.title, page.language, words, [form])


def _decode(record: bytes, decoder: msgspec.msgpack.Decoder[Decoded]) -> Decoded:
    if record[:1] != bytes([FEATURES_VERSION]):
        raise ValueError(f"not a feature record of version {FEATURES_VERSION}")
    try:
        if zstandard.frame_content_size(record[1:]) > _LARGEST_RECORD:
            raise ValueError("damaged feature record: it claims an impossible size")
        return decoder.decode(zstandard.decompress(record[1:]))
    except (zstandard.ZstdError, msgspec.DecodeError) as error:
        raise ValueError(f"damaged feature record: {error}") from error
