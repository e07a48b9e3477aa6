"""Leaving close calls as they were, so that a little growth moves few sources."""

from collections.abc import Collection, Mapping

import numpy as np
from msgspec.structs import replace

from formgrove.models.arrays import UNASSIGNED, Integers, Sparse
from formgrove.models.domains import tuning
from formgrove.models.domains.guidance.continuity import carried_on
from formgrove.models.domains.guidance.growth import one_topic
from formgrove.models.domains.results import Match
from formgrove.models.domains.vectors.centroids import renumber
from formgrove.models.domains.vectors.leave_one_out import leave_one_out_similarities


def keep_standing(
    vectors: Sparse, labels: Integers, previous: Integers, owned: Collection[int]
) -> Integers:
    """Put back the earlier domains that this fit missed, if they still stand.

    One stands if most of its members prefer it to every new cluster, and it is not just a part of
    one. A poor domain from a tiny crawl fails that test once better ones are found.
    Sources in the `owned` clusters stay where they are.
    """
    missed = np.setdiff1d(previous, [UNASSIGNED, *carried_on(previous, labels).values()])
    leaving = np.isin(previous, missed) & ~np.isin(labels, [*owned])
    if not leaving.any():
        return labels
    restored = np.where(leaving, labels.max() + 1 + previous, labels)
    trial = renumber(restored)
    loyal = leave_one_out_similarities(vectors, trial).argmax(axis=1) == trial
    result = labels.copy()
    for domain in missed:
        members = leaving & (previous == domain)
        if loyal[members].sum() < max(
            tuning.FEWEST_TO_RESTORE_DOMAIN, np.count_nonzero(previous == domain) / 2
        ):
            continue
        host = np.bincount(labels[members] + 1).argmax() - 1
        if host == UNASSIGNED or not one_topic(vectors, members, (labels == host) & ~members):
            result[members] = restored[members]
    return result


def hold_close_calls(
    matches: list[Match], previous: Integers, carried: Mapping[int, int]
) -> list[Match]:
    """Keep a source in its earlier domain if that is a close runner-up.

    Only moves between domains that carry on are held back, so a new domain gets all its members.
    """
    return [
        replace(match, domain=match.runner_up) if _stays(match, domain, carried) else match
        for match, domain in zip(matches, previous.tolist(), strict=True)
    ]


def _stays(match: Match, previous: int, carried: Mapping[int, int]) -> bool:
    return (
        match.domain in carried
        and match.runner_up is not None
        and carried.get(match.runner_up) == previous
        and (match.runner_up_score or 0) >= tuning.CLOSE_CALL_SHARE * match.score
    )
