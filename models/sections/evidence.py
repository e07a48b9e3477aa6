"""Weighing all that a site says of its structure, into one tree of its pages."""

from collections import defaultdict
from itertools import chain

import numpy as np
from scipy import sparse

from formgrove.models.arrays import Sparse
from formgrove.models.sections import tuning
from formgrove.models.sections.guesses import Guesses
from formgrove.models.sections.matrices import menu_items, weigh_by_idf
from formgrove.models.sections.modularity import cohesion
from formgrove.models.sections.series import copies, first_pages
from formgrove.models.sections.site import Site
from formgrove.models.sections.stated_tree import StatedTree
from formgrove.models.sections.statements import Claim, template_node
from formgrove.models.sections.tokens import token_of
from formgrove.models.sections.tuning import Evidence


class Structure:
    """What a site states of itself. Until `weigh` is called, that is only its home page."""

    def __init__(self, site: Site) -> None:
        self._site = site
        self._nodes: list[int] = site.nodes.tolist()
        self.tree = StatedTree(self._nodes)
        self.homes = _home_nodes(site)
        self.lists: dict[int, str] = {}
        """The nodes that are lists by tag, author or date."""
        self.repeats: set[int] = set()
        """The pages that only continue or copy another."""
        self.folder_names: dict[int, str] = {}

    def weigh(self) -> None:
        """Gather every claim, and apply them to the tree from the weightiest down."""
        site, nodes = self._site, self._nodes
        firsts = first_pages(site)
        later = {nodes[page]: nodes[first] for page, first in enumerate(firsts) if page != first}
        self._set_lists_aside(later)
        aside = {*self.homes, *self.lists}
        guesses = Guesses(site, firsts, np.isin(site.nodes, [*aside]))
        self.folder_names = guesses.folder_names
        aside.update(site.outside.tolist())
        claims = {
            (evidence, head): kept
            for (evidence, head), members in site.statements.claims.items()
            if head not in aside and (kept := members - aside - {head})
        }
        words = weigh_by_idf(site.terms)
        weights = self._weights(claims, guesses.shares, words)

        for node in later.keys() - aside:
            self._add_repeat(node, later[node])
        for claim in sorted(
            claims, key=lambda claim: (-weights[claim], -len(claims[claim]), claim)
        ):
            if weights[claim] >= tuning.LEAST_WEIGHT:
                members = claims[claim] | {later.get(node, node) for node in claims[claim]}
                self._apply(claim[0], later.get(claim[1], claim[1]), members)
        for pages in copies(site, words):
            self._join_copies({nodes[page] for page in pages} - aside)
        self._group_by_template(aside)

    def _set_lists_aside(self, later: dict[int, int]) -> None:
        said = self._site.statements
        # A blog's only author is linked from every post, to the home page or to "About".
        in_menu = set(self._site.nodes[menu_items(self._site.links)].tolist())
        # A shop's links to its categories may say `rel=tag`, but those head breadcrumbs.
        heads = {n for n, uses in said.names.items() if uses.total() >= tuning.SMALLEST_SECTION}
        self.lists = {n: said.linked_lists[n] for n in said.linked_lists.keys() - in_menu - heads}
        self.lists |= said.lists
        self.lists |= {node: by for node in later if (by := self.lists.get(later[node]))}
        self.homes |= {node for node in later if later[node] in self.homes}
        self.lists = {node: by for node, by in self.lists.items() if node not in self.homes}

    def _weights(
        self, claims: dict[Claim, set[int]], shares: dict[int, float], words: Sparse
    ) -> dict[Claim, float]:
        """Add up the trust in each claim and in weaker ones that agree. Double it for like pages.

        Only words are compared, since links would bear out any claim that came from them.
        """
        page_of = {node: page for page, node in enumerate(self._nodes)}
        rows = [[page_of[n] for n in members if n in page_of] for members in claims.values()]
        starts, pages = np.cumsum([0, *map(len, rows)]), np.fromiter(chain(*rows), np.int32)
        entries = (np.ones(len(pages), np.float32), pages, starts)
        inside, by_chance = cohesion(words, sparse.csr_array(entries, (len(rows), len(page_of))))
        enough = np.minimum(by_chance, tuning.FULL_COHESION * (1 - by_chance)) + 1e-9
        alike = ((inside - by_chance) / enough).clip(0, 1).tolist()
        trust: defaultdict[int, dict[Claim, float]] = defaultdict(dict)
        for evidence, head in claims:
            share = shares[head] if evidence == "listing" else 1
            trust[head][evidence, head] = share * tuning.TRUST[evidence]
        return {
            claim: (1 + support)
            * sum(
                each * len(members & claims[other])
                for other, each in trust[claim[1]].items()
                if each <= trust[claim[1]][claim]
            )
            / len(members)
            for (claim, members), support in zip(claims.items(), alike, strict=True)
        }

    def _apply(self, evidence: Evidence, head: int, members: set[int]) -> None:
        said = self._site.statements

        def is_fixed(node: int) -> bool:
            if evidence == "folder with no page":
                # The folder of all products doesn't take in the categories that stand outside it.
                return node in self.tree.pages and node not in members
            # Links alone don't move a section that has its own name or folder.
            is_stated = node in said.names or ("folder", node) in said.claims
            return is_stated and evidence in ("way up", "listing")

        # A menu names only an item's first page, and means the whole of its section.
        self.tree.adopt(head, members, whole=evidence == "nested menu", is_fixed=is_fixed)

    def _add_repeat(self, node: int, original: int) -> None:
        if self.tree.adopt(original, {node}, whole=True):
            self.repeats.add(node)

    def _join_copies(self, group: set[int]) -> None:
        """Put the copies of an item with the one of them that the site has filed most deeply."""
        paths = [self.tree.path(node) for node in sorted(group)]
        for path in sorted(paths, key=lambda path: -len({*path} - group))[:1]:
            original = next(node for node in path if node in group)
            for node in sorted(group - {original}):
                self._add_repeat(node, original)

    def _group_by_template(self, aside: set[int]) -> None:
        """Put together the pages that are still nowhere, and whose bodies share a class."""
        said = self._site.statements
        for name, users in sorted(said.templates.items(), key=lambda t: (-len(t[1]), t[0])):
            members = {node for node in users if self.tree.is_alone(node)} - aside
            is_site_wide = len(users) > tuning.SITE_WIDE_SHARE * len(self._nodes)
            if len(members) >= tuning.FEWEST_IN_TEMPLATE and not is_site_wide:
                self.tree.adopt(head := template_node(name), members)
                said.signs[head], said.claims["template", head] = ("template", head), members


def _home_nodes(site: Site) -> set[int]:
    """Return the page whose folder holds all others, and the first step of nearly all trails."""
    shortest = min(site.keys, key=len)
    homes = {token_of(shortest.partition("/")[0])}
    if all(f"{key.partition('?')[0]}/".startswith(f"{shortest}/") for key in site.keys):
        homes.add(token_of(shortest))
    steps = site.statements.first_steps
    enough = tuning.SITE_WIDE_SHARE * max(steps.total(), len(site) / 2)
    return homes | {node for node, count in steps.items() if count > enough}
