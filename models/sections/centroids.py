"""From a site's hierarchy to the model that places new pages in it."""

import itertools
from collections import Counter

import numpy as np
from scipy import sparse

from formgrove.models.arrays import UNASSIGNED, Floats, Integers, Sparse
from formgrove.models.sections import tuning
from formgrove.models.sections.hierarchy import Hierarchy
from formgrove.models.sections.matrices import inverse_frequency, membership, unit_rows
from formgrove.models.sections.model import SectionModel
from formgrove.models.sections.paper.steps import Node
from formgrove.models.sections.site import Site
from formgrove.models.sections.tokens import list_token


def build_model(site: Site, hierarchy: Hierarchy) -> SectionModel:
    """Build the model from pages' own links and words, and from the signs that they show."""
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

    rule_tokens, rule_sections = _sorted_columns(_rules(site, hierarchy))
    return SectionModel(
        tokens=kept_tokens,
        weights=np.concatenate([link_weights, term_weights])[kept],
        starts=index.indptr,
        centroids=index.indices,
        values=index.data.astype(np.float16),
        ends=_ends_of_subtrees(hierarchy),
        folder_sections=_stated_sections(hierarchy),
        rule_tokens=rule_tokens,
        rule_sections=rule_sections,
    )


def _rules(site: Site, hierarchy: Hierarchy) -> dict[int, int]:
    """Return the section that each sign implies: the deepest with nearly all pages that show it."""
    structure, nodes = hierarchy.structure, hierarchy.nodes
    section_of = dict(zip(site.nodes.tolist(), hierarchy.labels.tolist(), strict=True))
    section_of = {node: at for node, at in section_of.items() if node not in structure.lists}
    said, implied = site.statements, {}
    for claim in set(said.signs.values()):
        pages = Counter(section_of[node] for node in said.claims[claim] if node in section_of)
        implied[claim] = _common_section(pages, nodes)
        section: int | None = implied[claim]
        # Most of a section's pages may lie in one part of it, which its sign doesn't imply.
        while section is not None and section != UNASSIGNED:
            if claim[1] in nodes[section].heads:
                implied[claim] = section
            section = nodes[section].parent
    rules = {sign: implied[c] for sign, c in said.signs.items() if implied[c] != UNASSIGNED}
    lists = {node.lists: section for section, node in enumerate(nodes) if node.lists}
    rules |= {list_token(by): section for by, section in lists.items()}
    rules |= {node: lists[by] for node, by in structure.lists.items() if by in lists}
    rules |= {head: section for section, node in enumerate(nodes) for head in node.heads}
    return rules | dict.fromkeys(structure.homes, UNASSIGNED)


def _common_section(pages: Counter[int], nodes: list[Node]) -> int:
    """Return the deepest section that holds nearly all pages, given how many each has itself."""
    needed = max(2, tuning.NEARLY_ALL * pages.total())
    # Sections are numbered after their parents, so the highest has all its descendants' counts.
    while pages and pages[section := max(pages)] < needed:
        count = pages.pop(section)
        if section != UNASSIGNED and (parent := nodes[section].parent) is not None:
            pages[parent] += count
    return max(pages, default=UNASSIGNED)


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


def _stated_sections(hierarchy: Hierarchy) -> Integers:
    folders = np.full(len(hierarchy.nodes) + 1, UNASSIGNED)
    for section, node in enumerate(hierarchy.nodes):
        if node.heads or node.lists:
            folders[section] = section
        elif node.parent is not None:
            folders[section] = folders[node.parent]
    return folders


def _sorted_columns(table: dict[int, int]) -> tuple[Integers, Integers]:
    keys = sorted(table)
    return np.array(keys, np.int64), np.array([table[key] for key in keys], np.int64)
