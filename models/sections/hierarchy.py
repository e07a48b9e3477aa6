"""Building a site's sections from the top down: as it states them, and else by similarity."""

import functools
from collections import Counter
from typing import Literal, TypeAlias

import numpy as np

from formgrove.models.arrays import UNASSIGNED, Integers, Mask, Sparse
from formgrove.models.sections import tuning
from formgrove.models.sections.evidence import Structure
from formgrove.models.sections.matrices import membership, menu_items
from formgrove.models.sections.modularity import modularity
from formgrove.models.sections.paper.scan import hubs_and_outliers
from formgrove.models.sections.paper.steps import Node, Similarity, split_recursively
from formgrove.models.sections.site import Site
from formgrove.models.sections.splits import attach, beats_chance, cluster, without_small

Method: TypeAlias = Literal["outline", "modularity", "scan"]


class Hierarchy:
    """A site's sections in depth-first order, with each page's deepest section and its role."""

    def __init__(self, site: Site, similarity: Similarity, method: Method, seed: int) -> None:
        self._site, self._similarity, self._method = site, similarity, method
        self._random = np.random.default_rng(seed)
        nodes = site.nodes.tolist()
        self.structure = Structure(site)
        if method == "outline":
            self.structure.weigh()
        self._paths = [self.structure.tree.path(node)[::-1] for node in nodes]
        """What is left of each page's stated path, from the page up."""
        self._is_stated = np.zeros(len(site), bool)
        """Whether the site puts the page in the section that is being split."""
        self._is_repeat = np.isin(site.nodes, [*self.structure.repeats])
        self._in_menu = menu_items(site.links)
        self.nodes: list[Node] = []
        self.roles = ["member"] * len(site)
        is_aside = np.isin(site.nodes, [*self.structure.homes, *self.structure.lists])
        content = np.flatnonzero(~is_aside)
        self._n_content = len(content)
        self._enter_site(content)
        split_recursively(content, self._split, self.nodes)
        kinds = np.array([self.structure.lists.get(node, "") for node in nodes])
        for kind in sorted({*kinds.tolist()} - {""}):
            self.nodes.append(Node(None, np.flatnonzero(kinds == kind), lists=kind))
        self.labels = np.full(len(site), UNASSIGNED)
        for section, node in enumerate(self.nodes):
            self.labels[node.pages] = section

    def _branches(self, pages: Integers) -> Integers:
        """Return the highest node left in each page's path."""
        return np.array([self._paths[page][-1] for page in pages.tolist()], np.int64)

    def _enter(self, pages: Integers, head: int) -> None:
        """Go below `head`, for those of the pages that lie under it."""
        inside = pages[self._branches(pages) == head]
        self._is_stated[inside] = True
        for page in inside.tolist():
            if len(self._paths[page]) > 1:
                self._paths[page].pop()

    def _stated_parts(self, pages: Integers) -> tuple[Integers, Integers, list[int]]:
        """Return each page's unit, which is its branch. Then its part, and the parts' heads."""
        heads, units = np.unique(self._branches(pages), return_inverse=True)
        is_large = np.bincount(units, ~self._is_repeat[pages]) >= tuning.SMALLEST_SECTION
        parts = np.where(is_large, is_large.cumsum() - 1, UNASSIGNED)[units]
        return units, parts, heads[is_large].tolist()

    def _trunk(self, pages: Integers) -> int | None:
        """Return the branch that holds nearly all pages, and so is no part of its own."""
        heads, sizes = np.unique(self._branches(pages[~self._is_repeat[pages]]), return_counts=True)
        is_trunk = sizes >= max(tuning.TRUNK_SHARE * sizes.sum(), 2)
        return int(heads[is_trunk][0]) if is_trunk.any() else None

    def _enter_site(self, pages: Integers) -> None:
        """Go below a branch that holds the whole site, unless it is the only section there is."""
        while (
            len(pages) and (trunk := self._trunk(pages)) and len(self._stated_parts(pages)[2]) == 1
        ):
            below = Counter(path[-2] for page in pages if len(path := self._paths[page]) > 1)
            if sum(n for n in below.values() if n >= tuning.SMALLEST_SECTION) <= len(pages) / 2:
                break
            self._enter(pages, trunk)
        self._is_stated[:] = False

    def _split(self, pages: Integers, section: int | None, depth: int) -> list[Node]:
        """Make a part of each branch, and let similarity sort the pages that the site doesn't."""
        if len(pages) <= tuning.SMALLEST_SECTION:
            return []
        units, parts, heads = self._stated_parts(pages)
        is_loose = (parts == UNASSIGNED) & ~self._is_stated[pages]
        n_unnamed = sum(head not in self._site.statements.names for head in heads)
        has_head = section is not None and bool(self.nodes[section].heads)
        is_wide = n_unnamed > tuning.MOST_SIBLINGS and not has_head
        fewest = tuning.FEWEST_TO_CLUSTER_AGAIN[self._method] if depth else tuning.SMALLEST_SECTION
        vectors = functools.cache(lambda: self._similarity.vectors(pages))
        if is_wide or is_loose.sum() >= fewest:
            clusters = self._cluster(vectors(), units, depth)
            if clusters is not None and is_wide:
                parts, heads, is_loose = clusters, [], clusters == UNASSIGNED
            elif clusters is not None:
                is_new = np.bincount(clusters + 1, is_loose) > np.bincount(clusters + 1) / 2
                new = without_small(np.where(is_new[clusters + 1] & is_loose, clusters, UNASSIGNED))
                parts = np.where(new == UNASSIGNED, parts, new + len(heads))
                is_loose &= parts == UNASSIGNED
        # A page such as "Contact", to which the whole site links, belongs to no one part.
        is_loose &= ~self._in_menu[pages] | (not heads)
        # Below the top, a page that the site has not filed still has a section to stay in.
        if parts.max() > 0 and is_loose.any() and not (depth and heads):
            self._mark(pages, parts, is_loose)
            parts = attach(vectors(), parts, units, is_loose)
        members = membership(parts)
        return [
            self._node(section, np.sort(pages[members[[part]].indices]), heads[part : part + 1])
            for part in range(members.shape[0])
        ]

    def _node(self, parent: int | None, pages: Integers, heads: list[int]) -> Node:
        self._is_stated[pages] = False
        for head in heads:
            self._enter(pages, head)
        while (trunk := self._trunk(pages)) and trunk not in heads:
            self._enter(pages, trunk)
            heads.append(trunk)
        # That a page lies in a section with nearly all the others says nothing of it.
        self._is_stated[pages] &= len(pages) < tuning.TRUNK_SHARE * self._n_content
        return Node(parent, pages, heads)

    def _cluster(self, vectors: Sparse, units: Integers, depth: int) -> Integers | None:
        """Return clusters of the units, if they are clearly there."""
        clusters = cluster(vectors, units, self._random, by_scan=self._method == "scan")
        if clusters.max() < 1:
            return None
        whole = attach(vectors, clusters, units, clusters == UNASSIGNED)
        if modularity(vectors, whole) < tuning.LEAST_MODULARITY:
            return None
        return clusters if not depth or beats_chance(vectors, whole, self._random) else None

    def _mark(self, pages: Integers, parts: Integers, is_loose: Mask) -> None:
        loose = np.flatnonzero(is_loose)
        roles = hubs_and_outliers(self._site.links[pages][:, pages], parts, loose)
        for page, role in zip(pages[loose], roles, strict=True):
            if self.roles[page] == "member":
                self.roles[page] = role
