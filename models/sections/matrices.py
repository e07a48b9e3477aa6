"""Operations on sparse matrices that have a row for each page."""

import numpy as np
from scipy import sparse

from formgrove.models.arrays import UNASSIGNED, Floats, Integers, Mask, Sparse
from formgrove.models.sections import tuning


def menu_items(links: Sparse) -> Mask:
    """Return whether nearly every page links to each target."""
    cited = np.bincount(links.indices, minlength=links.shape[1])
    return np.asarray(cited > tuning.SITE_WIDE_SHARE * links.shape[0])


def inverse_frequency(pages_with_feature: Integers, pages: int) -> Floats:
    """Return IDF, which is zero for a feature of every page."""
    return np.log(pages / np.maximum(pages_with_feature, 1)).astype(np.float32)


def squared_lengths(matrix: Sparse) -> Floats:
    squares = sparse.csr_array((matrix.data**2, matrix.indices, matrix.indptr), shape=matrix.shape)
    return np.asarray(squares.sum(axis=1))


def unit_rows(matrix: Sparse) -> Sparse:
    """Scale each row to length 1. Empty rows stay empty.

    scikit-learn's `normalize` does this too, but would add a second to each rebuild's imports.
    """
    lengths = np.sqrt(squared_lengths(matrix))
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
    """Return the dot product of every pair of rows. The result is dense, so pass few rows."""
    # Sparse products cost the square of a column's length, so BLAS takes the long columns.
    is_long = np.bincount(vectors.indices, minlength=vectors.shape[1]) > 20 + vectors.shape[0] / 20
    long, short = vectors[:, is_long].toarray(), vectors[:, ~is_long]
    products: Floats = long @ long.T + (short @ short.T).toarray()
    return products


def weigh_by_idf(features: Sparse) -> Sparse:
    """Weigh by IDF, scale to length 1, and drop the values that tell no two pages apart."""
    count = features.shape[0]
    columns, frequency = _used_columns(features)
    # The steps work in place, since a site's terms are its largest array.
    values = inverse_frequency(frequency, count)[columns]
    values *= features.data
    entries = (values, columns.astype(np.int32, copy=False), features.indptr.copy())
    weighted = sparse.csr_array(entries, shape=(count, len(frequency)))
    scales = 1 / np.maximum(np.sqrt(squared_lengths(weighted)), 1e-12)
    weighted.data *= np.repeat(scales, np.diff(weighted.indptr))
    weighted.data[(frequency == 1)[columns]] = 0
    weighted.eliminate_zeros()
    return weighted


def _used_columns(features: Sparse) -> tuple[Integers, Integers]:
    """Number the columns in use. Return each entry's number, and the entries in each column."""
    # Counting is quicker than sorting, but would cost a small section the whole site's columns.
    if features.nnz < features.shape[1] / 4:
        return np.unique(features.indices, return_inverse=True, return_counts=True)[1:]
    frequency = np.bincount(features.indices)
    numbers = np.cumsum(frequency > 0, dtype=np.int32) - 1
    return numbers[features.indices], frequency[frequency > 0]
