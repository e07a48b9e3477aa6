"""What the daemon asks of a rebuilding process or of its Dask client, and what it gets back."""

from typing import Literal, TypeAlias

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


class Order(Struct):
    """A job to submit to Dask, under its task's key."""

    key: str
    job: DomainJob | SiteJob
    timeout: float


class Round(Struct):
    """New orders, if any, and a request for the outcomes of earlier ones."""

    address: str
    orders: list[Order]


class Outcome(Struct):
    """How one order ended: why it failed, or its encoded result."""

    key: str
    failure: str = ""
    built: bytes = b""


class Progress(Struct):
    """The reply to a `Round`: the cluster's threads, and the orders that have ended."""

    threads: int
    outcomes: list[Outcome]
    outage: str = ""
    """Why the cluster as a whole can't be used. Every open order is then lost."""


TaskResult: TypeAlias = tuple[Literal["built", "failed", "unfit"], str, bytes]
"""How a task ended, why, and what it built. Any two versions must agree on this."""
