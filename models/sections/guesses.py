"""Claims that no markup makes: those guessed from URLs, and from how pages link."""

import re

import numpy as np
from scipy import sparse

from formgrove.models.arrays import UNASSIGNED, Integers, Mask
from formgrove.models.sections import tuning
from formgrove.models.sections.matrices import membership, menu_items
from formgrove.models.sections.repeated_links import find_menu_breadcrumbs
from formgrove.models.sections.site import Site
from formgrove.models.sections.statements import Claim, folders_above, readable
from formgrove.models.sections.tokens import (
    listed_token,
    placed_link_token,
    repeated_link_token,
    token_of,
)
from formgrove.models.sections.ways_up import infer_parents

_EXTENSION = re.compile(r"\.\w{3,5}$")
# Unless a page stands for it, such a folder is a year, an item's id, or a prefix as in `/p/17`.
_NO_NAME = re.compile(r"/(?:\d+|[a-z])/$")


class Guesses:
    """Adds its claims to the site's statements."""

    def __init__(self, site: Site, firsts: Integers, is_aside: Mask) -> None:
        self._site, self._claims = site, site.statements.claims
        self._nodes: list[int] = [*site.nodes.tolist(), *site.unfetched.tolist()]
        self.folder_names: dict[int, str] = {}
        self.shares: dict[int, float] = {}
        """For each page with a list, how far the list's entries are that page's alone."""
        self._signs = site.statements.signs
        self._add_folders()
        self._add_ways_up()
        self._add_listings(firsts, is_aside)

    def _add_folders(self) -> None:
        """Put each page under its folders. The page `maps.html` stands for the folder `maps/`."""
        pages = list(zip(self._site.keys, self._nodes, strict=False))
        stems = {_EXTENSION.sub("", key): node for key, node in pages}
        linked, heads = set(self._nodes), {}
        for key, node in pages:
            folders = folders_above(key)[: None if "?" in key else -1]
            for folder in folders:
                if folder not in heads:
                    heads[folder] = stems.get(folder[:-1]) or token_of(folder[:-1])
                    self.folder_names[heads[folder]] = readable(folder.split("/")[-2])
            folders = [f for f in folders if heads[f] in linked or not _NO_NAME.search(f)]
            line = [*map(heads.__getitem__, folders), node]
            for at, (folder, head) in enumerate(zip(folders, line, strict=False)):
                claim: Claim = ("folder" if head in linked else "folder with no page", head)
                self._claims[claim].update(line[at + 1 :])
                self._signs[token_of(folder)] = claim

    def _add_ways_up(self) -> None:
        """Put each page that has no marked breadcrumb under the steps of an unmarked one."""
        site, nodes, marked = self._site, self._nodes, self._site.statements.with_trail
        parents = infer_parents(site.places)
        links = site.places.tocoo()
        is_up = parents[links.row] == links.col
        ups = (links.col[is_up], links.data[is_up])
        for parent, place in set(zip(*(column.tolist() for column in ups), strict=True)):
            self._signs[placed_link_token(nodes[parent], place)] = "way up", nodes[parent]
        for page in np.flatnonzero(parents != UNASSIGNED).tolist():
            line = [page]
            while parents[line[-1]] not in (UNASSIGNED, *line) and len(line) <= tuning.MOST_LEVELS:
                line.append(int(parents[line[-1]]))
            for above in line[1:] if nodes[page] not in marked else ():
                self._claims["way up", nodes[above]].add(nodes[page])
        steps = find_menu_breadcrumbs(site.repeats, len(site))
        for page, above, position in zip(*(column.tolist() for column in steps), strict=True):
            if nodes[page] not in marked:
                self._claims["way up", nodes[above]].add(nodes[page])
                self._signs[repeated_link_token(nodes[above], position)] = "way up", nodes[above]

    def _add_listings(self, firsts: Integers, is_aside: Mask) -> None:
        """Put the entries of a list under its first page. The longer list has more of a claim."""
        site, count = self._site, len(self._site)
        is_entry = ~menu_items(site.places)
        is_entry[:count] &= ~is_aside
        series = membership(np.where(is_aside, UNASSIGNED, firsts), count)
        lists = sparse.csr_array((series @ (site.places > 0)).sign().multiply(is_entry))
        lists.eliminate_zeros()
        fetched = lists[:, :count]
        lengths = np.diff(fetched.indptr).astype(np.float32)
        lengths[lengths > tuning.SITE_WIDE_SHARE * count] = 0
        totals = np.maximum(lengths @ lists, 1)
        shares = fetched @ (1 / totals[:count])
        heads = np.flatnonzero(
            (shares >= tuning.LEAST_LISTING_SHARE) & (lengths > tuning.SMALLEST_SECTION)
        )
        # A page has one parent. If it links back to several pages that list it, those are its tags.
        rare = heads[is_entry[heads]]
        mutual = fetched[rare].multiply(site.links[:, rare].T > 0).sum(axis=0)
        totals[:count][mutual > 1] = np.inf
        for page in heads.tolist():
            entries = lists.indices[lists.indptr[page] : lists.indptr[page + 1]]
            entries = entries[lengths[page] / totals[entries] >= tuning.LEAST_LISTING_SHARE]
            members = {self._nodes[entry] for entry in entries[entries < count].tolist()}
            self._claims["listing", self._nodes[page]] = members
            self.shares[self._nodes[page]] = float(shares[page])
            for entry in entries[entries >= count].tolist():
                self._signs[listed_token(self._nodes[entry])] = "listing", self._nodes[page]
