"""What the models say of a source or a page."""

import json
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from msgspec import Struct

if TYPE_CHECKING:
    from formgrove.models.domains import Match


class DomainMatch(NamedTuple):
    """A `Match` in terms of lasting ids, before the operator's edits."""

    domain_id: int | None
    score: float
    runner_up: int | None
    runner_up_score: float | None
    terms: str
    members: str = "[]"

    @classmethod
    def of(cls, match: "Match", ids: Sequence[int]) -> "DomainMatch":
        return cls(
            None if match.domain is None else ids[match.domain],
            round(match.score, 4),
            None if match.runner_up is None else ids[match.runner_up],
            None if match.runner_up_score is None else round(match.runner_up_score, 4),
            json.dumps(match.terms, ensure_ascii=False),
            json.dumps(match.members),
        )


class PrecomputedAssignment(Struct, array_like=True):
    """Made before a page is stored. Each part holds only if its model still serves."""

    domain_set: int | None
    by_rank: dict[int, DomainMatch]
    """Each new source's match, by its form's position on the page. It holds only while the source
    has no other page."""
    tree: int | None
    placement: tuple[int | None, float] | None
