"""*Stated* splits: those that a site's navigation or URLs show, kept if the similarity agrees."""

import itertools

import numpy as np

from formgrove.models.arrays import UNASSIGNED, Integers, Mask, Sparse
from formgrove.models.sections import tuning
from formgrove.models.sections.attachment import attach
from formgrove.models.sections.folders import group_by_folder
from formgrove.models.sections.modularity import assortativity, cohesion, modularity
from formgrove.models.sections.outline.forest import pages_headed
from formgrove.models.sections.splits import Split, without_small


def split_by_outline(vectors: Sparse, branches: Integers, in_tree: Mask) -> Split | None:
    """Make a part of each branch, if the outline holds most pages. The others are left loose."""
    parts = without_small(branches)
    if np.mean((parts != UNASSIGNED) | in_tree) < tuning.LEAST_STATED_COVER or not _agrees(
        vectors, parts
    ):
        return None
    return Split(parts, np.flatnonzero((parts == UNASSIGNED) & ~in_tree))


def rivals(vectors: Sparse, stated: Split, clustered: Split) -> bool:
    """Whether stated parts hold similar pages together at least half as well as clusters do."""
    return assortativity(vectors, stated.parts) >= assortativity(vectors, clustered.parts) / 2


def gains_by_grouping(vectors: Sparse, stated: Split, grouped: Split) -> bool:
    """Whether stated parts fall into groups, as the categories of a menu do into departments."""
    if stated.parts.max() >= tuning.LONGEST_FLAT_MENU:
        return True
    parts = np.where(stated.parts == UNASSIGNED, UNASSIGNED, grouped.parts)
    return modularity(vectors, parts) > tuning.LEAST_GAIN_BY_GROUPING * modularity(
        vectors, stated.parts
    )


def complete(vectors: Sparse, stated: Split, clustered: Split | None, least_share: float) -> Split:
    """Make a part of each cluster that is mostly loose pages, and attach the other loose pages."""
    parts, loose = stated.parts.copy(), stated.loose
    if clustered:
        clusters = clustered.parts + 1
        sizes = np.bincount(clusters)
        loose_sizes = np.bincount(clusters[loose], minlength=len(sizes))
        is_new = (loose_sizes > sizes / 2) & (loose_sizes >= tuning.SMALLEST_SECTION)
        is_new[0] = False
        joins = is_new[clusters[loose]]
        parts[loose[joins]] = (parts.max() + np.cumsum(is_new))[clusters[loose[joins]]]
        loose = loose[~joins]
    # With only one part, every loose page would be attached to it.
    if parts.max() == 0:
        return Split(parts)
    return Split(attach(vectors, parts, loose, least_share=least_share), loose)


def split_by_folders(vectors: Sparse, paths: list[str], parents: Integers) -> Split | None:
    """Make a part of each URL folder that does not cut across the outline."""
    parts, folders = group_by_folder(paths, tuning.SMALLEST_SECTION)
    if not folders:
        return None
    _take_in_front_pages(parts, parents)
    # A folder that cuts across the outline holds a kind of page, such as all products or one
    # month's articles. A parent of nearly all pages is ignored, as it doesn't divide them.
    is_trunk = pages_headed(parents, len(parents)) >= tuning.TRUNK_SHARE * len(parents)
    has_branch = (parents != UNASSIGNED) & ~is_trunk[parents]
    crossing = np.flatnonzero(has_branch & (parts[parents] != parts))
    strays = np.bincount(parts[crossing] + 1, minlength=len(folders) + 1)[1:]
    children_outside = np.bincount(parts[parents[crossing]] + 1, minlength=len(folders) + 1)[1:]
    kept = strays + children_outside / 3 <= np.bincount(parts + 1)[1:] / 3
    inside, by_chance = cohesion(vectors, parts)
    kept &= inside >= np.minimum(
        2 * by_chance, by_chance + tuning.LEAST_FOLDER_COHESION * (1 - by_chance)
    )
    # Where most pages lie in no folder, a folder is often a section's few list pages.
    if np.append(kept, False)[parts].mean() < tuning.LEAST_STATED_COVER:
        kept &= inside >= tuning.LEAST_LONE_FOLDER_COHESION
    parts = np.append(np.where(kept, np.cumsum(kept) - 1, UNASSIGNED), UNASSIGNED)[parts]
    if not _agrees(vectors, parts):
        return None
    return Split(parts, folders=list(itertools.compress(folders, kept)))


def _take_in_front_pages(parts: Integers, parents: Integers) -> None:
    """Move a page such as `maps.html` into `maps/`, if nearly all its children are there."""
    children = np.flatnonzero(
        (parents != UNASSIGNED) & (parts != UNASSIGNED) & (parts[parents] == UNASSIGNED)
    )
    pairs = np.stack([parts[children], parents[children]])
    (folder, front), counts = np.unique(pairs, axis=1, return_counts=True)
    is_front = counts > 0.8 * np.bincount(parents[parents != UNASSIGNED])[front]
    is_front &= (counts > 1) & (counts > np.bincount(folder, counts)[folder] / 2)
    parts[front[is_front]] = folder[is_front]


def _agrees(vectors: Sparse, parts: Integers) -> bool:
    return (
        parts.max() != UNASSIGNED
        and assortativity(vectors, parts) >= tuning.LEAST_STATED_ASSORTATIVITY
    )
