"""What the daemon asks of a rebuilding process, and what it gets back."""

from msgspec import Struct, field

from formgrove.daemon.answers.assignments import Role
from formgrove.daemon.settings import DEFAULT_SECTION_METHOD, Recipe, SectionMethod
from formgrove.daemon.store.state import StoreState
from formgrove.models.attributes.schema import Schema
from formgrove.models.attributes.wordings import Wordings
from formgrove.models.domains import Domain, Match


class DomainJob(Struct, tag=True):
    """A request to cluster the sources of the store in `folder` into domains."""

    folder: str
    recipe: Recipe
    by_meaning: bool = False


class SiteJob(Struct, tag=True):
    """A request to cluster one site's pages into a tree of sections."""

    folder: str
    site_id: int
    method: SectionMethod = DEFAULT_SECTION_METHOD


class BuiltDomain(Struct):
    """One new topic. `carried_id` is that of the old one which it continues, if any."""

    carried_id: int | None
    topic: Domain
    """Its typical sources are known by their ids."""
    fields: Wordings = field(default_factory=Wordings)
    schema: Schema = field(default_factory=Schema)


class Describe(Struct, tag=True):
    """A request to choose new topics' labels and find their attributes, given some meanings."""

    domains: list[BuiltDomain]
    model: bytes
    language: str
    name_meanings: dict[str, bytes]
    field_meanings: dict[str, bytes]


class BuiltDomains(Struct):
    """The result of a `DomainJob`. It has no model if there was too little to cluster."""

    recipe: Recipe
    read_at: StoreState
    source_ids: list[int]
    matches: list[Match] = []
    domains: list[BuiltDomain] = []
    model: bytes = b""
    movements: dict[int, float] = {}
    """How far the centroid moved, for each domain that carries on."""
    encoder_id: str | None = None
    meaning_ids: dict[int, int] = {}
    """The meaning that each source had, by the source's id."""
    edited: set[int] = set()
    """The ids that had been edited when the store was read."""
    n_clustered: int = 0
    """The other sources had no meaning yet, and were matched by their words."""


class BuiltSection(Struct):
    carried_id: int | None
    parent: int | None
    label: str
    front_page: str
    pattern: str | None


class BuiltTree(Struct):
    """The result of a `SiteJob`. It has no sections if the site is too small or too uniform."""

    site_id: int
    changes: int
    placements: list[tuple[int, int | None, Role]] = []
    """Each page's id, the position of its section, and its role."""
    sections: list[BuiltSection] = []
    model: bytes = b""
    typical_score: float = 0
