"""Answers on where one page or source belongs."""

from typing import Annotated, Literal, TypeAlias

from msgspec import UNSET, Meta, Struct, UnsetType

State: TypeAlias = Literal["assigned", "pinned", "no_fit", "awaiting_rebuild", "not_searchable"]
Status: TypeAlias = Literal["stored", "unchanged", "skipped", "rejected"]
Role: TypeAlias = Literal["member", "hub", "outlier", "live"]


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
    topics: list[int] = []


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
    opensearch: Annotated[
        str | None, Meta(description="The OpenSearch description that the page links to.")
    ] = None
    topics: Annotated[
        list[int], Meta(description="The main source's topics, broadest first. `domain` is one.")
    ] = []


class AssignmentList(Struct):
    assignments: list[Assignment]
    next_cursor: str | None


class Result(Assignment, kw_only=True):
    """What became of one record."""

    status: Annotated[Status, Meta(description="What became of the record.")]
    reason: Annotated[
        str | UnsetType,
        Meta(description="Why it was skipped or rejected, or lost to another fetch."),
    ] = UNSET
    position: Annotated[
        str | UnsetType, Meta(description="Where such a record stood in the input.")
    ] = UNSET
    warning: Annotated[
        str | UnsetType,
        Meta(description="What to know about its input, such as that it is partial."),
    ] = UNSET


class Results(Struct):
    results: list[Result]
