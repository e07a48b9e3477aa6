"""One site's pages, streamed into compact arrays."""

import functools
from array import array
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

import numpy as np
from scipy import sparse

from formgrove.models.arrays import UNASSIGNED, Floats, Integers, Sparse
from formgrove.models.pages.features import PageFeatures
from formgrove.models.sections import tuning
from formgrove.models.sections.matrices import menu_items
from formgrove.models.sections.statements import Statements
from formgrove.models.sections.titles import without_boilerplate
from formgrove.models.sections.tokens import repeated_links, term_weights, token_of, url_token
from formgrove.models.urls import match_key, site_of, site_of_key

_TOKENS_AT_ONCE = 1 << 19
_REMEMBERED_URLS = 1 << 18


class Repeats(NamedTuple):
    """Each second or later link from a page to the same menu item, as parallel arrays."""

    source: Integers
    target: Integers
    """A page's position, or the number of pages plus an unfetched URL's position."""
    position: Integers
    """The link's rank among all those on its page, repeats included."""


@dataclass(frozen=True)
class Site:
    """Everything that clustering reads. Memory is linear in the pages' links and terms."""

    urls: list[str]
    keys: list[str]
    nodes: Integers
    """Each page's token."""
    titles: list[str]
    """Without what most of them share."""
    title_tokens: Integers
    """Of the whole titles."""
    statements: Statements
    language: str
    """The language of most pages."""
    places: Sparse
    """Pages × (pages, then `unfetched`): where a link stands among its page's, counted from 1."""
    links: Sparse
    """The columns of `places` that are pages."""
    anchors: Sparse
    """As `places`: a link's anchor, as a position in `texts`."""
    unfetched: Integers
    """The tokens of the site's URLs that are linked to, and are not among its pages."""
    outside: Integers
    """The tokens of other sites' URLs."""
    repeats: Repeats
    targets: Sparse
    """Pages × every URL linked to, fetched or not. A page counts as a target of its own."""
    target_tokens: Integers
    groups: Sparse
    """Pages × the distinct groups of parallel links that list them."""
    group_headings: Integers
    terms: Sparse
    term_tokens: Integers
    texts: list[str]
    aliases: dict[int, int]

    def __len__(self) -> int:
        return len(self.urls)


def read_site(pages: Iterable[PageFeatures], aliases: Mapping[str, str]) -> Site:
    """Consume `pages` once, holding none of them."""
    redirects = {token_of(alias): token_of(key) for alias, key in aliases.items()}
    own_sites: set[str] = set()
    outside = array("q")

    @functools.lru_cache(maxsize=_REMEMBERED_URLS)
    def token_of_link(url: str) -> int:
        key = match_key(url)
        token = token_of(key)
        if site_of_key(key) not in own_sites:
            outside.append(token)
        return redirects.get(token, token)

    urls, titles, statements = [], [], Statements()
    languages: Counter[str] = Counter()
    own = array("q")
    texts = {"": 0}
    links, repeats, groups, terms = _Rows("i"), _Rows("i"), _Rows("b"), _Rows("f")
    headings: dict[int, int] = {}
    for page in pages:
        urls.append(page.url)
        own_sites.add(site_of(page.url))
        titles.append(page.title)
        languages[page.language] += 1
        own.append(url_token(page.url))
        tokens = [token_of_link(link.url) for link in page.links]
        statements.read(page, own[-1], tokens, token_of_link)
        anchors = {own[-1]: 0}
        for token, link in zip(tokens, page.links, strict=True):
            if token not in anchors:
                anchors[token] = texts.setdefault(link.anchor, len(texts))
        links.add(anchors, anchors.values())
        again = [*repeated_links(page)]
        repeats.add((tokens[link] for link, _ in again), (position for _, position in again))
        for group in page.link_groups:
            members = sorted({tokens[link] for link in group.links})
            # A menu repeated on every page is one piece of evidence.
            if (identity := hash(tuple(members))) not in headings:
                headings[identity] = texts.setdefault(group.heading, len(texts))
                groups.add(members, [1] * len(members))
        weights = term_weights(page)
        terms.add(weights, weights.values())

    own_tokens = np.asarray(own)
    term_tokens, term_matrix = terms.finish()
    _damp_common_terms(term_matrix)
    group_tokens, members_of_groups = groups.finish()
    target_tokens, targets = links.finish()
    # Each row starts with the page itself, so the page gets place 0 and the empty anchor.
    places = np.arange(targets.nnz, dtype=np.int32)
    places -= np.repeat(targets.indptr[:-1], np.diff(targets.indptr))
    page_of_target = _pages_of(target_tokens, own_tokens)
    page_of_member = _pages_of(group_tokens, own_tokens)
    is_unfetched = (page_of_target == UNASSIGNED) & ~np.isin(target_tokens, outside)
    columns = np.where(is_unfetched, len(urls) + is_unfetched.cumsum() - 1, page_of_target)
    count = len(urls) + int(is_unfetched.sum())
    placed = _by_page(_with_values(targets, places), columns, count)
    menu = np.where(menu_items(targets), columns, UNASSIGNED)
    return Site(
        urls=urls,
        keys=[match_key(url) for url in urls],
        nodes=own_tokens,
        titles=without_boilerplate(titles),
        title_tokens=np.array([*map(token_of, titles)], np.int64),
        statements=statements,
        language=max(languages, key=languages.__getitem__, default="en"),
        places=placed,
        links=placed[:, : len(urls)] if count > len(urls) else placed,
        anchors=_by_page(targets, columns, count),
        unfetched=target_tokens[is_unfetched],
        outside=np.unique(outside),
        targets=_with_values(targets, np.ones(targets.nnz, np.float32)),
        target_tokens=target_tokens,
        repeats=_repeats_of_menu_items(repeats, target_tokens, menu),
        groups=_by_page(members_of_groups, page_of_member, len(urls)).T.tocsr(),
        group_headings=np.array(list(headings.values()), np.int32),
        terms=term_matrix,
        term_tokens=term_tokens,
        texts=list(texts),
        aliases=redirects,
    )


class _Rows:
    """A sparse matrix under construction, whose columns are tokens.

    Tokens are numbered a batch at a time, which halves their size and keeps sorting in the cache.
    """

    def __init__(self, typecode: Literal["b", "i", "f"]) -> None:
        self._values: array[Any] = array(typecode)
        self._starts = array("i", [0])
        self._columns = array("i")
        self._waiting = array("q")
        self._batches: list[tuple[slice, Integers]] = []

    def add(self, tokens: Iterable[int], values: Iterable[float]) -> None:
        self._waiting.fromlist(list(tokens))
        self._values.fromlist(list(values))
        self._starts.append(len(self._values))
        if len(self._waiting) >= _TOKENS_AT_ONCE:
            self._number_batch()

    def finish(self) -> tuple[Integers, Sparse]:
        """Return the sorted tokens, and the matrix with a column for each. Call it once."""
        self._number_batch()
        tokens = np.sort(np.concatenate([distinct for _, distinct in self._batches]))
        tokens = np.delete(tokens, np.flatnonzero(tokens[1:] == tokens[:-1]))
        columns = np.asarray(self._columns)
        while self._batches:
            batch, distinct = self._batches.pop()
            columns[batch] = np.searchsorted(tokens, distinct)[columns[batch]]
        entries = (np.asarray(self._values), columns, np.asarray(self._starts))
        return tokens, sparse.csr_array(entries, shape=(len(self._starts) - 1, len(tokens)))

    def _number_batch(self) -> None:
        distinct, columns = np.unique(self._waiting, return_inverse=True)
        self._batches.append((slice(len(self._columns), len(self._values)), distinct))
        self._columns.frombytes(columns.astype(np.int32).tobytes())
        self._waiting = array("q")


def _repeats_of_menu_items(rows: _Rows, target_tokens: Integers, menu: Integers) -> Repeats:
    """`menu` has the number of each target that is a menu item, and else UNASSIGNED."""
    tokens, positions = rows.finish()
    target = menu[np.searchsorted(target_tokens, tokens)][positions.indices]
    source = np.repeat(np.arange(positions.shape[0]), np.diff(positions.indptr))
    kept = (target != UNASSIGNED) & (target != source)
    return Repeats(source[kept], target[kept], positions.data[kept])


def _damp_common_terms(terms: Sparse) -> None:
    """Keep everyday words from drowning the links of a large site.

    The pages that share a word with a page grow in number with the site. Those that share a link
    do not, so undamped, the modularity of any split would fall toward zero.
    """
    shares = tuning.PAGES_OF_A_RARE_TERM / np.bincount(terms.indices)
    least = min(10 * tuning.PAGES_OF_A_RARE_TERM / max(terms.shape[0], 1), 1)
    terms.data *= np.sqrt(shares.clip(least, 1), dtype=np.float32)[terms.indices]


def _with_values(matrix: Sparse, values: Integers | Floats) -> Sparse:
    return sparse.csr_array((values, matrix.indices, matrix.indptr), shape=matrix.shape)


def _pages_of(tokens: Integers, page_tokens: Integers) -> Integers:
    """Return the first page that has each token, or UNASSIGNED."""
    known, first_page = np.unique(page_tokens, return_index=True)
    at = np.searchsorted(known, tokens).clip(max=len(known) - 1)
    return np.where(known[at] == tokens, first_page[at], UNASSIGNED).astype(np.int32)


def _by_page(matrix: Sparse, page_of_column: Integers, count: int) -> Sparse:
    """Keep the non-zero values whose columns are pages, with a column for each page."""
    pages = page_of_column[matrix.indices]
    entries = (matrix.data * (pages != UNASSIGNED), pages.clip(min=0), matrix.indptr.copy())
    kept = sparse.csr_array(entries, shape=(matrix.shape[0], count))
    kept.eliminate_zeros()
    kept.sort_indices()
    return kept
