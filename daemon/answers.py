"""The shapes of the API's answers. `--json` prints the same ones."""

from typing import Annotated, Literal, TypeAlias

from msgspec import UNSET, Meta, Struct, UnsetType, field

State: TypeAlias = Literal["assigned", "pinned", "no_fit", "awaiting_rebuild", "not_searchable"]
Status: TypeAlias = Literal["stored", "unchanged", "skipped", "rejected"]
Kind: TypeAlias = Literal["keyword", "structured"]
Cause: TypeAlias = Literal["arrival", "meaning", "recrawl", "rebuild", "operator", "removal"]
DomainChange: TypeAlias = Literal["born", "ended", "split", "merged"]
Order: TypeAlias = Literal["oldest", "newest"]
Role: TypeAlias = Literal["member", "hub", "outlier", "live"]
SearchBy: TypeAlias = Literal["words", "meaning"]
EncoderState: TypeAlias = Literal["off", "starting", "fetching", "ready", "unavailable"]
Home: TypeAlias = Literal["here", "below", "above"]


class SourceAssignment(Struct, kw_only=True):
    """Where one source belongs."""

    id: int | None
    state: State
    domain: int | None = None
    domain_label: str | None = None
    score: float | None = None
    runner_up: int | None = None
    runner_up_score: float | None = None
    terms: list[str] = []
    nearest_members: list[int] = []
    provisional: bool = False


class Assignment(Struct, kw_only=True):
    """Where one page belongs. The fields about a domain are those of its main source."""

    url: Annotated[str | None, Meta(description="The page's normalised final URL.")]
    site: Annotated[str | None, Meta(description="Its host, less a leading `www.`.")] = None
    searchable: Annotated[bool, Meta(description="Whether it has a source.")] = False
    state: Annotated[State, Meta(description="The main source's state.")] = "not_searchable"
    source: Annotated[int | None, Meta(description="The main source's id.")] = None
    sources: Annotated[
        list[SourceAssignment], Meta(description="Every source on the page, the main one first.")
    ] = []
    domain: Annotated[int | None, Meta(description="The main source's domain.")] = None
    domain_label: Annotated[str | None, Meta(description="That domain's label.")] = None
    score: Annotated[
        float | None,
        Meta(description="Similarity to the nearest centroid, 0 to 1. Not a probability."),
    ] = None
    runner_up: Annotated[int | None, Meta(description="The next nearest domain.")] = None
    runner_up_score: Annotated[float | None, Meta(description="Similarity to that one.")] = None
    terms: Annotated[
        list[str], Meta(description="The words that did most to match the domain.")
    ] = []
    nearest_members: Annotated[
        list[int],
        Meta(description="Sources of the domain, or else of the nearest, like it in meaning."),
    ] = []
    provisional: Annotated[
        bool, Meta(description="True while it rests on words alone and its meaning is awaited.")
    ] = False
    sections: Annotated[list[int], Meta(description="Section ids, outermost first.")] = []
    section_score: Annotated[
        float | None, Meta(description="How well the page fits its section.")
    ] = None
    role: Annotated[
        Role | None, Meta(description="Its part in the site; `live` if placed since the rebuild.")
    ] = None
    generation: Annotated[
        int, Meta(description="The generation that answered; 0 before any rebuild.")
    ] = 0


class Result(Assignment, kw_only=True):
    """What became of one record."""

    status: Annotated[Status, Meta(description="What became of the record.")]
    reason: Annotated[str | UnsetType, Meta(description="Why it was skipped or rejected.")] = UNSET
    position: Annotated[
        str | UnsetType, Meta(description="Where such a record stood in the input.")
    ] = UNSET


class Results(Struct):
    results: list[Result]


class SourceSummary(SourceAssignment, kw_only=True):
    """A source, and one of its pages."""

    site: str
    kind: Kind
    action: str
    url: str
    title: str
    page_count: int
    first_seen: str
    language: str | None = None


class NearSource(SourceSummary, kw_only=True):
    """`similarity` is the cosine of its meaning with a query's, or with another source's."""

    similarity: float | UnsetType = UNSET


class SimilarSources(Struct):
    """The nearest comes first. It is empty while the source's own meaning is awaited."""

    sources: list[NearSource]
    generation: int


class Option(Struct):
    value: str
    text: str


class FormField(Struct):
    name: str
    type: str
    label: str
    value: str
    options: list[Option]


class SourceDetail(SourceSummary, kw_only=True):
    """What one needs to query a database. `pages` holds up to 100."""

    method: str
    fields: list[FormField]
    pages: list[str]
    generation: int


class SourceList(Struct):
    sources: list[SourceSummary]
    next_cursor: str | None
    generation: int


class DomainSummary(Struct, kw_only=True):
    id: int
    label: str
    name: str | None
    size: int
    terms: list[str]
    field_labels: list[str]
    languages: dict[str, int] = {}
    """How many of its sources are in each language, the commonest first."""
    declared: bool = False


class DomainDetail(DomainSummary, kw_only=True):
    typical_sources: list[SourceSummary]
    generation: int


class DomainList(Struct):
    domains: list[DomainSummary]
    unassigned: int
    generation: int


class DomainEvent(Struct):
    """`other` is the domain that this one split from, or merged into."""

    at: str
    generation: int
    change: DomainChange
    domain: int
    label: str
    other: int | None
    cause: Cause

    @property
    def in_words(self) -> str:
        other = {"split": f" from {self.other}", "merged": f" into {self.other}"}
        return f"domain {self.domain} {self.change}{other.get(self.change, '')}"


class DomainHistory(Struct):
    events: list[DomainEvent]
    next_cursor: str | None


class SourceEvent(Struct):
    """Where a source stood from this moment on."""

    at: str
    generation: int
    state: State
    domain: int | None
    score: float | None
    cause: Cause


class SourceHistory(Struct):
    source: int
    first_seen: str
    events: list[SourceEvent]


class Name(Struct):
    domain: int
    name: str


class Pin(Struct):
    source: int
    domain: int


class Merge(Struct):
    domain: int
    into: int


class Declaration(Struct):
    domain: int
    examples: list[str]
    topic: str | None = None
    """The name, and any description, by which it gathers sources."""


class Edits(Struct):
    names: list[Name]
    pins: list[Pin]
    merges: list[Merge]
    declared: list[Declaration]


class SiteSummary(Struct):
    site: str
    pages: int
    sources: int
    sections: int


class SiteList(Struct):
    sites: list[SiteSummary]
    next_cursor: str | None


class SearchResults(Struct):
    """Each list has the best match first. `page` is set when the search is a stored page's URL."""

    page: Assignment | None
    domains: list[DomainSummary]
    sites: list[SiteSummary]
    sources: list[NearSource]
    generation: int


class Neighbour(Struct):
    """`similarity` is the cosine of two domains' centroids."""

    id: int
    similarity: float


class MappedDomain(Struct):
    """`x` and `y` run from 0 to 1. `neighbours` holds up to 5, the nearest first."""

    id: int
    label: str
    size: int
    x: float
    y: float
    neighbours: list[Neighbour]


class DomainMap(Struct):
    domains: list[MappedDomain]
    unassigned: int
    generation: int


class SectionSource(Struct):
    """A source on `pages` of a section's pages. `home` is where it lives, seen from there."""

    id: int
    kind: Kind
    action: str
    domain: int | None
    domain_label: str | None
    pages: int
    home: Home


class SourceCounts(Struct, frozen=True):
    """All the sources on a section's pages, by where they live."""

    here: int = 0
    below: int = 0
    above: int = 0


class SectionDomain(Struct):
    """A domain, and how many of its sources live in a section or below it."""

    id: int
    label: str
    sources: int


class SectionNode(Struct, kw_only=True):
    """A section, with all below it. `sources` and `domains` hold up to 10."""

    id: int
    label: str
    size: int
    front_page: str
    pattern: str | None
    sources: list[SectionSource] = []
    source_counts: SourceCounts = SourceCounts()
    domains: list[SectionDomain] = []
    children: list["SectionNode"]


class SiteTree(Struct, kw_only=True):
    """`sources`, `source_counts` and `domains` treat the whole site as one section."""

    site: str
    pages: int
    sources: list[SectionSource] = []
    source_counts: SourceCounts = SourceCounts()
    domains: list[SectionDomain] = []
    sections: list[SectionNode]
    generation: int


class SectionName(Struct):
    id: int
    label: str


class SectionPage(Struct):
    """`section` is the page's deepest one."""

    url: str
    title: str
    section: int
    role: Role
    sources: list[int]


class SectionDetail(Struct, kw_only=True):
    """`path` runs from the outermost section to this one."""

    id: int
    site: str
    label: str
    path: list[SectionName]
    size: int
    front_page: str
    pattern: str | None
    pages: list[SectionPage]
    next_cursor: str | None
    generation: int


class ChangedSource(Struct):
    id: int
    state: State
    domain: int | None
    score: float | None
    provisional: bool = False


class Change(Struct, kw_only=True):
    """A page's assignment from `at` on, or its removal. To resume after it, give its `cursor`."""

    url: str
    removed: bool
    site: str
    searchable: bool = False
    state: State | None = None
    source: int | None = None
    sources: list[ChangedSource] = []
    domain: int | None = None
    domain_label: str | None = None
    score: float | None = None
    provisional: bool = False
    sections: list[int] = []
    generation: int
    at: str
    cursor: str


class ChangeList(Struct):
    """`next_cursor` is never null. While `more` is true, the reader has not caught up."""

    changes: list[Change]
    next_cursor: str
    more: bool


class SeedHub(Struct):
    """It cites the domain on `sites` sites. `share` estimates how much of it is on that topic."""

    url: str
    sites: int
    share: float
    crawled: bool


class SeedLink(Struct):
    """`hub` is the best one that links to it. `score` ranks links, and is not a probability."""

    url: str
    hub: str
    score: float


class Seeds(Struct):
    """Each list has the best first."""

    domain: int
    hubs: list[SeedHub]
    links: list[SeedLink]
    generation: int


class Deletion(Struct):
    deleted: int


class DeadLetter(Struct):
    """A rejected record. It is `replayable` if its bytes were kept."""

    id: int
    received_at: str
    inlet: str
    position: str
    url: str | None
    reason: str
    replayable: bool


class DeadLetterDetail(DeadLetter):
    """In `record`, a byte that is not UTF-8 shows as an escape."""

    record: str


class DeadLetterList(Struct):
    """`dropped` counts those that have ever gone to make room."""

    dead_letters: list[DeadLetter]
    total: int
    dropped: int
    next_cursor: str | None


class Replay(Struct):
    accepted: int = 0
    rejected: int = 0


class RebuildAnswer(Struct):
    """`generation` is the one now serving. `notes` says what could not be built, and why."""

    generation: int
    rebuilding: bool
    notes: list[str]


class MeaningStatus(Struct):
    """`in_use` says whether the serving domains rest on the stored meanings."""

    encoder: EncoderState = "off"
    model: str | None = None
    backlog: int = 0
    in_use: bool = False


class StoreStatus(Struct, kw_only=True):
    pages: int
    sites: int
    sources: int
    domains: int
    unassigned: int
    generation: int
    built_at: str | None
    meaning: MeaningStatus = field(default_factory=MeaningStatus)
    rebuilding: bool = False
    problems: list[str] = []


class Health(Struct):
    ok: bool
    problems: list[str]


class Error(Struct):
    error: str
