"""Pages that count as one: the numbered pages of a list, and one item under several URLs."""

import re
from collections import defaultdict
from collections.abc import Iterator

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from formgrove.models.arrays import Integers, Sparse
from formgrove.models.pages.site_names import title_parts
from formgrove.models.sections import tuning
from formgrove.models.sections.site import Site

_PAGE_NUMBER = re.compile(r"(?:[^\W\d]+ ?)?\W{0,2}\d{1,5}\W{0,2}")
_PAGE_IN_URL = re.compile(
    r"/page[/-]?\d+$|[?&]\w*(?:paged?|start|offset)(?::int)?=\d+", re.IGNORECASE
)
_LETTERS = re.compile(r"[^\W\d]+")
_MOST_COPIES = 20
_FEWEST_UNNUMBERED = 10


def first_pages(site: Site) -> Integers:
    """Return, for each page, the first page of its series. A page in none gets itself."""
    count = len(site)
    by_url: dict[tuple[str, ...], int] = {}
    pairs = [
        (page, by_url.setdefault((_PAGE_IN_URL.sub("", key), *_LETTERS.findall(title)[:1]), page))
        for page, (key, title) in enumerate(zip(site.keys, site.titles, strict=True))
    ]
    # "Next" and "previous" join many pages of one title, unless it is the site's own.
    _, titles, sizes = np.unique(site.title_tokens, return_inverse=True, return_counts=True)
    source, target = site.links.multiply(site.links.T > 0).nonzero()
    is_long = (sizes >= _FEWEST_UNNUMBERED) & (sizes < count / 4)
    is_long[titles[np.argmin([len(key) for key in site.keys])]] = False
    is_turn = (titles[source] == titles[target]) & is_long[titles[source]]
    pairs += zip(source[is_turn], target[is_turn], strict=True)
    ends = np.array([*pairs, *_turned_pages(site)]).T
    joined = sparse.csr_array((np.ones(ends.shape[1]), tuple(ends)), shape=(count, count))
    series = connected_components(joined, directed=False)[1]
    cited = np.bincount(site.links.indices, minlength=count)
    order = np.lexsort((-cited, np.array([len(key) for key in site.keys])))
    return np.asarray(order[np.unique(series[order], return_index=True)[1]][series])


def _turned_pages(site: Site) -> Iterator[tuple[int, int]]:
    """Yield the pairs of pages with like titles that a link such as "2" or "Page 2" joins."""
    is_number = np.array([bool(_PAGE_NUMBER.fullmatch(text)) for text in site.texts])
    at = np.flatnonzero(is_number[site.anchors.data] & (site.anchors.indices < len(site)))
    sources = np.searchsorted(site.anchors.indptr, at, "right") - 1
    columns = (sources, site.anchors.indices[at], site.anchors.data[at])
    for *pair, anchor in zip(*(column.tolist() for column in columns), strict=True):
        # "Chapter 2" and "Item 7" are whole titles, where "Page 2" only adds to one.
        naming = {*_LETTERS.findall(site.texts[anchor].casefold())}
        words = ({*_LETTERS.findall(site.titles[page].casefold())} - naming for page in pair)
        fewer, more = sorted(words, key=len)
        if fewer and fewer <= more and len(more - fewer) <= (0 if naming else 2):
            yield pair[0], pair[1]


def copies(site: Site, words: Sparse) -> Iterator[list[int]]:
    """Yield the groups of pages whose titles start alike, and that have much the same words."""
    by_title = defaultdict(list)
    for page, title in enumerate(site.titles):
        by_title[tuple(title_parts(title)[:1])].append(page)
    groups = [
        pages for title, pages in by_title.items() if title and 1 < len(pages) <= _MOST_COPIES
    ]
    for pages in groups:
        rows = words[pages]
        count, item = connected_components(rows @ rows.T > tuning.LEAST_COSINE_OF_COPIES, False)
        yield from (np.compress(item == each, pages).tolist() for each in range(count))
