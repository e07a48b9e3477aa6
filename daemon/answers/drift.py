"""The shapes of `/v1/drift`. `formgrove drift --json` prints the same ones."""

from typing import Annotated, Literal, TypeAlias

from msgspec import Meta, Struct

from formgrove.daemon.kinds import DomainChange

Measure: TypeAlias = Literal["share_shift", "unassigned_share", "similarity_fall", "rising_terms"]


class DriftMeasure(Struct):
    name: Measure
    value: Annotated[float, Meta(description="From 0 to 1, over the recent sources.")]
    evidence: Annotated[float, Meta(description="That it is no accident. 1 raises an alarm.")]


class ShareChange(Struct):
    """A domain's share of the earlier sources, and of the recent ones."""

    domain: int
    label: str
    before: float
    recent: float


class RisingTerm(Struct):
    """The share of the earlier sources that have a word, and of the recent ones."""

    term: str
    before: float
    recent: float


class DriftEpisode(Struct, kw_only=True):
    """One alarm, and its causes when they were plainest."""

    id: int
    started_at: str
    ended_at: str | None = None
    rebuilt_in: Annotated[int | None, Meta(description="The generation that took it in.")] = None
    crawl: Annotated[str | None, Meta(description="The one that brought its examples.")] = None
    causes: Annotated[list[str], Meta(description="In words.")] = []
    measures: list[DriftMeasure] = []
    domains: list[ShareChange] = []
    rising_terms: list[RisingTerm] = []
    examples: Annotated[list[str], Meta(description="URLs of sources that show it.")] = []


class DriftPoint(Struct):
    """The measures at one moment. `evidence` is the greatest of theirs."""

    at: str
    sources: Annotated[int, Meta(description="How many had been counted by then.")]
    share_shift: float
    unassigned_share: float
    similarity_fall: float
    rising_terms: float
    evidence: float
    drifting: bool


class RebuildMark(Struct):
    """A rebuild of the domains. `sources` is on the scale of a `DriftPoint`'s."""

    at: str
    sources: int
    generation: int
    churn: float
    largest_movement: float


class CentroidMovement(Struct):
    domain: int
    label: str
    movement: Annotated[float, Meta(description="1 less the cosine of its old and new centroid.")]


class GenerationEvent(Struct):
    change: DomainChange
    domain: int
    label: str
    other: Annotated[int | None, Meta(description="What it split from, or merged into.")]


class GenerationChange(Struct):
    """What the last rebuild of the domains changed."""

    at: str
    generation: int
    churn: Annotated[float, Meta(description="The share of assigned sources that left a domain.")]
    movements: Annotated[list[CentroidMovement], Meta(description="The largest comes first.")]
    events: list[GenerationEvent]


class SiteFit(Struct):
    """How a site's hierarchy suits pages that arrive between its rebuilds."""

    site: str
    new_pages: int
    fit: Annotated[float, Meta(description="The share of about the last 50 that fit a section.")]
    mean_score: float


class Drift(Struct, kw_only=True):
    """Whether the crawl is drifting, and why."""

    drifting: bool
    summary: Annotated[str, Meta(description="The verdict, in a sentence.")]
    causes: Annotated[list[str], Meta(description="In words. Empty unless drifting.")] = []
    measures: list[DriftMeasure] = []
    episodes: Annotated[
        list[DriftEpisode], Meta(description="The last 20 alarms, the latest first.")
    ] = []
    series: Annotated[list[DriftPoint], Meta(description="Up to 500, the oldest first.")] = []
    rebuilds: Annotated[list[RebuildMark], Meta(description="Up to 100, the oldest first.")] = []
    last_rebuild: GenerationChange | None = None
    rebuilds_itself: Annotated[bool, Meta(description="Whether drift starts a rebuild.")] = False
    sites: Annotated[list[SiteFit], Meta(description="Up to 10, the worst fit first.")] = []
