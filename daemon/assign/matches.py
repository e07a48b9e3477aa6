"""The result of matching a source to a domain."""

import json
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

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
