"""The recursion of HSClus (Lin, Yu, Han and Liu, section 4): split, then split each part."""

from dataclasses import dataclass
from typing import Literal, TypeAlias

import numpy as np

from formgrove.models.sections import splits
from formgrove.models.sections.arrays import NONE, Flags, Ints
from formgrove.models.sections.attachment import hubs_and_outliers
from formgrove.models.sections.folders import as_folder
from formgrove.models.sections.outline import infer_parents, parents_among
from formgrove.models.sections.similarity import Similarity
from formgrove.models.sections.site import Site
from formgrove.models.urls import match_key

Method: TypeAlias = Literal["outline", "modularity", "scan"]

FEWEST_TO_SPLIT = 2 * splits.SMALLEST_SECTION
_FEWEST_TO_SPLIT_AGAIN = 30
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
        split = self._split(pages, depth) if len(pages) >= FEWEST_TO_SPLIT else None
        if split is None:
            return
        if len(split.loose):
            core = split.parts.copy()
            core[split.loose] = NONE
            roles = hubs_and_outliers(self._site.links[pages][:, pages], core, split.loose)
            for page, role in zip(pages[split.loose], roles, strict=True):
                if self.roles[page] == "member":
                    self.roles[page] = role
        order = np.argsort(split.parts, kind="stable")
        starts = np.searchsorted(split.parts[order], np.arange(split.parts.max() + 1))
        parts = np.split(pages[order], starts)[1:]
        for part in sorted(range(len(parts)), key=lambda part: (-len(parts[part]), parts[part][0])):
            self.labels[parts[part]] = child = len(self.nodes)
            folder = split.folders[part] if split.folders else None
            self.nodes.append(Node(section, parts[part], folder))
            if depth + 1 < _DEEPEST:
                self._split_recursively(parts[part], child, depth + 1)

    def _split(self, pages: Ints, depth: int) -> splits.Split | None:
        vectors = self._similarity.vectors(pages)
        units: Ints = np.arange(len(pages))
        if self._method == "outline":
            parents = parents_among(self.parents, pages)
            paths = [as_folder(self.keys[page]) for page in pages]
            units, has_parent = splits.branches_of(parents)
            stated = splits.split_by_folders(vectors, paths, parents)
            if stated := stated or splits.split_by_outline(vectors, units, has_parent):
                return stated
        if depth and len(pages) < _FEWEST_TO_SPLIT_AGAIN:
            return None
        if self._method == "scan":
            return splits.split_by_scan(vectors, self._random)
        return splits.split_by_modularity(vectors, units, self._random)
