"""From a site's hierarchy to the model that places new pages in it."""

import itertools

import numpy as np
from scipy import sparse

from formgrove.models.arrays import UNASSIGNED, Floats, Integers, Sparse
from formgrove.models.sections import tuning
from formgrove.models.sections.hierarchy import Hierarchy
from formgrove.models.sections.matrices import inverse_frequency, membership, unit_rows
from formgrove.models.sections.model import SectionModel
from formgrove.models.sections.site import Site
from formgrove.models.sections.tokens import token_of


def build_model(
    site: Site, hierarchy: Hierarchy, front_pages: list[int], by_parent: dict[int, int]
) -> SectionModel:
    """Build the model from pages' own links and words. Links to a new page are not yet known."""
    count = len(hierarchy.nodes)
    members = membership(
        np.where(hierarchy.labels == UNASSIGNED, count, hierarchy.labels), count + 1
    )
    link_centroids, link_weights = _centroids(site.targets, members)
    term_centroids, term_weights = _centroids(site.terms, members)
    index = sparse.hstack([link_centroids, term_centroids]).T.tocsr()
    tokens = np.concatenate([site.target_tokens, site.term_tokens])
    used = np.flatnonzero(np.diff(index.indptr))
    # A link to a URL that redirects counts as a link to its page.
    feature_of = dict(zip(tokens[used].tolist(), used.tolist(), strict=True))
    feature_of |= {old: feature_of[new] for old, new in site.aliases.items() if new in feature_of}
    kept_tokens, kept = _sorted_columns(feature_of)
    index = index[kept]

    rules = {node.folder: at for at, node in enumerate(hierarchy.nodes) if node.folder}
    for page in [*front_pages, *hierarchy.home_pages]:
        rules[hierarchy.keys[page]] = int(hierarchy.labels[page])
    rule_tokens, rule_sections = _sorted_columns(
        by_parent | {token_of(name): rules[name] for name in rules}
    )
    return SectionModel(
        tokens=kept_tokens,
        weights=np.concatenate([link_weights, term_weights])[kept],
        starts=index.indptr,
        centroids=index.indices,
        values=index.data.astype(np.float16),
        ends=_ends_of_subtrees(hierarchy),
        folder_sections=_folder_sections(hierarchy),
        rule_tokens=rule_tokens,
        rule_sections=rule_sections,
    )


def _centroids(features: Sparse, members: Sparse) -> tuple[Sparse, Floats]:
    frequency = np.bincount(features.indices, minlength=features.shape[1])
    weights = inverse_frequency(frequency, features.shape[0])
    sums = members @ unit_rows(features.multiply(weights).tocsr())
    for start, end in itertools.pairwise(sums.indptr):
        row = sums.data[start:end]
        row[np.argsort(-row, kind="stable")[tuning.FEATURES_PER_CENTROID :]] = 0
    sums.eliminate_zeros()
    return unit_rows(sums), weights


def _ends_of_subtrees(hierarchy: Hierarchy) -> Integers:
    ends = np.arange(1, len(hierarchy.nodes) + 1)
    for section, node in reversed(list(enumerate(hierarchy.nodes))):
        if node.parent is not None:
            ends[node.parent] = max(ends[node.parent], ends[section])
    return ends


def _folder_sections(hierarchy: Hierarchy) -> Integers:
    folders = np.full(len(hierarchy.nodes) + 1, UNASSIGNED)
    for section, node in enumerate(hierarchy.nodes):
        if node.folder:
            folders[section] = section
        elif node.parent is not None:
            folders[section] = folders[node.parent]
    return folders


def _sorted_columns(table: dict[int, int]) -> tuple[Integers, Integers]:
    keys = sorted(table)
    return np.array(keys, np.int64), np.array([table[key] for key in keys], np.int64)
