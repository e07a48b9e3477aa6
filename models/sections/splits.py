"""One level of the hierarchy: splitting a set of pages by their similarity."""

from dataclasses import dataclass, field

import numpy as np
from scipy import sparse

from formgrove.models.arrays import UNASSIGNED, Integers, Sparse
from formgrove.models.graphs.louvain import louvain
from formgrove.models.sections import tuning
from formgrove.models.sections.attachment import attach
from formgrove.models.sections.matrices import membership, pairwise
from formgrove.models.sections.modularity import modularity
from formgrove.models.sections.paper.steps import search_parameters
from formgrove.models.sections.sketch import sketched_parts


@dataclass
class Split:
    """The parts of a set of pages. A page in no part stays in the section that is being split."""

    parts: Integers
    loose: Integers = field(default_factory=lambda: np.empty(0, np.int64))
    """The pages that the split itself left out, including any attached to a part later."""
    folders: list[str] | None = None


def split_by_scan(vectors: Sparse, random: np.random.Generator) -> Split | None:
    """Split as the paper does."""
    sample = _sample(np.ones(vectors.shape[0], np.int64), random)
    similarities = pairwise(vectors[sample])
    np.fill_diagonal(similarities, 0)
    parts = np.full(vectors.shape[0], UNASSIGNED)
    parts[sample] = search_parameters(similarities)
    return _if_modular(vectors, parts, sample)


def split_by_modularity(
    vectors: Sparse, units: Integers, random: np.random.Generator
) -> Split | None:
    """Split by the Louvain method. Pages with the same number in `units` stay together."""
    units = np.unique(units, return_inverse=True)[1]
    members = membership(units)
    sample = _sample(np.bincount(units), random)
    if members.shape[0] > tuning.MOST_WITHOUT_SKETCH:
        parts = sketched_parts(vectors, members, sample, random)[units]
        # The faint likeness of all pages adds up with their number, and dilutes modularity.
        return _if_modular(vectors, parts, np.arange(len(parts)), tuning.LEAST_MODULARITY / 3)
    weights = pairwise(members[sample] @ vectors)
    own = (members @ vectors.multiply(vectors).sum(axis=1))[sample]
    np.fill_diagonal(weights, np.maximum(weights.diagonal() - own, 0))
    unit_parts = np.full(members.shape[0], UNASSIGNED)
    unit_parts[sample] = louvain(weights, random)
    return _if_modular(vectors, unit_parts[units], np.flatnonzero(unit_parts[units] != UNASSIGNED))


def beats_chance(vectors: Sparse, parts: Integers, random: np.random.Generator) -> bool:
    """Whether the parts' modularity is well above what Louvain finds in shuffled features.

    Sparse noise always has some modularity, so a fixed threshold would split every large section.
    """
    entries = vectors[_sample(np.ones(vectors.shape[0], np.int64), random)].tocoo()
    rows = random.integers(entries.shape[0], size=entries.nnz, dtype=np.int32)
    shuffled = sparse.csr_array((entries.data, (rows, entries.col)), shape=entries.shape)
    weights = pairwise(shuffled)
    np.fill_diagonal(weights, 0)
    by_chance = modularity(shuffled, louvain(weights, random))
    return modularity(vectors, parts) >= tuning.LEAST_GAIN_OVER_CHANCE * by_chance


def _if_modular(
    vectors: Sparse, parts: Integers, clustered: Integers, least: float = tuning.LEAST_MODULARITY
) -> Split | None:
    parts = without_small(parts)
    if parts.max() < 1:
        return None
    attached = attach(vectors, parts, np.flatnonzero(parts == UNASSIGNED))
    if modularity(vectors, attached) < least:
        return None
    return Split(attached, clustered[parts[clustered] == UNASSIGNED])


def without_small(parts: Integers) -> Integers:
    """Dissolve the parts that are too small for a section, and number the rest from 0."""
    names, parts, sizes = np.unique(parts, return_inverse=True, return_counts=True)
    kept = (sizes >= tuning.SMALLEST_SECTION) & (names != UNASSIGNED)
    return np.where(kept, np.cumsum(kept) - 1, UNASSIGNED)[parts]


def _sample(sizes: Integers, random: np.random.Generator) -> Integers:
    if len(sizes) <= tuning.SPLIT_SAMPLE_SIZE:
        return np.arange(len(sizes))
    return np.sort(
        random.choice(len(sizes), tuning.SPLIT_SAMPLE_SIZE, replace=False, p=sizes / sizes.sum())
    )
