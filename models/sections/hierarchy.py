"""The recursion of HSClus (Lin, Yu, Han and Liu, section 4): split, then split each part."""

from dataclasses import dataclass
from typing import Literal, TypeAlias

import numpy as np

from formgrove.models.sections import splits
from formgrove.models.sections.arrays import NONE, Flags, Ints, Sparse
from formgrove.models.sections.attachment import hubs_and_outliers
from formgrove.models.sections.folders import as_folder
from formgrove.models.sections.forest import branches_of, parents_among
from formgrove.models.sections.outline import infer_parents
from formgrove.models.sections.similarity import Similarity
from formgrove.models.sections.site import Site
from formgrove.models.urls import match_key

Method: TypeAlias = Literal["outline", "modularity", "scan"]

FEWEST_TO_SPLIT = 2 * splits.SMALLEST_SECTION
_FEWEST_TO_CLUSTER_AGAIN = 30
# More branches than a reader takes in are grouped by similarity.
_MOST_SIBLINGS = 40
_DEEPEST = 8


@dataclass
class Node:
    """A section that has no label yet."""

    parent: int | None
    pages: Ints
    folder: str | None


class Hierarchy:
    """A site's sections in depth-first order, with each page's deepest section and its role."""

    def __init__(self, site: Site, similarity: Similarity, method: Method, seed: int) -> None:
        self._site = site
        self._similarity = similarity
        self._method = method
        self._random = np.random.default_rng(seed)
        self.keys = [match_key(url) for url in site.urls]
        self.nodes: list[Node] = []
        self.labels = np.full(len(site), NONE)
        self.roles = ["member"] * len(site)
        self.parents = infer_parents(site.links)
        home = self._home_pages()
        self.home_pages: list[int] = np.flatnonzero(home).tolist()
        self.parents[home] = NONE
        self._split_recursively(np.flatnonzero(~home), None, 0)

    def _home_pages(self) -> Flags:
        """The page at the folder that holds all others heads the site, and no section of it."""
        shortest = min(self.keys, key=len)
        holds_all = all(as_folder(key).startswith(shortest + "/") for key in self.keys)
        return np.array([holds_all and key == shortest for key in self.keys])

    def _split_recursively(self, pages: Ints, section: int | None, depth: int) -> None:
        for part in sorted(self._parts(pages, section, depth), key=_largest_first):
            self.labels[part.pages] = child = len(self.nodes)
            self.nodes.append(part)
            if depth + 1 < _DEEPEST:
                self._split_recursively(part.pages, child, depth + 1)

    def _parts(self, pages: Ints, section: int | None, depth: int) -> list[Node]:
        if len(pages) < FEWEST_TO_SPLIT:
            return []
        vectors = self._similarity.vectors(pages)
        if self._method != "outline":
            return self._nodes(pages, section, self._cluster(vectors, np.arange(len(pages)), depth))
        paths = [as_folder(self.keys[page]) for page in pages]
        split = splits.split_by_folders(vectors, paths, parents_among(self.parents, pages))
        if split is None:
            return self._nodes(pages, section, self._follow_outline(vectors, pages, depth))
        nodes = self._nodes(pages, section, split)
        # A few folders must not leave the bulk of a site unsorted.
        rest = pages[split.parts == NONE]
        if len(rest) > max(len(pages) / 2, FEWEST_TO_SPLIT):
            split = self._follow_outline(self._similarity.vectors(rest), rest, depth)
            nodes += self._nodes(rest, section, split)
        return nodes

    def _follow_outline(self, vectors: Sparse, pages: Ints, depth: int) -> splits.Split | None:
        branches, in_tree = branches_of(parents_among(self.parents, pages))
        stated = splits.split_by_outline(vectors, branches, in_tree)
        if stated and stated.parts.max() < _MOST_SIBLINGS:
            return stated
        return self._cluster(vectors, branches, depth) or stated

    def _cluster(self, vectors: Sparse, units: Ints, depth: int) -> splits.Split | None:
        if depth and len(units) < _FEWEST_TO_CLUSTER_AGAIN:
            return None
        if self._method == "scan":
            return splits.split_by_scan(vectors, self._random)
        return splits.split_by_modularity(vectors, units, self._random)

    def _nodes(self, pages: Ints, section: int | None, split: splits.Split | None) -> list[Node]:
        if split is None:
            return []
        self._mark_loose_pages(pages, split)
        order = np.argsort(split.parts, kind="stable")
        starts = np.searchsorted(split.parts[order], np.arange(split.parts.max() + 1))
        return [
            Node(section, members, split.folders[part] if split.folders else None)
            for part, members in enumerate(np.split(pages[order], starts)[1:])
        ]

    def _mark_loose_pages(self, pages: Ints, split: splits.Split) -> None:
        if not len(split.loose):
            return
        core = split.parts.copy()
        core[split.loose] = NONE
        roles = hubs_and_outliers(self._site.links[pages][:, pages], core, split.loose)
        for page, role in zip(pages[split.loose], roles, strict=True):
            if self.roles[page] == "member":
                self.roles[page] = role


def _largest_first(node: Node) -> tuple[int, int]:
    return -len(node.pages), int(node.pages[0])
