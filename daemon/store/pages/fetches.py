"""What the pipeline hands to the store."""

import hashlib
from typing import Literal

from msgspec import Struct

from formgrove.daemon.kinds import Access, Kind, Origin, Withheld
from formgrove.models.forms.concepts import concept_of
from formgrove.models.forms.field import TEXT_TYPES
from formgrove.models.forms.form import Form
from formgrove.models.forms.source_key import identify_outdated, preference_of


class FormSighting(Struct, array_like=True):
    """What identifies one of a page's sources."""

    key: str
    addressed_key: str
    kind: Kind
    action: str
    labels: str
    """Its fields' labels, for searching."""
    families: list[str]
    preference: int
    access: Access | None
    origin: Origin | None
    url_template: str | None
    caption: str = ""
    """What it asks for, in a few of its own words."""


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
    opensearch: str | None = None
    bot_check: str | None = None
    language: str | None = ""
    """For its sources. None if the text shows none, and empty if that is yet to be worked out."""
    site_name: str = ""
    description: str = ""
    redirect: str | None = None
    stands_for: Literal["not_found", "parked"] | None = None


class Fetch(Struct, kw_only=True):
    """One response: a page, a redirect, a removal, or one that changes nothing at its own URL."""

    url: str
    fetched_at: float | None
    received_at: float = 0.0
    page: Extracted | None = None
    redirect: str | None = None
    gone: bool = False
    unchanged: bool = False
    """Whether it found the page as it was, and so has no body."""
    redirected_from: tuple[str, ...] = ()
    backlinks: tuple[str, ...] = ()
    withheld: Withheld | None = None
    status: int | None = None
    crawl: str | None = None
    has_new_text: bool = False
    """Set by the store, if the page has sources and replaced one with other words."""
    outdone: str = ""
    """Set by the store, if this fetch lost to what is stored at its URL: why, in words."""


def sighting_of(form: Form, url: str) -> FormSighting:
    """Describe a form on the page at `url`. One that an older extractor read is keyed afresh."""
    if form.access is None:
        form = identify_outdated(form, url)
    return FormSighting(
        key=form.key,
        addressed_key=form.addressed_key,
        kind=form.kind,
        action=form.action,
        labels=" ".join(field.label or field.name for field in form.fields if field.asks),
        families=form.families,
        preference=preference_of(form),
        access=form.access,
        origin=form.origin if form.access else None,
        url_template=form.url_template,
        caption=_caption_of(form),
    )


def _caption_of(form: Form) -> str:
    asked = [field for field in form.fields if field.asks]
    if form.kind == "keyword":
        box_label = next((field.label for field in asked if field.type in TEXT_TYPES), "")
        return box_label.strip(" .…:*")[:40] or "Search"
    labels = (field.label or concept_of(field).name.capitalize() for field in asked)
    tidy = (label.strip(" .…:*")[:40] for label in labels if any(map(str.isalpha, label)))
    return ", ".join([*dict.fromkeys(tidy)][:3])


def digest_of(*parts: bytes) -> int:
    """A hash that fits an SQLite integer."""
    each_terminated = b"\0".join([*parts, b""])
    return int.from_bytes(hashlib.sha256(each_terminated).digest()[:8], signed=True)
