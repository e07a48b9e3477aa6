"""What the daemon asks of a rebuilding process, and what it gets back."""

from msgspec import Struct

from formgrove.daemon.answers import Role
from formgrove.models.domains import Match


class DomainJob(Struct, tag=True):
    folder: str
    domains: int | None


class SiteJob(Struct, tag=True):
    folder: str
    site_id: int


class BuiltDomain(Struct):
    carried_id: int | None
    label: str
    terms: list[str]
    field_labels: list[str]
    typical_sources: list[int]


class BuiltDomains(Struct):
    """With no domains, there was too little to cluster."""

    asked_domains: int | None
    page_changes: int
    source_changes: int
    source_ids: list[int]
    matches: list[Match] = []
    domains: list[BuiltDomain] = []
    model: bytes = b""


class BuiltSection(Struct):
    carried_id: int | None
    parent: int | None
    label: str
    front_page: str
    pattern: str | None


class BuiltTree(Struct):
    """With no sections, the site is too small or too uniform to split."""

    site_id: int
    changes: int
    placements: list[tuple[int, int | None, Role]] = []
    """Each page's id, the position of its section, and its role."""
    sections: list[BuiltSection] = []
    model: bytes = b""
