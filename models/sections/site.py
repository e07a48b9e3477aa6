"""One site's pages, streamed into compact arrays."""

from array import array
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from formgrove.models.pages.features import PageFeatures
from formgrove.models.sections.arrays import NONE, Ints, Sparse
from formgrove.models.sections.tokens import term_weights, token_of, url_token


@dataclass(frozen=True)
class Site:
    """Everything that clustering reads. Memory is linear in the pages' links and terms."""

    urls: list[str]
    titles: list[str]
    language: str
    """The language of most pages."""
    links: Sparse
    """Pages × pages: where a link stands among its page's links, counted from 1."""
    anchors: Sparse
    """Pages × pages: a link's anchor, as a position in `texts`."""
    targets: Sparse
    """Pages × every URL linked to, fetched or not. A page counts as a target of its own."""
    target_tokens: Ints
    groups: Sparse
    """Pages × the distinct groups of parallel links that list them."""
    group_headings: Ints
    terms: Sparse
    term_tokens: Ints
    texts: list[str]
    aliases: dict[int, int]

    def __len__(self) -> int:
        return len(self.urls)


def read_site(pages: Iterable[PageFeatures], aliases: Mapping[str, str]) -> Site:
    """Consume `pages` once, holding none of them."""
    redirects = {token_of(alias): token_of(key) for alias, key in aliases.items()}
    urls, titles = [], []
    languages: Counter[str] = Counter()
    own = array("q")
    texts = {"": 0}
    links, groups, terms = _Rows(), _Rows(), _Rows()
    headings: dict[int, int] = {}
    for page in pages:
        urls.append(page.url)
        titles.append(page.title)
        languages[page.language] += 1
        own.append(url_token(page.url))
        tokens = [redirects.get(token := url_token(link.url), token) for link in page.links]
        anchors = {own[-1]: 0}
        for token, link in zip(tokens, page.links, strict=True):
            if token not in anchors:
                anchors[token] = texts.setdefault(link.anchor, len(texts))
        links.add(anchors, anchors.values())
        for group in page.link_groups:
            members = sorted({tokens[link] for link in group.links})
            # A menu repeated on every page is one piece of evidence.
            if (identity := hash(tuple(members))) not in headings:
                headings[identity] = texts.setdefault(group.heading, len(texts))
                groups.add(members, [1] * len(members))
        weights = term_weights(page)
        terms.add(weights, weights.values())

    own_tokens = np.asarray(own)
    places = links.positions()
    target_tokens, targets = links.by_token()
    targets.data[:] = 1
    term_tokens, term_matrix = terms.by_token()
    return Site(
        urls=urls,
        titles=titles,
        language=max(languages, key=languages.__getitem__, default="en"),
        links=links.by_page(own_tokens, places),
        anchors=links.by_page(own_tokens, np.asarray(links.values, np.int32) * (places > 0)),
        targets=targets,
        target_tokens=target_tokens,
        groups=groups.by_page(own_tokens, np.ones(len(groups.tokens), np.int8)).T.tocsr(),
        group_headings=np.array(list(headings.values()), np.int32),
        terms=term_matrix,
        term_tokens=term_tokens,
        texts=list(texts),
        aliases=redirects,
    )


class _Rows:
    """A sparse matrix under construction, whose columns are still tokens."""

    def __init__(self) -> None:
        self.tokens = array("q")
        self.values = array("d")
        self.starts = array("q", [0])

    def add(self, tokens: Iterable[int], values: Iterable[float]) -> None:
        self.tokens.extend(tokens)
        self.values.extend(values)
        self.starts.append(len(self.tokens))

    def positions(self) -> Ints:
        starts = np.asarray(self.starts)
        offsets = np.repeat(starts[:-1], np.diff(starts))
        return np.asarray(np.arange(len(self.tokens)) - offsets, np.int32)

    def by_token(self) -> tuple[Ints, Sparse]:
        tokens = np.unique(self.tokens)
        columns = np.searchsorted(tokens, self.tokens).astype(np.int32)
        entries = (np.array(self.values, np.float32), columns, np.array(self.starts, np.int32))
        return tokens, sparse.csr_array(entries, shape=(len(self.starts) - 1, len(tokens)))

    def by_page(self, page_tokens: Ints, values: Ints) -> Sparse:
        """Keep the non-zero values whose tokens are pages."""
        known, first_page = np.unique(page_tokens, return_index=True)
        at = np.searchsorted(known, self.tokens).clip(max=len(known) - 1)
        pages = np.where(known[at] == self.tokens, first_page[at], NONE).astype(np.int32)
        rows = np.repeat(np.arange(len(self.starts) - 1, dtype=np.int32), np.diff(self.starts))
        kept = (pages != NONE) & (values != 0)
        shape = (len(self.starts) - 1, len(page_tokens))
        return sparse.csr_array((values[kept], (rows[kept], pages[kept])), shape=shape)
