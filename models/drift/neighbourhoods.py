"""The sources that are on the same topic as a given one, told by their meanings alone."""

from collections.abc import Sequence
from functools import cache

import numpy as np
from threadpoolctl import ThreadpoolController

from formgrove.models.arrays import Floats, Mask
from formgrove.models.meaning.vectors import Centre, unpack

_CORE_SOURCES = 10
# A neighbour is at least this near to the core, as a share of how near the core's sources are.
_NEAR_ENOUGH = 0.6
# Caps a core's similarity. A tighter core shares a template, which the rest of its topic may not.
_TIGHTEST = 0.7
_SOURCES_FOR_CENTRE = 100

_thread_pools = cache(ThreadpoolController)


def neighbourhoods(meanings: Sequence[bytes], n_last: int) -> Mask:
    """Return a row for each of the last `n_last` sources, which flags all those on its topic.

    A source and its nearest few form a *core*. Its neighbourhood is every source about as near to
    the core's mean as the core's own members are. The order of arrival is not used, so testing
    whether neighbours arrived late is unbiased. There must be at least ten meanings.
    """
    # On a busy machine, BLAS's threads spend several times the work in waiting for one another.
    with _thread_pools().limit(limits=1, user_api="blas"):
        return _flag_neighbours(unpack(meanings), n_last)


def _flag_neighbours(vectors: Floats, n_last: int) -> Mask:
    vectors = Centre.of(vectors[:: 1 + len(vectors) // _SOURCES_FOR_CENTRE]).remove_from(vectors)
    similarities = vectors[-n_last:] @ vectors.T
    cores = similarities.argpartition(-_CORE_SOURCES, axis=1)[:, -_CORE_SOURCES:]
    sums = vectors[cores].sum(axis=1)
    products, squares = sums @ vectors.T, np.square(sums).sum(axis=1, keepdims=True)
    cosines = products / np.sqrt(squares + 1e-6)
    # A source of the core is compared with the rest of it.
    own = np.take_along_axis(products, cores, axis=1)
    own = (own - 1) / np.sqrt((squares - 2 * own + 1).clip(1e-6))
    np.put_along_axis(cosines, cores, own, axis=1)
    typical = np.median(own, axis=1, keepdims=True).clip(max=_TIGHTEST)
    return np.asarray(cosines >= _NEAR_ENOUGH * typical)
