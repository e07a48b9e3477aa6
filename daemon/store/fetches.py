"""What the pipeline hands to the store."""

import hashlib

from msgspec import Struct

from formgrove.daemon.kinds import Kind


class FormSighting(Struct, array_like=True):
    """What identifies one of a page's sources."""

    key: str
    addressed_key: str
    kind: Kind
    action: str
    labels: str
    """Its fields' labels, for searching."""


class Extracted(Struct, array_like=True):
    """A page's content, ready to be written without decoding its features."""

    digest: int
    title: str
    forms: list[FormSighting]
    outside_links: str
    features: bytes
    html: bytes | None
    searchable: bool | None
    versions: tuple[int, int, int]
    """Of the URL normaliser, the extractor and the source key."""


class Fetch(Struct, kw_only=True):
    """One response: a page, a redirect, a removal, or one that changes nothing at its own URL."""

    url: str
    fetched_at: float | None
    received_at: float = 0.0
    page: Extracted | None = None
    redirect: str | None = None
    gone: bool = False
    redirected_from: tuple[str, ...] = ()
    backlinks: tuple[str, ...] = ()
    has_new_text: bool = False
    """Set by the store, if the page has sources and replaced one with other words."""


def digest_of(*parts: bytes) -> int:
    """A hash that fits an SQLite integer."""
    digest = hashlib.sha256()
    for part in parts:
        digest.update(part)
        digest.update(b"\0")
    return int.from_bytes(digest.digest()[:8], signed=True)
