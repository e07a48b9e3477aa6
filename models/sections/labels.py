"""A front page and a readable label for each section."""

import itertools
import re
from collections import Counter, defaultdict
from collections.abc import Iterator

import numpy as np

from formgrove.models.arrays import Integers
from formgrove.models.sections import tuning
from formgrove.models.sections.evidence import Structure
from formgrove.models.sections.paper.steps import Node
from formgrove.models.sections.site import Site
from formgrove.models.sections.titles import distinctive_phrases

_LONGEST_LABEL = 80
_LANGUAGE_CODE = re.compile(r"[a-z]{2}(?: [a-zA-Z]{2})?")
_UNREADABLE = re.compile(r"\ufffd|://|^www\.|^\W*$|^[0-9a-f]{12,}$")


class Labeller:
    """Names each section as the site does, or else after what its pages share."""

    def __init__(self, site: Site, structure: Structure) -> None:
        self._site, self._folder_names = site, structure.folder_names
        nodes = [*site.nodes.tolist(), *site.unfetched.tolist()]
        self._column_of = {node: column for column, node in enumerate(nodes)}
        self._title_counts = Counter(
            title
            for title, node in zip(site.titles, nodes, strict=False)
            if node not in structure.repeats
        )
        self._cited = np.bincount(site.links.indices, minlength=len(site))
        self._specific_links = (site.links > 0) @ (self._cited < len(site) / 2).astype(np.int32)
        self._group_sizes = np.bincount(site.groups.indices, minlength=site.groups.shape[1])
        self._anchors_to = site.anchors.T.tocsr()
        self._anchor_uses = np.bincount(site.anchors.data, minlength=len(site.texts))
        self._heading_uses = Counter(_without_numbers(site.texts[at]) for at in site.group_headings)
        self._phrases = distinctive_phrases(site.titles, site.language)

    def describe(self, nodes: list[Node]) -> Iterator[tuple[int, str]]:
        """Yield each section's front page and label. No label repeats a sibling's or a parent's."""
        taken: defaultdict[int | None, set[str]] = defaultdict(set)
        for section, node in enumerate(nodes):
            front, heads = self._front_page(node)
            offers = (
                _shorten(each) for each in self._offers(node, heads) if not _UNREADABLE.search(each)
            )
            first = next(offers)
            numbered = (f"{first} ({number})" for number in itertools.count(2))
            label = next(
                offer
                for offer in itertools.chain([first], offers, numbered)
                if offer.casefold() not in taken[node.parent]
            )
            taken[node.parent].add(label.casefold())
            taken[section].add(label.casefold())
            yield front, label

    def _front_page(self, node: Node) -> tuple[int, list[int]]:
        """Return a section's front page, and the nodes that head the section."""
        pages = node.pages
        for page in map(self._column_of.get, node.heads):
            if page is not None and page in pages:
                return page, node.heads
        listed = (self._site.links[pages][:, pages] > 0).sum(axis=1)
        # A site map lists this section too, among all the others.
        leads = listed > np.maximum(self._specific_links[pages], len(pages)) / 2
        leads &= listed > 2 * np.median(listed)
        front = int(pages[np.lexsort((self._cited[pages], listed * leads))[-1]])
        return front, [*node.heads, int(self._site.nodes[front])] if leads.any() else node.heads

    def _offers(self, node: Node, heads: list[int]) -> Iterator[str]:
        said = self._site.statements
        if node.lists:
            yield f"Lists by {node.lists}"
        for head in heads:
            # Each translation of a site calls its front page "Home".
            if head in said.first_steps and _LANGUAGE_CODE.fullmatch(
                self._folder_names.get(head, "")
            ):
                yield self._folder_names[head]
            yield from (name for name, _ in said.names.get(head, Counter()).most_common(1))
        yield from (
            self._name_of(self._column_of[head]) for head in heads if head in self._column_of
        )
        yield from (self._folder_names.get(head, "") for head in reversed(heads))
        yield self._list_heading(node.pages)
        yield self._phrases(node.pages)
        yield "Other pages"

    def _name_of(self, column: int) -> str:
        """Return a page's title if at most two pages have it, else the usual text of its links."""
        title = self._site.titles[column] if column < len(self._site) else ""
        anchors, counts = np.unique(self._anchors_to[[column]].data, return_counts=True)
        counts[counts <= self._anchor_uses[anchors] / 2] = 0
        anchor = self._site.texts[anchors[counts.argmax()]] if counts.any() else ""
        is_own = self._title_counts[title] <= 2 and not _UNREADABLE.search(title)
        return title if is_own else anchor or title

    def _list_heading(self, pages: Integers) -> str:
        """Return the heading of a list of parallel links that is much the same as the section."""
        groups, shared = np.unique(self._site.groups[pages].indices, return_counts=True)
        fits = 2 * shared / (len(pages) + self._group_sizes[groups]) >= tuning.NEARLY_ALL
        headings = (self._site.texts[at] for at in self._site.group_headings[groups[fits]])
        # A heading over many lists, such as "See also", names none of them.
        return next((h for h in headings if h and self._heading_uses[_without_numbers(h)] < 3), "")


def _without_numbers(text: str) -> str:
    return re.sub(r"\d+", "", text)


def _shorten(label: str) -> str:
    label = label.strip(" ¶§#:»›>") or label
    return label if len(label) <= _LONGEST_LABEL else label[: _LONGEST_LABEL - 1].rstrip() + "…"
