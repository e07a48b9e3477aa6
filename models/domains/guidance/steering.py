"""Changing clusters so that each domain that the operator pinned, declared or kept has one."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from formgrove.models.arrays import UNASSIGNED, Integers, Sparse
from formgrove.models.domains.guidance.continuity import carried_on, homes_of
from formgrove.models.domains.guidance.growth import grow, one_topic, typify


@dataclass(frozen=True)
class Guidance:
    """What a fit must respect: each source's earlier domain, pin and named topic.

    Domains are numbered here by their position in `ids`, as an id may be any integer.
    """

    ids: list[int | None]
    previous: Integers
    pins: Integers
    required: list[int]
    """The domains that must have a cluster of their own."""
    may_end: list[int]
    """Those of them that end if their members scatter."""
    claims: Integers
    """The named topic that has taken each source."""

    @classmethod
    def of(
        cls,
        n_sources: int,
        previous: Sequence[int | None],
        pins: Mapping[int, int],
        kept: Collection[int],
        named: Collection[int] = (),
    ) -> "Guidance":
        if len(previous) not in (0, n_sources):
            raise ValueError(f"previous has {len(previous)} entries for {n_sources} sources")
        before = list(previous) or [None] * n_sources
        for position, domain in pins.items():
            if not 0 <= position < n_sources:
                raise ValueError(f"a pin names source {position}, but there are {n_sources}")
            before[position] = domain
        ids = list(dict.fromkeys(domain for domain in before if domain is not None))
        places = {None: UNASSIGNED} | {domain: at for at, domain in enumerate(ids)}
        earlier = np.array([places[domain] for domain in before])
        pinned = np.full(n_sources, UNASSIGNED)
        pinned[list(pins)] = earlier[list(pins)]
        lasting = {*kept, *pins.values()}
        required = [places[domain] for domain in sorted({*lasting, *named}.intersection(ids))]
        may_end = [at for at in required if ids[at] not in lasting]
        return cls([*ids], earlier, pinned, required, may_end, np.full_like(pinned, UNASSIGNED))

    def take(self, rows: Integers) -> "Guidance":
        """Return the guidance for these sources alone."""
        previous = self.previous[rows]
        required = np.intersect1d(self.required, previous).astype(int).tolist()
        pins, claims = self.pins[rows], self.claims[rows]
        return replace(self, previous=previous, pins=pins, required=required, claims=claims)

    def with_topics(self, topics: Sequence[int], claims: Integers) -> "Guidance":
        """Make each of the ids in `topics` the domain of the sources that it `claims` by number."""
        ids = [*dict.fromkeys([*self.ids, *topics])]
        places = np.array([*map(ids.index, topics), UNASSIGNED])
        claimed = np.where(self.pins == UNASSIGNED, places[claims], UNASSIGNED)
        # A domain that a topic has mostly taken over has nothing left to carry on.
        is_over = np.isin(self.previous, [*places, *homes_of(self.previous, claims)])
        earlier = np.where(is_over, self.pins, self.previous)
        previous = np.where(claimed == UNASSIGNED, earlier, claimed)
        required = np.intersect1d([*self.required, *places[:-1]], previous).tolist()
        may_end = np.setdiff1d(self.may_end, places).tolist()
        return Guidance(ids, previous, self.pins, required, may_end, claimed)

    def without_scattered(self, labels: Integers) -> "Guidance":
        """Let go of the domains that may end, if no cluster is made of their members."""
        together = {*homes_of(self.previous, labels), *carried_on(self.previous, labels).values()}
        scattered = set(self.may_end) - together
        return replace(self, required=[d for d in self.required if d not in scattered])

    @property
    def unrequired(self) -> Integers:
        """Each source's earlier domain, or -1 if that domain is a required one."""
        return np.where(np.isin(self.previous, self.required), UNASSIGNED, self.previous)

    def after(self, labels: Integers, carried: Mapping[int, int]) -> "Guidance":
        """Return what the next fit would be told, if this one ended in `labels`."""
        domains = [carried.get(at, len(self.ids) + at) for at in range(labels.max() + 1)]
        return replace(
            self,
            ids=self.ids + [None] * len(domains),
            previous=np.array([*domains, UNASSIGNED])[labels],
        )


def steer(
    vectors: Sparse, labels: Integers, guidance: Guidance, fixed: bool
) -> tuple[Integers, dict[int, int]]:
    """Give each required domain a cluster. Return the labels, and those clusters' domains."""
    pinned = guidance.pins != UNASSIGNED
    # Pins say where a source must go, not which cluster was which domain.
    members = np.where(pinned, UNASSIGNED, guidance.previous)
    homes = homes_of(members, labels)
    shared = np.bincount([*homes.values()], minlength=labels.max() + 1) > 1
    owners = {
        cluster: domain
        for cluster, domain in carried_on(members, labels).items()
        if domain in guidance.required and not shared[cluster]
    }
    labels = labels.copy()
    for cluster, domain in owners.items():
        labels[guidance.pins == domain] = cluster
    missing = [domain for domain in guidance.required if domain not in owners.values()]
    for cluster, domain in enumerate(missing, len(shared)):
        labels = _seed(vectors, labels, cluster, domain, guidance, owners, fixed)
        owners[cluster] = domain
    return labels, owners


def _seed(
    vectors: Sparse,
    labels: Integers,
    cluster: int,
    domain: int,
    guidance: Guidance,
    owners: Mapping[int, int],
    fixed: bool,
) -> Integers:
    """Make `cluster` from a domain's pins and former members, and those that belong with them."""
    seeds, pins = guidance.previous == domain, guidance.pins == domain
    others = np.isin(guidance.previous, guidance.required) & ~seeds
    grown = grow(vectors, labels, seeds, pins, others, fixed)
    if 2 * np.count_nonzero(grown & seeds) <= np.count_nonzero(seeds):
        grown = seeds
    host = int(np.bincount(labels[grown] + 1).argmax()) - 1
    rest = (labels == host) & ~grown & ~others
    # Left in two parts, one topic would be two rival domains.
    if (
        host != UNASSIGNED
        and rest.any()
        and one_topic(vectors, grown, rest, fixed)
        and typify(vectors, pins & (labels == host), grown | rest)
    ):
        grown = seeds if host in owners else grown | rest
    return np.where(grown, cluster, labels)
