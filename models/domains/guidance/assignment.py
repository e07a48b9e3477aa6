"""Assigning sources when a fit must respect an earlier fit, or the operator's pins and topics."""

from collections.abc import Callable
from typing import TypeAlias

import numpy as np
from msgspec.structs import replace

from formgrove.models.arrays import UNASSIGNED, Integers, Mask
from formgrove.models.domains.assignment import build_model, domains_of, match_rows
from formgrove.models.domains.guidance.continuity import carried_on, follow_members
from formgrove.models.domains.guidance.hysteresis import hold_close_calls, keep_standing
from formgrove.models.domains.guidance.steering import Guidance, steer
from formgrove.models.domains.guidance.taxonomy import raise_thresholds
from formgrove.models.domains.model import DomainModel
from formgrove.models.domains.results import Match
from formgrove.models.domains.term_index import StrayPins
from formgrove.models.domains.vectors.centroids import (
    renumber,
)
from formgrove.models.domains.vectors.corpus import Corpus

_MOST_ROUNDS = 8

Assign: TypeAlias = Callable[[Corpus, Integers], tuple[DomainModel, list[Match]]]


def assign_guided(
    corpus: Corpus, clusters: Integers, guidance: Guidance, assign: Assign, *, fixed: bool
) -> tuple[DomainModel, list[Match], dict[int, int]]:
    """Return the model, each source's match, and the earlier domain that each new one carries on.

    `assign` serves when the operator requires no domain, and `fixed` says that the number of
    domains was given. Steering starts from the earlier fit, so it is repeated on its own result
    until that stands. The next fit on the same sources then moves nothing.
    """
    n_earlier, given = len(guidance.ids), guidance
    guidance = guidance.without_scattered(clusters)
    steered: Integers = np.empty(0, int)
    for _ in range(_MOST_ROUNDS):
        labels, owners = steer(corpus.vectors, clusters, guidance, fixed)
        if not fixed:
            labels = keep_standing(corpus.vectors, labels, guidance.unrequired, owners)
        labels, owners = _compact(labels, owners)
        if np.array_equal(labels, steered):
            break
        steered = labels
        if owners:
            model, matches, owners = _assign(corpus, labels, owners, guidance, fixed)
        else:
            model, matches = assign(corpus, labels)
        labels = domains_of(matches)
        previous = np.where(np.isin(labels, [*owners]), UNASSIGNED, guidance.unrequired)
        carried = carried_on(previous, labels) | owners
        matches = hold_close_calls(matches, guidance.previous, carried)
        guidance = guidance.after(domains_of(matches), carried)
    carried = {new: old for new, old in carried.items() if old < n_earlier}
    return (
        model,
        matches,
        follow_members(given.previous, domains_of(matches), carried, given.may_end),
    )


def _compact(labels: Integers, owners: dict[int, int]) -> tuple[Integers, dict[int, int]]:
    numbered = renumber(labels)
    return numbered, {int(numbered[np.argmax(labels == at)]): old for at, old in owners.items()}


def _assign(
    corpus: Corpus, labels: Integers, owners: dict[int, int], guidance: Guidance, assign_all: bool
) -> tuple[DomainModel, list[Match], dict[int, int]]:
    vectors, pinned = corpus.vectors, guidance.pins != UNASSIGNED
    claimed = guidance.claims != UNASSIGNED
    while True:
        model, homes = _build_with_pins(corpus, labels, pinned, assign_all)
        topics = np.unique(labels[claimed & (labels != UNASSIGNED)])
        raise_thresholds(model, vectors, labels, topics)
        matches = match_rows(model, vectors)
        for at, home in homes.items():
            row = slice(*vectors.indptr[at : at + 2])
            matches[at] = model.match_vector(vectors.indices[row], vectors.data[row], [labels[at]])
            matches[at].without_pin = home
        domains = np.array([m.nearest for m in matches]) if assign_all else domains_of(matches)
        # A named topic has chosen its members already, and takes no more.
        stays = pinned | claimed | np.isin(domains, topics)
        domains[stays] = labels[stays]
        lasting = assign_all | np.isin(labels, [*owners])
        while (deserted := ~np.isin(labels, domains) & lasting).any():
            domains[deserted] = labels[deserted]
        deserted = ~np.isin(labels, domains) & (labels != UNASSIGNED)
        if not deserted.any():
            placed = zip(matches, domains.tolist(), strict=True)
            return model, [replace(m, domain=None if d < 0 else d) for m, d in placed], owners
        labels, owners = _compact(np.where(deserted, UNASSIGNED, labels), owners)


def _build_with_pins(
    corpus: Corpus, labels: Integers, pinned: Mask, assign_all: bool
) -> tuple[DomainModel, dict[int, int | None]]:
    """Return the model, and the domain that each pinned source would be in without its pin.

    A pin that its domain would take anyway is an ordinary member, and so changes nothing. Any other
    stays out of the centroid, which it would drag away from the true members, and draws its likes
    by itself. A domain of nothing but pins has them for its centroid.
    """
    rows = np.flatnonzero(pinned)
    if not len(rows):
        return build_model(corpus, labels), {}
    is_optional = pinned & np.isin(labels, labels[~pinned])
    free = match_rows(
        build_model(corpus, np.where(is_optional, UNASSIGNED, labels)), corpus.vectors[rows]
    )
    homes = [match.nearest if assign_all else match.domain for match in free]
    is_stray = is_optional.copy()
    is_stray[rows] &= labels[rows] != homes
    model = build_model(corpus, np.where(is_stray, UNASSIGNED, labels))
    if len(strays := np.flatnonzero(is_stray)):
        model.set_stray_pins(StrayPins.of(corpus.vectors[strays], labels[strays].tolist()))
    return model, dict(zip(rows.tolist(), homes, strict=True))
