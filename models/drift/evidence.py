"""Significance tests of recent sources against earlier ones.

Each returns a surprise: -log10 of a one-sided p-value. scipy.stats has both tests, but it is slow
to import, and slow per call for a test that runs on many terms at each reading.
"""

import math
from collections.abc import Sequence
from functools import lru_cache

import numpy as np


@lru_cache(maxsize=1 << 14)
def surprise_of_rise(recent: int, n_recent: int, earlier: int, n_earlier: int) -> float:
    """Fisher's exact test, with the tail bounded from above by a geometric series."""
    if recent * n_earlier <= earlier * n_recent:
        return 0.0
    log_chance = (
        _log_choose(n_recent, recent)
        + _log_choose(n_earlier, earlier)
        - _log_choose(n_recent + n_earlier, recent + earlier)
    )
    ratio = (n_recent - recent) * earlier / ((recent + 1) * (n_earlier - earlier + 1))
    return max(0.0, (math.log1p(-ratio) - log_chance) / math.log(10))


def surprise_of_fall(recent: Sequence[float], earlier: Sequence[float]) -> float:
    """The Mann-Whitney test. Its normal approximation errs on the safe side in the tail."""
    ordered, n, m = np.sort(earlier), len(recent), len(earlier)
    beaten = (ordered.searchsorted(recent, "left") + ordered.searchsorted(recent, "right")) / 2
    z = (n * m / 2 - beaten.sum()) / math.sqrt(n * m * (n + m + 1) / 12)
    return -math.log10(max(math.erfc(z / math.sqrt(2)) / 2, 1e-300)) if z > 0 else 0.0


def _log_choose(n: int, k: int) -> float:
    return math.lgamma(n + 1) - math.lgamma(k + 1) - math.lgamma(n - k + 1)
