"""Carrying topic ids and the operator's edits from one fit to the next, by shared sources."""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence

import numpy as np
from msgspec import Struct

from formgrove.models.arrays import TINY, UNASSIGNED, Floats, Integers
from formgrove.models.domains import tuning
from formgrove.models.domains.sample import Sample
from formgrove.models.lineage import carry_ids
from formgrove.models.meaning.vectors import unit

# If fewer of an edited topic's anchors remain, its current members identify it instead.
_FEWEST_ANCHORS = 3


class Guidance(Struct, frozen=True):
    """What a fit takes from the last one and from the operator.

    Topics are given by their stable ids, and sources by their positions.
    """

    previous: list[list[int]] = []
    """Each source's topics at the last fit, the broadest first. Empty for one that came since."""
    domains: set[int] = set()
    """Which of the ids in `previous` and `anchors` are of domains."""
    anchors: dict[int, list[int]] = {}
    """For each topic that has been edited, the sources that it had then."""
    merged: set[int] = set()
    """Domains that keep all their anchors, however unlike those are."""
    pins: dict[int, int] = {}
    """The domain of each pinned source. Sources like it are drawn there."""
    examples: dict[int, list[int]] = {}
    """For a declared topic, sources that are on it."""
    parents: dict[int, int] = {}
    """For a declared topic, the declared one that it lies in."""

    def domain_of(self, position: int) -> int | None:
        path = self.previous[position] if self.previous else ()
        return next((id_ for id_ in path if id_ in self.domains), None)

    def claims(self, positions: Collection[int]) -> dict[int, list[int]]:
        """Return the sources among `positions` that identify each edited topic, by its id."""
        members: dict[int, list[int]] = defaultdict(list)
        for at in positions if self.previous else ():
            for id_ in self.previous[at]:
                members[id_].append(at)
        claims = {}
        for id_, anchors in self.anchors.items():
            left = [at for at in anchors if at in positions]
            has_enough = len(left) >= min(_FEWEST_ANCHORS, len(members[id_]))
            claims[id_] = left if has_enough else members[id_]
        return {id_: own for id_, own in claims.items() if own}


def keep_edited_domains(
    sample: Sample, labels: Integers, guidance: Guidance
) -> tuple[Integers, dict[int, int]]:
    """Give each edited domain a group of its own. Return the labels, and those groups' ids.

    A domain takes the group that has most of its sources. If that group is mostly about something
    else, or is taken, the domain's sources are split off with those like them. A domain whose
    sources have scattered gets no group, unless a merge or a pin needs one.
    """
    labels, vectors = labels.copy(), sample.vectors
    ids: dict[int, int] = {}
    is_held = np.zeros(len(labels), bool)
    claims = guidance.claims(set(sample.positions))
    for id_ in sorted(guidance.domains & claims.keys(), key=lambda id_: (-len(claims[id_]), id_)):
        rows = sample.rows_of(claims[id_])
        rows = rows[~is_held[rows]]
        if not len(rows):
            continue
        [(host, n_together)] = Counter(labels[rows].tolist()).most_common(1)
        if id_ not in guidance.merged:
            if 2 * n_together <= len(claims[id_]) and id_ not in guidance.pins.values():
                continue
            rows = rows[labels[rows] == host]
        rest = np.setdiff1d(np.flatnonzero((labels == host) & (host != UNASSIGNED)), rows)
        if host in (UNASSIGNED, *ids) or not _keeps_subject(vectors[rows], vectors[rest]):
            is_scattered = _cohesion(vectors[rows]) < tuning.LEAST_MEMBER_SCORE**2
            if is_scattered and id_ not in guidance.merged:
                continue
            own, other = unit(vectors[rows].sum(axis=0)), unit(vectors[rest].sum(axis=0))
            host = labels.max() + 1
            labels[rest[(vectors[rest] @ (own - other) > 0) & ~is_held[rest]]] = host
        labels[rows], is_held[rows], ids[int(host)] = host, True, id_
    used, gapless = np.unique(np.append(labels, UNASSIGNED), return_inverse=True)
    return gapless[:-1] - 1, {at - 1: ids[old] for at, old in enumerate(used) if old in ids}


def carry_topic_ids(
    sample: Sample, paths: Sequence[Sequence[int]], guidance: Guidance, given: Mapping[int, int]
) -> dict[int, int]:
    """Map each new topic that continues an earlier one to the earlier id, starting from `given`.

    `paths` has each source's clustered topics. Edited topics are matched first, each to the best
    new topic that holds most of its sources. Others are matched by `carry_ids`. Either way, the new
    topic must still be about the same subject.
    """
    ids = dict(given)
    has_say = [at for at, old in enumerate(guidance.previous) if old]
    sizes = Counter(topic for at in has_say for topic in paths[at])
    done = {*given.values(), *guidance.merged, *guidance.pins.values()}
    for id_, own in guidance.claims(range(len(paths))).items():
        shared = Counter(topic for at in own for topic in paths[at] if topic not in ids)
        # A candidate has most of the edited topic's sources, and few that were in other topics.
        homes = [topic for topic, n in shared.items() if 2 * n > max(len(own), sizes[topic])]
        best = max(homes, key=lambda topic: shared[topic] / (sizes[topic] + len(own)), default=None)
        if best is not None and id_ not in done and _is_heir(sample, paths, best, own):
            ids[best] = id_
    taken = {*ids.values(), *guidance.anchors}
    memberships = (
        ([id_ for id_ in old if id_ not in taken], [topic for topic in new if topic not in ids])
        for old, new in zip(guidance.previous, paths, strict=False)
        if old
    )
    for topic, id_ in carry_ids(memberships).items():
        own = [at for at in sample.positions if id_ in guidance.previous[at]]
        if _is_heir(sample, paths, topic, own):
            ids[topic] = id_
    return ids


def movements(
    sample: Sample, paths: Sequence[Sequence[int]], guidance: Guidance, ids: Mapping[int, int]
) -> dict[int, float]:
    """Return the cosine distance between each surviving domain's old and new centroids, by id."""
    moved = {}
    for topic, id_ in ids.items():
        was = [guidance.domain_of(at) == id_ for at in sample.positions]
        if any(was):
            now = [topic in paths[at] for at in sample.positions]
            old, new = unit(np.array([was, now]) @ sample.vectors)
            moved[id_] = round(max(0, 1 - float(old @ new)), 4)
    return moved


def _is_heir(sample: Sample, paths: Sequence[Sequence[int]], topic: int, own: list[int]) -> bool:
    members = np.flatnonzero([topic in paths[at] for at in sample.positions])
    is_own = np.isin(members, sample.rows_of(own))
    return _keeps_subject(sample.vectors[members[is_own]], sample.vectors[members[~is_own]])


def _keeps_subject(old: Floats, new: Floats) -> bool:
    """Whether a group is still about the same, once these new members have joined the old."""
    if len(new) <= len(old) or not len(old):
        return len(new) <= len(old)
    between = old.mean(axis=0) @ new.mean(axis=0)
    within = _cohesion(new) * (_cohesion(old) if len(old) > 1 else _cohesion(new))
    return bool(between >= tuning.SAME_SUBJECT * np.sqrt(max(within, TINY)))


def _cohesion(vectors: Floats) -> float:
    """Return the mean similarity of two different rows, or 0 if there are not two."""
    total = vectors.sum(axis=0)
    return float(total @ total - np.square(vectors).sum()) / (len(vectors) ** 2 - len(vectors) or 1)
