"""Hubs as evidence beside the text, when the text bears them out."""

from collections.abc import Collection, Iterable, Sequence

import numpy as np
from scipy import sparse

from formgrove.models.arrays import TINY, UNASSIGNED, Floats, Integers, Sparse
from formgrove.models.domains import tuning
from formgrove.models.domains.paper.steps import generate_hubs
from formgrove.models.domains.vectors.centroids import group_sums, membership, squared_lengths

_HUBS_AT_ONCE = 500


def hubs_among(
    voters: Integers, hubs: Iterable[Collection[int]], n_sources: int, min_hub_size: int
) -> list[Integers]:
    """Return the large enough hubs, with the sources that they cite as positions in `voters`."""
    smallest = max(2, min_hub_size)
    positions = np.full(n_sources, UNASSIGNED)
    positions[voters] = np.arange(len(voters))
    cited = (positions[hub] for hub in generate_hubs(hubs, n_sources, smallest))
    return generate_hubs((hub[hub >= 0].tolist() for hub in cited), len(voters), smallest)


def topical_hubs(
    vectors: Sparse, hubs: Sequence[Integers], random: np.random.Generator
) -> list[Integers]:
    """Keep the hubs whose sources are more alike than sources drawn at random."""
    if not hubs:
        return []
    sizes = np.array([len(hub) for hub in hubs])
    drawn_sizes = random.choice(sizes.clip(max=100), tuning.RANDOM_HUBS)
    drawn = [random.choice(vectors.shape[0], size, replace=False) for size in drawn_sizes]
    by_chance = _mean_similarities(vectors, drawn)
    # Chance moves a mean less as the hub grows, so excesses are put on one scale.
    bar = np.quantile(
        (by_chance - by_chance.mean()) * np.sqrt(drawn_sizes), 1 - tuning.HUB_FALSE_TRUST_RATE
    )
    excesses = (_mean_similarities(vectors, hubs) - by_chance.mean()) * np.sqrt(sizes.clip(max=100))
    return [hub for hub, excess in zip(hubs, excesses, strict=True) if excess > bar]


def with_co_citation(vectors: Sparse, hubs: Sequence[Integers]) -> Sparse:
    """Add a column for each hub, so that the sources which it cites are more alike."""
    if not hubs:
        return vectors
    cited = membership(hubs, vectors.shape[0]).T.tocsr()
    scales = np.sqrt(tuning.CO_CITATION_WEIGHT / (squared_lengths(cited) + TINY))
    cited.data *= np.repeat(scales, np.diff(cited.indptr))
    return sparse.hstack([vectors, cited], format="csr")


def _mean_similarities(vectors: Sparse, groups: Sequence[Integers]) -> Floats:
    squares = [
        squared_lengths(group_sums(vectors, groups[start : start + _HUBS_AT_ONCE]))
        for start in range(0, len(groups), _HUBS_AT_ONCE)
    ]
    selves = membership(groups, vectors.shape[0]) @ squared_lengths(vectors)
    sizes = np.array([len(group) for group in groups])
    return np.asarray((np.concatenate(squares) - selves) / (sizes * (sizes - 1)))
