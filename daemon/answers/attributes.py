"""Answers about a domain's attributes, and the requests that a query over them becomes."""

from typing import Literal

from msgspec import Struct

from formgrove.daemon.kinds import Access


class AttributeSummary(Struct):
    """What fields of different sources have in common. Each list has the commonest first.

    `sources` counts those that have it. `values` are texts of their options.
    """

    id: int
    name: str
    sources: int
    labels: list[str]
    values: list[str]
    types: list[str]


class AttributeList(Struct):
    """The commonest comes first. The counts are `estimated` if they come from a sample."""

    domain: int
    attributes: list[AttributeSummary]
    estimated: bool
    generation: int


class SourceRequest(Struct):
    """Send `method`, `url`, `headers` and `body`, which is text to be encoded in `charset`.

    With `access` `session`, load `page` first, keep its cookies, and take the parameters named in
    `refresh` from it. It is not `exact` if a value is sought in more than it was given for, as an
    author in a keyword box. `notes` tell of options chosen, and of defaults cleared or kept.
    """

    source: int
    site: str
    method: str
    url: str
    parameters: list[tuple[str, str]]
    enctype: str
    charset: str
    access: Access
    page: str
    refresh: list[str]
    notes: list[str]
    exact: bool
    headers: dict[str, str]
    body: str | None
    curl: str


class SkippedSource(Struct):
    """A source that can't take the query."""

    source: int
    site: str
    page: str
    cause: Literal[
        "outdated", "no_field", "no_option", "bad_value", "script", "required", "doubtful"
    ]
    reason: str


class QueryRequests(Struct):
    """One page of a domain's sources. `attributes` has the id that each key was taken for."""

    domain: int
    attributes: dict[str, int]
    requests: list[SourceRequest]
    skipped: list[SkippedSource]
    next_cursor: str | None
    generation: int
