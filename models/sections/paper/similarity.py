"""The similarity of pages (Lin, Yu, Han and Liu, section 3).

Each term of the paper's sum is a cosine, so the sum is one dot product of long sparse vectors.
The functions here return those vectors, a row to a page, and never the n × n products.
"""

import numpy as np
from scipy import sparse

from formgrove.models.arrays import UNASSIGNED, Floats, Integers, Mask, Sparse
from formgrove.models.sections.site import Site

SITE_WIDE_SHARE = 0.8


class Similarity:
    """SIM of equation 2, weighed afresh for each set of pages."""

    def __init__(self, site: Site, *, parallel_weight: float, text_weight: float) -> None:
        terms = [
            (co_citation(site), 1.0),
            (bibliographic_coupling(site), 1.0),
            (parallel_link_similarity(site), parallel_weight),
            (content_similarity(site), text_weight),
        ]
        self._terms = [(features, weight) for features, weight in terms if weight]

    def vectors(self, pages: Integers) -> Sparse:
        """Return rows whose dot products are the similarities of `pages`.

        IDF is counted among these pages, so what holds a section together does not blur its parts.
        """
        blocks = [_shared(features[pages]) * weight**0.5 for features, weight in self._terms]
        return sparse.hstack(blocks, format="csr", dtype=np.float32)


def co_citation(site: Site) -> Sparse:
    """Pages are alike when the same pages link to them. A page counts as citing itself."""
    cited_by = _without_menu_items((site.links.T > 0).tocsr(), site)
    return cited_by + sparse.eye_array(len(site), dtype=np.float32, format="csr")


def bibliographic_coupling(site: Site) -> Sparse:
    """Pages are alike when they link to the same URLs, fetched or not."""
    return site.targets


def parallel_link_similarity(site: Site) -> Sparse:
    """Pages are alike when the same groups of parallel links list them."""
    return _without_menu_items(site.groups, site)


def content_similarity(site: Site) -> Sparse:
    """Pages are alike when they use the same stems."""
    return site.terms


def menu_items(links: Sparse) -> Mask:
    """Return whether nearly every page links to each target."""
    cited = np.bincount(links.indices, minlength=links.shape[1])
    return np.asarray(cited > SITE_WIDE_SHARE * links.shape[0])


def _without_menu_items(features: Sparse, site: Site) -> Sparse:
    """Standing in the same menu on every page says nothing of what two pages are about."""
    kept = features.astype(np.float32)
    kept.data[np.repeat(menu_items(site.links), np.diff(kept.indptr))] = 0
    kept.eliminate_zeros()
    return kept


def inverse_frequency(pages_with_feature: Integers, pages: int) -> Floats:
    """Return IDF, which is zero for a feature of every page."""
    return np.log(pages / np.maximum(pages_with_feature, 1)).astype(np.float32)


def unit_rows(matrix: Sparse) -> Sparse:
    """Scale each row to length 1. Empty rows stay empty."""
    lengths = np.sqrt(matrix.multiply(matrix).sum(axis=1))
    scale = np.repeat(1 / np.maximum(lengths, 1e-12), np.diff(matrix.indptr))
    values = (matrix.data * scale).astype(np.float32)
    return sparse.csr_array((values, matrix.indices, matrix.indptr), shape=matrix.shape)


def membership(parts: Integers, count: int | None = None) -> Sparse:
    """Return parts × pages. Multiplying by it sums the rows of each part."""
    pages = np.flatnonzero(parts != UNASSIGNED)
    shape = (int(parts.max()) + 1 if count is None else count, len(parts))
    places = (parts[pages].astype(np.int32), pages.astype(np.int32))
    return sparse.csr_array((np.ones(len(pages), np.float32), places), shape=shape)


def pairwise(vectors: Sparse) -> Floats:
    """Return all similarities of a bounded number of rows."""
    # Sparse products cost the square of a column's length, so BLAS takes the long columns.
    is_long = np.bincount(vectors.indices, minlength=vectors.shape[1]) > 20 + vectors.shape[0] / 20
    long, short = vectors[:, is_long].toarray(), vectors[:, ~is_long]
    products: Floats = long @ long.T + (short @ short.T).toarray()
    return products


def _shared(features: Sparse) -> Sparse:
    """Weigh by IDF, scale to length 1, and drop the columns that tell no two pages apart."""
    count = features.shape[0]
    columns, frequency = _used_columns(features)
    values = features.data * inverse_frequency(frequency, count)[columns]
    entries = (values, columns.astype(np.int32), features.indptr)
    weighted = sparse.csr_array(entries, shape=(count, len(frequency)))
    return unit_rows(weighted)[:, (frequency > 1) & (frequency < count)]


def _used_columns(features: Sparse) -> tuple[Integers, Integers]:
    """Number the columns in use. Return each entry's number, and the entries in each column."""
    # Counting is quicker than sorting, but would cost a small section the whole site's columns.
    if features.nnz < features.shape[1] / 4:
        return np.unique(features.indices, return_inverse=True, return_counts=True)[1:]
    frequency = np.bincount(features.indices)
    numbers = np.cumsum(frequency > 0, dtype=np.int32) - 1
    return numbers[features.indices], frequency[frequency > 0]
