"""The results of matching a source to a domain, and a page to a section."""

import json
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from msgspec import Struct

if TYPE_CHECKING:
    from formgrove.models.domains import Match


class DomainMatch(NamedTuple):
    """A source's nearest domains by their stored ids, before pins and merges are applied.

    `terms` and `members` are JSON, as the table `assignments` holds them.
    """

    domain_id: int | None
    score: float
    runner_up: int | None
    runner_up_score: float | None
    terms: str
    members: str = "[]"
    matched_topic: int | None = None
    natural_topic: int | None = None

    @classmethod
    def of(cls, match: "Match", ids: Sequence[int]) -> "DomainMatch":
        return cls(
            None if match.domain is None else ids[match.domain],
            round(match.score, 4),
            None if match.runner_up is None else ids[match.runner_up],
            None if match.runner_up_score is None else round(match.runner_up_score, 4),
            json.dumps(match.terms, ensure_ascii=False),
            json.dumps(match.members),
            ids[match.topics[-1]] if match.topics else None,
            None if match.found is None else ids[match.found],
        )


class PrecomputedAssignment(Struct, array_like=True):
    """A page's domains and section, computed before the write.

    A part is discarded if a rebuild has replaced its model, `domain_set` or `tree`, meanwhile.
    """

    domain_set: int | None
    by_rank: dict[int, DomainMatch]
    """Each new source's match, by its form's position on the page. It holds only while the source
    has no other page."""
    tree: int | None
    placement: tuple[int | None, float] | None
