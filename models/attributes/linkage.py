"""Average-link clustering, in which two fields of one form are kept apart."""

from collections.abc import Collection, Sequence

import numpy as np

from formgrove.models.arrays import Floats
from formgrove.models.attributes import tuning


def link(similarities: Floats, forms: Sequence[Collection[int]], least: float) -> list[list[int]]:
    """Merge the closest groups of items while they are `least` alike. Return the groups.

    `forms` gives the forms that each item is in, and so its weight. Groups that meet in many forms
    are never merged. `similarities` is square, and is overwritten.

    >>> alike = np.array([[1, 0.9, 0.8], [0.9, 1, 0.5], [0.8, 0.5, 1]])
    >>> link(alike, [{1}, {1}, {2}], least=0.4)
    [[0, 2], [1]]
    """
    groups = {at: [at] for at in range(len(forms))}
    held = [set(some) for some in forms]
    np.fill_diagonal(similarities, 0)
    nearest = similarities.argmax(axis=1)
    while len(groups) > 1:
        one = int(similarities[np.arange(len(forms)), nearest].argmax())
        other = int(nearest[one])
        if similarities[one, other] < least:
            break
        sizes = len(held[one]), len(held[other])
        if meet_often(held[one], held[other]):
            similarities[one, other] = similarities[other, one] = 0
        else:
            mean = (sizes[0] * similarities[one] + sizes[1] * similarities[other]) / sum(sizes)
            similarities[one] = similarities[:, one] = mean
            similarities[other] = similarities[:, other] = similarities[one, one] = 0
            groups[one] += groups.pop(other)
            held[one] |= held[other]
        stale = (nearest == one) | (nearest == other)
        stale[[one, other]] = True
        nearest[stale] = similarities[stale].argmax(axis=1)
    return [sorted(group) for group in groups.values()]


def meet_often(forms: set[int], others: set[int]) -> bool:
    """Whether two groups are in so many of the same forms that they must ask for two things."""
    return len(forms & others) > tuning.MOST_CLASHES * min(len(forms), len(others))
