"""Building a site's tree of sections, and choosing how to split each set of pages.

The default method tries the site's URL folders, then its outline of parent pages, and then clusters
by modularity. The published method is in `paper.steps`.
"""

from typing import Literal, TypeAlias

import numpy as np

from formgrove.models.arrays import UNASSIGNED, Integers, Mask, Sparse
from formgrove.models.sections import tuning
from formgrove.models.sections.folders import as_folder
from formgrove.models.sections.matrices import membership, menu_items
from formgrove.models.sections.outline.forest import branches_of, parents_among
from formgrove.models.sections.outline.menu_breadcrumbs import find_menu_breadcrumbs
from formgrove.models.sections.outline.parents import infer_parents
from formgrove.models.sections.paper.scan import hubs_and_outliers
from formgrove.models.sections.paper.steps import Node, Similarity, split_recursively
from formgrove.models.sections.site import Site
from formgrove.models.sections.splits import Split, beats_chance, split_by_modularity, split_by_scan
from formgrove.models.sections.stated_splits import (
    complete,
    gains_by_grouping,
    rivals,
    split_by_folders,
    split_by_outline,
)
from formgrove.models.urls import match_key

Method: TypeAlias = Literal["outline", "modularity", "scan"]


class Hierarchy:
    """A site's sections in depth-first order, with each page's deepest section and its role."""

    def __init__(self, site: Site, similarity: Similarity, method: Method, seed: int) -> None:
        self._site = site
        self._similarity = similarity
        self._method = method
        self._random = np.random.default_rng(seed)
        self.keys = [match_key(url) for url in site.urls]
        self.nodes: list[Node] = []
        self.labels = np.full(len(site), UNASSIGNED)
        self.roles = ["member"] * len(site)
        self.menu_steps = find_menu_breadcrumbs(site.repeats, len(site))
        self.parents = infer_parents(site.links, site.unfetched_links, self.menu_steps)
        self._in_menu = menu_items(site.links)
        home = self._home_pages()
        self.home_pages: list[int] = np.flatnonzero(home).tolist()
        self.parents[self.home_pages] = UNASSIGNED
        split_recursively(np.flatnonzero(~home), self._parts, self.nodes)
        for section, node in enumerate(self.nodes):
            self.labels[node.pages] = section

    def unfold(self, site: Site, firsts: Integers) -> None:
        """Map the sections back from the site that `series.fold` made to all the original pages."""
        kept, folded = np.unique(firsts, return_inverse=True)
        if len(kept) == len(site):
            return
        members = membership(folded)
        for node in self.nodes:
            node.pages = np.sort(members[node.pages].indices)
        self._site = site
        self.keys = [match_key(url) for url in site.urls]
        self.labels = self.labels[folded]
        self.roles = [self.roles[page] for page in folded]
        self.home_pages = kept[self.home_pages].tolist()

    def _home_pages(self) -> Mask:
        """Mark the page whose folder holds all others. It heads the site, and is in no section."""
        shortest = min(self.keys, key=len)
        holds_all = all(as_folder(key).startswith(shortest + "/") for key in self.keys)
        return np.array([holds_all and key == shortest for key in self.keys])

    def _parts(self, pages: Integers, section: int | None, depth: int) -> list[Node]:
        if len(pages) < tuning.FEWEST_TO_SPLIT:
            return []
        vectors = self._similarity.vectors(pages)
        if self._method != "outline":
            return self._nodes(pages, section, self._cluster(vectors, np.arange(len(pages)), depth))
        paths = [as_folder(self.keys[page]) for page in pages]
        split = split_by_folders(vectors, paths, parents_among(self.parents, pages))
        if split is None:
            return self._nodes(pages, section, self._follow_outline(vectors, pages, depth))
        nodes = self._nodes(pages, section, split)
        # A few folders must not leave the bulk of a site unsorted.
        rest = pages[split.parts == UNASSIGNED]
        if len(rest) > max(len(pages) / 2, tuning.FEWEST_TO_SPLIT):
            split = self._follow_outline(self._similarity.vectors(rest), rest, depth)
            nodes += self._nodes(rest, section, split)
        return nodes

    def _follow_outline(self, vectors: Sparse, pages: Integers, depth: int) -> Split | None:
        branches, in_tree = branches_of(self.parents, pages, self._in_menu, tuning.SMALLEST_SECTION)
        stated = split_by_outline(vectors, branches, in_tree)
        if (
            not stated
            and depth
            and in_tree.mean() > 0.5
            and len(pages) <= tuning.LONGEST_PLAIN_LIST
        ):
            return None
        clustered = self._cluster(vectors, np.arange(len(pages)), depth)
        if not stated:
            return clustered
        grouped = self._group(vectors, pages, branches, stated, depth)
        # Tag pages can pass for parents, but their branches hold dissimilar pages.
        if clustered and not rivals(vectors, grouped or stated, clustered):
            return clustered
        if grouped:
            return grouped
        # Below the top, a page that fits no part well still has a section to stay in.
        return complete(vectors, stated, clustered, least_share=0.5 if depth else 0.0)

    def _group(
        self, vectors: Sparse, pages: Integers, branches: Integers, stated: Split, depth: int
    ) -> Split | None:
        """Group the outline's branches by similarity, where it seems to lack a level above them."""
        n_leaves = np.count_nonzero(stated.parts == UNASSIGNED) - len(stated.loose)
        is_long_list = n_leaves > max(tuning.LONGEST_PLAIN_LIST, len(pages) / 2)
        if is_long_list or stated.parts.max() >= tuning.MOST_SIBLINGS:
            return self._cluster(vectors, branches, depth)
        # A site-wide menu hides which of its items are nested, so those may need grouping too.
        heads = branches[(stated.parts != UNASSIGNED) & (branches < len(pages))]
        if depth or self._in_menu[pages[heads]].sum() <= len(heads) / 2:
            return None
        grouped = self._cluster(vectors, branches, depth)
        return grouped if grouped and gains_by_grouping(vectors, stated, grouped) else None

    def _cluster(self, vectors: Sparse, units: Integers, depth: int) -> Split | None:
        if depth and len(units) < tuning.FEWEST_TO_CLUSTER_AGAIN:
            return None
        if self._method == "scan":
            split = split_by_scan(vectors, self._random)
        else:
            split = split_by_modularity(vectors, units, self._random)
        if split and depth and not beats_chance(vectors, split.parts, self._random):
            return None
        return split

    def _nodes(self, pages: Integers, section: int | None, split: Split | None) -> list[Node]:
        if split is None:
            return []
        self._mark_loose_pages(pages, split)
        order = np.argsort(split.parts, kind="stable")
        starts = np.searchsorted(split.parts[order], np.arange(split.parts.max() + 1))
        return [
            Node(section, members, split.folders[part] if split.folders else None)
            for part, members in enumerate(np.split(pages[order], starts)[1:])
        ]

    def _mark_loose_pages(self, pages: Integers, split: Split) -> None:
        if not len(split.loose):
            return
        core = split.parts.copy()
        core[split.loose] = UNASSIGNED
        roles = hubs_and_outliers(self._site.links[pages][:, pages], core, split.loose)
        for page, role in zip(pages[split.loose], roles, strict=True):
            if self.roles[page] == "member":
                self.roles[page] = role
