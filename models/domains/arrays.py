"""Names for the array types of this package."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.floating[Any]]
Integers: TypeAlias = NDArray[np.integer[Any]]
Sparse: TypeAlias = Any
"""A `scipy.sparse.csr_array`. scipy ships no types."""

UNASSIGNED = -1
TINY = 1e-12
"""Keeps a vector of no words at zero, where dividing by its length would give NaN."""
