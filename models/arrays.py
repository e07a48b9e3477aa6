"""Names for the array types that the models' steps pass to each other."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.floating[Any]]
Integers: TypeAlias = NDArray[np.integer[Any]]
Mask: TypeAlias = NDArray[np.bool_]
Sparse: TypeAlias = Any
"""A `scipy.sparse.csr_array`. scipy ships no types."""

UNASSIGNED = -1
"""In an array of clusters, sections or parents: there is none."""
TINY = 1e-12
"""Keeps a vector of no words at zero, where dividing by its length would give NaN."""
