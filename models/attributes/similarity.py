"""How alike two fields are, from 0 to 1."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from formgrove.models.arrays import Floats
from formgrove.models.attributes import tuning
from formgrove.models.attributes.profiles import Profile, Weights, lists_numbers

_NO_OVERLAP = 0.01


class ProfileIndex:
    """Compares a field with many others at once."""

    def __init__(self, profiles: Sequence[Profile]) -> None:
        self._words = _TermIndex([profile.words for profile in profiles])
        self._options = _TermIndex([profile.options for profile in profiles])
        self._shapes = np.array([profile.shape for profile in profiles], str)
        self._ends = np.array([profile.end for profile in profiles], str)
        self._concepts = np.array([profile.concept for profile in profiles], str)
        self._has_options = np.array([bool(profile.options) for profile in profiles], bool)
        self._is_amount = np.array([*map(_is_amount, profiles)], bool)

    def similarities(self, profile: Profile) -> Floats:
        """Either words or options can show that fields are alike, and both show it better.

        Lists with no option in common, such as "Fuel type" and "Seller type", are less alike.
        """
        words = self._words.cosines(profile.words)
        options = tuning.OPTIONS_WEIGHT * self._options.cosines(profile.options)
        if profile.options:
            words[self._has_options & (options < _NO_OVERLAP)] *= tuning.OTHER_OPTIONS_WEIGHT
        alike = words + options - words * options
        if profile.concept and profile.kind != "codes":  # Two codes may be of different things.
            same = self._concepts == profile.concept
            alike[same] += tuning.CONCEPT_WEIGHT * (1 - alike[same])
        return np.asarray(alike * self.factors(profile))

    def factors(self, profile: Profile) -> Floats:
        """Return what scales a field's similarity to each of the others.

        A box and a list can ask for the same thing, but a lone checkbox takes no value. The two
        ends of a range differ, and neither is the same as one exact number. Nor is a price a
        mileage, however alike their lists.
        """
        is_switch = (self._shapes == "switch") | (profile.shape == "switch")
        has_no_end = (self._ends == "") | (not profile.end)
        has_no_end &= ~(self._is_amount | _is_amount(profile))
        is_unknown = (self._concepts == "") | (not profile.concept)
        by_shape = np.maximum(self._shapes == profile.shape, tuning.OTHER_SHAPE_WEIGHT * ~is_switch)
        by_end = np.maximum(self._ends == profile.end, tuning.NO_END_WEIGHT * has_no_end)
        is_same = self._concepts == profile.concept
        by_concept = np.maximum(is_same, tuning.NO_CONCEPT_WEIGHT * is_unknown)
        return np.asarray(by_shape * by_end * by_concept, np.float32)


def compare_all(profiles: Sequence[Profile]) -> tuple[Floats, Floats]:
    """Return the similarity of each pair, and the factor that has scaled it."""
    index = ProfileIndex(profiles)
    return np.array([*map(index.similarities, profiles)]), np.array([*map(index.factors, profiles)])


def _is_amount(profile: Profile) -> bool:
    return profile.kind == "amounts" or lists_numbers(profile.options)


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
