"""Assigning sources when a fit must respect an earlier fit, or the operator's pins and topics."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import pairwise
from typing import TypeAlias

import numpy as np
from msgspec.structs import replace

from formgrove.models.arrays import TINY, UNASSIGNED, Integers, Mask, Sparse
from formgrove.models.domains import tuning
from formgrove.models.domains.assignment import build_model, domains_of
from formgrove.models.domains.guidance.continuity import carried_on, follow_members
from formgrove.models.domains.guidance.hysteresis import hold_close_calls, keep_standing
from formgrove.models.domains.guidance.steering import Guidance, steer
from formgrove.models.domains.guidance.taxonomy import raise_thresholds
from formgrove.models.domains.model import DomainModel
from formgrove.models.domains.results import Match
from formgrove.models.domains.vectors.centroids import (
    group_sums,
    members_of,
    renumber,
    squared_lengths,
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
    rows = [slice(*ends) for ends in pairwise(vectors.indptr.tolist())]
    while True:
        with _pulling(corpus.vectors, labels, pinned):
            model = build_model(corpus, labels)
        _admit_likes_of_pins(model, vectors, labels, pinned)
        topics = np.unique(labels[claimed & (labels != UNASSIGNED)])
        raise_thresholds(model, vectors, labels, topics)
        matches = [model.match_vector(vectors.indices[row], vectors.data[row]) for row in rows]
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


def _admit_likes_of_pins(
    model: DomainModel, vectors: Sparse, labels: Integers, pinned: Mask
) -> None:
    """Lower thresholds so that a source like a pinned one fits the pin's domain.

    A tight domain would otherwise refuse even a copy of an unusual pin.
    """
    usual = model.thresholds.copy()
    for at in np.flatnonzero(pinned):
        row = slice(*vectors.indptr[at : at + 2])
        match, domain = model.match_vector(vectors.indices[row], vectors.data[row]), labels[at]
        if match.nearest == domain:
            asked = tuning.PIN_SCORE_SHARE * max(match.score, usual[domain])
            model.thresholds[domain] = min(model.thresholds[domain], asked)


@contextmanager
def _pulling(vectors: Sparse, labels: Integers, pinned: Mask) -> Iterator[None]:
    """Give pinned sources more weight in centroids, within the `with` block.

    Their rows are scaled in place and then restored, which spares a copy of the matrix.
    """
    rows = np.flatnonzero(pinned)
    groups = members_of(labels)
    whole = squared_lengths(group_sums(vectors, groups))
    pins = squared_lengths(group_sums(vectors, [np.intersect1d(g, rows) for g in groups]))
    weights = (tuning.PIN_PULL * np.sqrt(whole / (pins + TINY))).clip(1)
    spans = [slice(*vectors.indptr[row : row + 2]) for row in rows]
    saved = [vectors.data[span].copy() for span in spans]
    for span, weight in zip(spans, weights[labels[rows]], strict=True):
        vectors.data[span] *= weight
    yield
    for span, values in zip(spans, saved, strict=True):
        vectors.data[span] = values
