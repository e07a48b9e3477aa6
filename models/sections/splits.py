"""One level of the hierarchy: the ways to split a set of pages."""

import itertools
from dataclasses import dataclass, field

import numpy as np

from formgrove.models.sections.arrays import NONE, Flags, Ints, Sparse
from formgrove.models.sections.attachment import attach
from formgrove.models.sections.folders import split_by_folder
from formgrove.models.sections.modularity import assortativity, louvain, modularity
from formgrove.models.sections.scan import search_parameters
from formgrove.models.sections.similarity import membership, pairwise

SMALLEST_SECTION = 4
# Bounds the only square matrices. A larger set is split by a sample, and the rest attached.
_LARGEST_SAMPLE = 1_500
_LEAST_MODULARITY = 0.1
_LEAST_AGREEMENT = 0.05
_LEAST_COVER = 0.5


@dataclass
class Split:
    """The parts of a set of pages. A page in no part stays in the section that is being split."""

    parts: Ints
    loose: Ints = field(default_factory=lambda: np.empty(0, np.int64))
    """The pages that belong to no part by themselves, whether or not they were attached."""
    folders: list[str] | None = None


def split_by_scan(vectors: Sparse, random: np.random.Generator) -> Split | None:
    """Split as the paper does."""
    sample = _sample(np.ones(vectors.shape[0], np.int64), random)
    similarities = pairwise(vectors[sample])
    np.fill_diagonal(similarities, 0)
    parts = np.full(vectors.shape[0], NONE)
    parts[sample] = search_parameters(similarities)
    return _if_modular(vectors, parts, sample)


def split_by_modularity(vectors: Sparse, units: Ints, random: np.random.Generator) -> Split | None:
    """Split by the Louvain method, keeping the pages of each unit together."""
    units = np.unique(units, return_inverse=True)[1]
    members = membership(units)
    sample = _sample(np.bincount(units), random)
    weights = pairwise(members[sample] @ vectors)
    own = (members @ vectors.multiply(vectors).sum(axis=1))[sample]
    np.fill_diagonal(weights, np.maximum(weights.diagonal() - own, 0))
    unit_parts = np.full(members.shape[0], NONE)
    unit_parts[sample] = louvain(weights, random)
    return _if_modular(vectors, unit_parts[units], np.flatnonzero(unit_parts[units] != NONE))


def split_by_outline(vectors: Sparse, branches: Ints, in_tree: Flags) -> Split | None:
    """Make a part of each branch, if the branches hold most pages and the similarity agrees."""
    parts = _without_small(branches)
    if np.mean((parts != NONE) | in_tree) < _LEAST_COVER or not _agrees(vectors, parts):
        return None
    loose = np.flatnonzero((parts == NONE) & ~in_tree)
    return Split(attach(vectors, parts, loose, least_share=0.5), loose)


def split_by_folders(vectors: Sparse, paths: list[str], parents: Ints) -> Split | None:
    """Make a part of each URL folder that the outline and the similarity agree with."""
    parts, folders = split_by_folder(paths, SMALLEST_SECTION)
    if not folders:
        return None
    # The parents that are outside a folder but have most of their children in it.
    children = np.flatnonzero((parents != NONE) & (parts != NONE) & (parts[parents] != parts))
    pairs, counts = np.unique([parts[children], parents[children]], axis=1, return_counts=True)
    is_front = counts > 0.8 * np.bincount(parents[parents != NONE])[pairs[1]]
    is_front &= counts > np.bincount(pairs[0], counts)[pairs[0]] / 2
    # A folder whose pages otherwise have their parents elsewhere holds a kind of page, such as
    # all products or one month's articles, and is no section.
    strays = np.bincount(pairs[0], counts * ~is_front, len(folders))
    kept = strays <= np.bincount(parts[parts != NONE]) / 3
    for part, front in pairs.T[is_front & (counts > 1)]:
        parts[front] = part if parts[front] == NONE else parts[front]
    parts = np.append(np.where(kept, np.cumsum(kept) - 1, NONE), NONE)[parts]
    if not _agrees(vectors, parts):
        return None
    return Split(parts, folders=list(itertools.compress(folders, kept)))


def _agrees(vectors: Sparse, parts: Ints) -> bool:
    return parts.max() != NONE and assortativity(vectors, parts) >= _LEAST_AGREEMENT


def _if_modular(vectors: Sparse, parts: Ints, clustered: Ints) -> Split | None:
    parts = _without_small(parts)
    if parts.max() < 1:
        return None
    attached = attach(vectors, parts, np.flatnonzero(parts == NONE))
    if modularity(vectors, attached) < _LEAST_MODULARITY:
        return None
    return Split(attached, clustered[parts[clustered] == NONE])


def _without_small(parts: Ints) -> Ints:
    names, parts, sizes = np.unique(parts, return_inverse=True, return_counts=True)
    kept = (sizes >= SMALLEST_SECTION) & (names != NONE)
    return np.where(kept, np.cumsum(kept) - 1, NONE)[parts]


def _sample(sizes: Ints, random: np.random.Generator) -> Ints:
    if len(sizes) <= _LARGEST_SAMPLE:
        return np.arange(len(sizes))
    return np.sort(random.choice(len(sizes), _LARGEST_SAMPLE, replace=False, p=sizes / sizes.sum()))
