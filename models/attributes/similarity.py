"""How alike two fields are, from 0 to 1."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from formgrove.models.arrays import Floats
from formgrove.models.attributes import tuning
from formgrove.models.attributes.profiles import Profile, Shape, Weights


class ProfileIndex:
    """Compares a field with many others at once."""

    def __init__(self, profiles: Sequence[Profile]) -> None:
        self._words = _TermIndex([profile.words for profile in profiles])
        self._options = _TermIndex([profile.options for profile in profiles])
        self._shapes = shape_factors([profile.shape for profile in profiles])

    def similarities(self, profile: Profile) -> Floats:
        """Either words or options can show that fields are alike, and both show it better."""
        words = self._words.cosines(profile.words)
        options = tuning.OPTIONS_WEIGHT * self._options.cosines(profile.options)
        return np.asarray((words + options - words * options) * self._shapes[profile.shape])


def shape_factors(shapes: Sequence[Shape]) -> dict[Shape, Floats]:
    """Return, for a field of each shape, what scales its similarity to fields of these shapes.

    A box and a list can ask for the same thing, but a lone checkbox takes no value.
    """
    other = tuning.OTHER_SHAPE_WEIGHT
    factors: dict[Shape, dict[Shape, float]] = {
        "box": {"box": 1, "list": other},
        "list": {"box": other, "list": 1},
        "switch": {"switch": 1},
    }
    return {
        shape: np.array([row.get(s, 0) for s in shapes], np.float32)
        for shape, row in factors.items()
    }


class _TermIndex:
    def __init__(self, vectors: Sequence[Weights]) -> None:
        self._size = len(vectors)
        holders: dict[str, dict[int, float]] = defaultdict(dict)
        for at, vector in enumerate(vectors):
            for term, weight in vector.items():
                holders[term][at] = weight
        self._holders = {
            term: (np.array([*found]), np.array([*found.values()], np.float32))
            for term, found in holders.items()
        }

    def cosines(self, vector: Weights) -> Floats:
        total = np.zeros(self._size, np.float32)
        for term, weight in vector.items():
            if found := self._holders.get(term):
                total[found[0]] += weight * found[1]
        return total
