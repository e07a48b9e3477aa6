"""Splitting a very large set of pages by *sketches*, which are short spectral embeddings.

In such a set two sampled pages rarely share a link, so their sparse vectors can't be compared.
"""

import numpy as np

from formgrove.models.arrays import UNASSIGNED, Floats, Integers, Sparse
from formgrove.models.graphs.louvain import louvain
from formgrove.models.sections import tuning
from formgrove.models.sections.matrices import membership


def sketched_parts(
    vectors: Sparse, members: Sparse, sample: Integers, random: np.random.Generator
) -> Integers:
    """Return a part for each row of `members`: cluster a sample by sketch, and attach the rest."""
    units = _unit_rows(members @ _sketch(vectors, random))
    weights = np.maximum(units[sample] @ units[sample].T, 0)
    np.fill_diagonal(weights, 0)
    centres = _unit_rows(membership(louvain(weights, random)) @ units[sample])
    # A unit that is like nothing has an empty sketch, and makes a part of its own in the sample.
    centres = centres[centres.any(axis=1)]
    if not len(centres):
        return np.full(len(units), UNASSIGNED)
    return np.where(units.any(axis=1), (units @ centres.T).argmax(axis=1), UNASSIGNED)


def _sketch(vectors: Sparse, random: np.random.Generator) -> Floats:
    """Approximate the leading eigenvectors of the modularity matrix, by power iteration.

    scikit-learn's `randomized_svd` needs the matrix itself, which is n × n and never formed.
    """
    own = vectors.multiply(vectors).sum(axis=1)[:, None]
    degrees = (vectors @ vectors.sum(axis=0))[:, None] - own
    shares = degrees / max(degrees.sum(), 1e-12)
    sketch: Floats = random.standard_normal(
        (vectors.shape[0], tuning.SKETCH_DIMENSIONS), dtype=np.float32
    )
    for _ in range(tuning.SKETCH_POWER_STEPS):
        basis = np.linalg.qr(sketch)[0]
        sketch = vectors @ (vectors.T @ basis) - own * basis - degrees @ (shares.T @ basis)
    return sketch


def _unit_rows(rows: Floats) -> Floats:
    scaled: Floats = rows / np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1e-12)
    return scaled
