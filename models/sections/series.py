"""Pages that count as one: the numbered pages of a list, and copies under other URLs."""

import re
from dataclasses import replace

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from formgrove.models.arrays import UNASSIGNED, Integers, Sparse
from formgrove.models.sections import tuning
from formgrove.models.sections.matrices import membership
from formgrove.models.sections.site import Repeats, Site
from formgrove.models.sections.titles import without_boilerplate

_PAGE_NUMBER = re.compile(r"(?:[^\W\d]+ ?)?\W{0,2}\d{1,5}\W{0,2}")
_LETTERS = re.compile(r"[^\W\d]+")


def first_pages(site: Site) -> Integers:
    """Return, for each page, the page that represents its series. A page in none gets itself."""
    count = len(site)
    pairs = np.array([*_numbered_links(site), *_copies(site)], np.int64).reshape(-1, 2)
    if not len(pairs):
        return np.arange(count)
    joined = sparse.csr_array((np.ones(len(pairs)), tuple(pairs.T)), shape=(count, count))
    series = connected_components(joined, directed=False)[1]
    cited = np.bincount(site.links.indices, minlength=count)
    order = np.lexsort((np.array([len(url) for url in site.urls]), -cited))
    firsts = order[np.unique(series[order], return_index=True)[1]][series]
    # A long series that lists little else, such as a calendar, is content and may be a section.
    sizes = np.bincount(series)
    members = membership(
        np.where(sizes[series] >= tuning.LONG_SERIES, series, UNASSIGNED), len(sizes)
    )
    listed = (members @ site.links).tocoo()
    is_entry = (series[listed.col] != listed.row) & (cited[listed.col] < count / 2)
    entries = np.bincount(listed.row[is_entry], minlength=len(sizes))
    return np.where(
        ((sizes < tuning.LONG_SERIES) | (entries >= sizes))[series], firsts, np.arange(count)
    )


def fold(site: Site, firsts: Integers) -> Site:
    """Return the site with one page for each series, which has all of the series' links."""
    kept, folded = np.unique(firsts, return_inverse=True)
    if len(kept) == len(site):
        return site
    members = membership(folded)
    # Each later page's links stand after those of the pages before it.
    order = np.lexsort((firsts != np.arange(len(site)), folded))
    lengths = np.diff(site.targets.indptr)[order]
    starts = lengths.cumsum() - lengths
    offsets = np.empty(len(site), np.int32)
    offsets[order] = starts - starts[np.searchsorted(folded[order], folded[order])]
    links = _first_links(site.links, offsets, folded, folded)
    links.setdiag(0)
    links.eliminate_zeros()
    unfetched = np.arange(site.unfetched_links.shape[1])
    source, target, position = site.repeats
    nodes, is_kept = np.append(folded, len(kept) + unfetched), firsts[source] == source
    return replace(
        site,
        urls=[site.urls[page] for page in kept],
        titles=[site.titles[page] for page in kept],
        links=links,
        anchors=site.anchors[kept][:, kept],
        unfetched_links=_first_links(site.unfetched_links, offsets, folded, unfetched),
        unfetched_anchors=site.unfetched_anchors[kept],
        repeats=Repeats(folded[source[is_kept]], nodes[target[is_kept]], position[is_kept]),
        targets=(members @ site.targets).sign(),
        groups=(members @ site.groups).sign(),
        terms=site.terms[kept],
    )


def _numbered_links(site: Site) -> list[tuple[int, int]]:
    """Return the pairs of pages with like titles that a link such as "2" or "Page 2" joins."""
    is_number = np.array([bool(_PAGE_NUMBER.fullmatch(text)) for text in site.texts])
    at = np.flatnonzero(is_number[site.anchors.data])
    if not len(at):
        return []
    sources = np.searchsorted(site.anchors.indptr, at, "right") - 1
    words = [set(_LETTERS.findall(title.casefold())) for title in without_boilerplate(site.titles)]
    pairs = []
    columns = (sources, site.anchors.indices[at], site.anchors.data[at])
    for source, target, anchor in zip(*(column.tolist() for column in columns), strict=True):
        # "Chapter 2" and "Item 7" are whole titles, where "Page 2" only adds to one.
        naming = {*_LETTERS.findall(site.texts[anchor].casefold())}
        fewer, more = sorted((words[source] - naming, words[target] - naming), key=len)
        if (
            fewer
            and fewer <= more
            and len(more - fewer) <= (0 if naming else tuning.MOST_WORDS_ADDED_IN_SERIES)
        ):
            pairs.append((source, target))
    return pairs


def _copies(site: Site) -> list[tuple[int, int]]:
    """Pages with the same title, words and number of links."""
    fingerprints = site.terms @ np.random.default_rng(0).random(site.terms.shape[1], np.float32)
    marks = zip(site.titles, fingerprints.tolist(), np.diff(site.targets.indptr), strict=True)
    first: dict[object, int] = {}
    pairs = ((first.setdefault(mark, page), page) for page, mark in enumerate(marks) if all(mark))
    return [(original, page) for original, page in pairs if original != page]


def _first_links(places: Sparse, offsets: Integers, rows: Integers, columns: Integers) -> Sparse:
    """Merge rows and columns, and keep the earliest place of links that then coincide."""
    shape = (int(rows.max()) + 1, int(columns.max(initial=UNASSIGNED)) + 1)
    counts = np.diff(places.indptr)
    cells = np.repeat(rows * shape[1], counts) + columns[places.indices]
    order = np.argsort(cells, kind="stable")
    cells = cells[order]
    starts = np.flatnonzero(np.diff(cells, prepend=UNASSIGNED))
    earliest = np.minimum.reduceat((places.data + np.repeat(offsets, counts))[order], starts)
    at = tuple(side.astype(np.int32) for side in np.divmod(cells[starts], max(shape[1], 1)))
    return sparse.csr_array((earliest, at), shape=shape)
