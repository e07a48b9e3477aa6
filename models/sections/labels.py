"""A front page and a readable label for each section."""

import itertools
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from urllib.parse import unquote

import numpy as np

from formgrove.models.arrays import UNASSIGNED, Integers
from formgrove.models.sections import tuning
from formgrove.models.sections.outline.forest import (
    parents_among,
    roots_of,
    with_unfetched_ancestors,
)
from formgrove.models.sections.paper.steps import Node
from formgrove.models.sections.site import Site
from formgrove.models.sections.titles import distinctive_phrases, without_boilerplate

_LONGEST_LABEL = 80


class Labeller:
    """Names each section after the page that heads it, or else after what its pages share."""

    def __init__(self, site: Site, parents: Integers, keys: list[str]) -> None:
        self._site = site
        self._parents = parents
        self._children = np.bincount(parents + 1, minlength=len(parents) + 1)[1:]
        self._keys = keys
        self._titles = without_boilerplate(site.titles)
        self._title_counts = Counter(self._titles)
        self._cited = np.bincount(site.links.indices, minlength=len(site))
        self._specific_links = (site.links > 0) @ (self._cited < len(site) / 2).astype(np.int32)
        self._group_sizes = np.bincount(site.groups.indices, minlength=site.groups.shape[1])
        self._links_to = site.links.T.tocsr()
        self._anchors_to = site.anchors.T.tocsr()
        self._anchors_to_unfetched = site.unfetched_anchors.T.tocsr()
        anchors = np.append(site.anchors.data, site.unfetched_anchors.data)
        self._anchor_uses = np.bincount(anchors, minlength=len(site.texts))
        self._heading_uses = np.bincount(site.group_headings, minlength=len(site.texts))
        self._phrases = distinctive_phrases(self._titles, site.language)

    def describe(self, nodes: list[Node]) -> Iterator[tuple[int, str]]:
        """Yield each section's front page and label. No label repeats a sibling's or a parent's."""
        taken: defaultdict[int | None, set[str]] = defaultdict(set)
        heads_above: dict[int | None, list[int]] = {None: []}
        for section, node in enumerate(nodes):
            front, heads = self._front_page(node, heads_above[node.parent])
            heads_above[section] = heads_above[node.parent] + [front] * heads
            offers: Iterator[str] = (
                _shorten(offer) for offer in self._offers(node, front, heads) if offer
            )
            first = next(offers)
            numbered = (f"{first} ({number})" for number in itertools.count(2))
            offers = itertools.chain([first], offers, numbered)
            label = next(offer for offer in offers if offer.casefold() not in taken[node.parent])
            taken[node.parent].add(label.casefold())
            taken[section].add(label.casefold())
            yield front, label

    def _front_page(self, node: Node, taken: list[int]) -> tuple[int, bool]:
        """Return a section's front page, and whether that page's name can label the section."""
        pages = node.pages
        for page in pages.tolist() if node.folder else ():
            if self._keys[page] + "/" == node.folder:
                return page, True
        headed = np.bincount(roots_of(parents_among(self._parents, pages)), minlength=len(pages))
        inside = (self._site.links[pages][:, pages] > 0).astype(np.int32)
        mutual = inside.multiply(inside.T).sum(axis=1)
        listed = inside.sum(axis=1)
        lists_most = listed > max(len(pages) / 2, 2 * np.median(listed))
        # A site map lists this section too, among all the others.
        lists_most &= listed > self._specific_links[pages] / 2
        heads_most = headed > len(pages) / 2
        heads_most &= (headed > tuning.FRONT_PAGE_COVER * len(pages)) | (
            (headed >= tuning.SMALLEST_SECTION).sum() < 2
        )
        # A page with most of its children elsewhere heads more than this section.
        parents = parents_among(self._parents, pages)
        children = np.bincount(parents + 1, minlength=len(pages) + 1)[1:]
        heads_most &= children > self._children[pages] / 2
        best = np.lexsort((self._cited[pages], listed, mutual, headed, lists_most, heads_most))[-1]
        if not heads_most[best] and (entrance := self._entrance(node, taken)) != UNASSIGNED:
            return entrance, True
        if heads_most[best] or lists_most[best]:
            return int(pages[best]), not self._stands_in_for_its_parent(pages[best], pages)
        lister, count = self._main_lister(pages)
        if count > tuning.FRONT_PAGE_COVER * len(pages):
            places = self._site.links[[lister]][:, pages]
            best = places.indices[places.data.argmin()]
        return int(pages[best]), False

    def _stands_in_for_its_parent(self, page: int, pages: Integers) -> bool:
        """Whether the section's real head is this page's parent, which has not been fetched."""
        parent = self._parents[page]
        siblings = np.count_nonzero(self._parents[pages] == parent)
        return bool(parent >= len(self._site) and siblings > max(1, self._children[parent] / 2))

    def _entrance(self, node: Node, taken: list[int]) -> int:
        """Return the first page that the whole section links to, and that leads mainly into it."""
        places = self._site.links[node.pages][:, node.pages]
        is_specific = self._cited[node.pages] < len(self._site) / 2
        cited = np.bincount(places.indices, minlength=len(node.pages))
        leads_in = (places > 0) @ is_specific.astype(np.int32)
        fits = (cited >= tuning.FRONT_PAGE_COVER * len(node.pages)) & ~np.isin(node.pages, taken)
        fits &= leads_in > np.maximum(self._specific_links[node.pages] / 2, 1)
        if not 0 < fits.sum() <= len(node.pages) / 4:
            return UNASSIGNED
        # Menus and breadcrumbs put a parent before its children.
        place = np.bincount(places.indices, places.data, len(node.pages))[fits] / cited[fits]
        return int(node.pages[fits][place.argmin()])

    def _unfetched_head(self, pages: Integers) -> str:
        """What links call a page that heads most of the section and has not been fetched."""
        family = with_unfetched_ancestors(self._parents, pages, len(self._site))
        roots = roots_of(parents_among(self._parents, family))[: len(pages)]
        head = family[np.bincount(roots).argmax()] - len(self._site)
        if head < 0 or np.bincount(roots).max() <= len(pages) / 2:
            return ""
        return self._usual_anchor(self._anchors_to_unfetched[[head]].data)

    def _main_lister(self, pages: Integers) -> tuple[int, int]:
        """Return the site's page that links to the most of `pages`, and how many it links to."""
        listers, counts = np.unique(self._links_to[pages].indices, return_counts=True)
        if not len(listers):
            return UNASSIGNED, 0
        best = np.lexsort((-self._specific_links[listers], counts))[-1]
        return int(listers[best]), int(counts[best])

    def _offers(self, node: Node, front: int, heads: bool) -> Iterator[str]:
        if heads:
            yield self._name_of(front)
        if node.folder:
            yield re.sub(r"[-_+]+", " ", unquote(node.folder.split("/")[-2])).strip()
        yield self._unfetched_head(node.pages)
        yield self._list_heading(node.pages)
        lister, count = self._main_lister(node.pages)
        if count > tuning.FRONT_PAGE_COVER * max(len(node.pages) / 2, self._specific_links[lister]):
            yield self._name_of(lister)
        yield self._phrases(node.pages)
        yield self._name_of(front)
        yield self._keys[front]

    def _name_of(self, page: int) -> str:
        """Return a page's title if at most two pages have it, else the usual text of its links."""
        if self._titles[page] and self._title_counts[self._titles[page]] <= 2:
            return self._titles[page]
        return self._usual_anchor(self._anchors_to[[page]].data) or self._titles[page]

    def _usual_anchor(self, uses: Integers) -> str:
        anchors, counts = np.unique(uses, return_counts=True)
        counts[counts <= self._anchor_uses[anchors] / 2] = 0
        return self._site.texts[anchors[counts.argmax()]] if counts.any() else ""

    def _list_heading(self, pages: Integers) -> str:
        """The heading of a list of parallel links that is much the same as the section."""
        groups, shared = np.unique(self._site.groups[pages].indices, return_counts=True)
        headings = self._site.group_headings[groups]
        fit = 2 * shared / (len(pages) + self._group_sizes[groups])
        # A heading over many lists, such as "See also", names none of them.
        fit[(headings == 0) | (self._heading_uses[headings] > 3)] = UNASSIGNED
        return self._site.texts[headings[fit.argmax()]] if (fit >= 0.75).any() else ""


def _shorten(label: str) -> str:
    label = label.rstrip(" ¶§#:") or label
    return label if len(label) <= _LONGEST_LABEL else label[: _LONGEST_LABEL - 1].rstrip() + "…"
