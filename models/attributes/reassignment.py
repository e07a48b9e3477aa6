"""Moving each field to the group that suits it best, once the groups are known.

Clustering compares fields two at a time, and never undoes a merge. Known groups say more: how
common each is, and which tends to follow which in a form, as a car's model follows its make.
"""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from scipy import sparse

from formgrove.models.arrays import Floats, Integers, Sparse
from formgrove.models.attributes import tuning
from formgrove.models.attributes.linkage import meet_often


def reassign(
    groups: Sequence[Sequence[int]],
    similarities: Floats,
    factors: Floats,
    forms: Sequence[Sequence[int]],
) -> list[list[int]]:
    """Return better groups of the same distinct fields. One that suits no group is left alone.

    `similarities` and `factors` are square, as `ProfileIndex` gives them. Each of `forms` lists
    its fields in order. Time and memory are those of the square.

    Here field 3 is hardly like field 1, but stands where that one usually does:

    >>> alike = np.eye(4) + np.array([[0] * 4, [0, 0, 0, 0.1], [0] * 4, [0, 0.1, 0, 0]])
    >>> reassign([[0], [1], [2], [3]], alike, np.ones((4, 4)), [[0, 1, 2]] * 5 + [[0, 3, 2]])
    [[0], [1, 3], [2]]
    """
    n_fields = len(similarities)
    counts = np.bincount(np.concatenate(forms), minlength=n_fields).astype(np.float32)
    earlier = [field for form in forms for field in form[:-1]]
    later = [field for form in forms for field in form[1:]]
    follows = sparse.csr_array(
        (np.ones(len(later), np.float32), (earlier, later)), (n_fields, n_fields)
    )
    holders: dict[int, set[int]] = defaultdict(set)
    for number, form in enumerate(forms):
        for field in form:
            holders[field].add(number)

    for _ in range(tuning.REASSIGNMENT_ROUNDS):
        labels = np.empty(n_fields, np.int64)
        for label, group in enumerate(groups):
            labels[group] = label
        scores = _scores(labels, counts, similarities, factors, follows, len(forms))
        groups = _best_groups(scores, labels, holders)
    return sorted(map(sorted, groups))


def _scores(
    labels: Integers,
    counts: Floats,
    similarities: Floats,
    factors: Floats,
    follows: Sparse,
    n_forms: int,
) -> Floats:
    """Return how well each field suits each group. One sighting of it is left out of its own."""
    fields = np.arange(len(labels))
    is_in = sparse.csr_array((np.ones_like(counts), (fields, labels)))
    members = sparse.csr_array((counts, (fields, labels)))
    sizes = members.sum(axis=0)

    alike = similarities @ members / sizes
    own_total = alike[fields, labels] * sizes[labels] - similarities.diagonal()
    alike[fields, labels] = own_total / np.maximum(sizes[labels] - 1, 1)

    usual = sum(_usual_beside(pairs, is_in, labels) for pairs in (follows, follows.T))
    place = usual / counts[:, None] * (factors @ members / sizes)
    place *= alike >= tuning.LEAST_FOR_PLACE
    commonness = (2 * sizes / n_forms) ** tuning.COMMONNESS_POWER
    return np.asarray((alike + tuning.PLACE_WEIGHT * place) * commonness)


def _usual_beside(pairs: Sparse, is_in: Sparse, labels: Integers) -> Floats:
    """Return how often each group stands beside the groups that each field stands beside.

    `pairs[a, b]` counts the forms in which field `b` is next to field `a`, on one side of it.
    """
    neighbours = pairs.T @ is_in
    between_groups = neighbours.T @ is_in
    shares = neighbours * (1 / (between_groups.sum(axis=1) + tuning.PLACE_SMOOTHING))
    usual = (shares @ between_groups).toarray()
    usual[np.arange(len(labels)), labels] -= shares.sum(axis=1)
    return np.asarray(usual)


def _best_groups(scores: Floats, labels: Integers, holders: dict[int, set[int]]) -> list[list[int]]:
    """Let fields pick groups, the surest first, unless their forms have that group already.

    A field that scores too low to move can still stay, once the others have picked.
    """
    scores[scores < tuning.LEAST_TO_MOVE] = 0
    scores[np.arange(len(labels)), labels] += 1e-3
    fields, offered = scores.nonzero()
    order = np.argsort(-scores[fields, offered], kind="stable")
    groups: dict[int, list[int]] = defaultdict(list)
    held: dict[int, set[int]] = defaultdict(set)
    unplaced = set(range(len(labels)))
    for field, group in zip(fields[order].tolist(), offered[order].tolist(), strict=True):
        if field in unplaced and not meet_often(holders[field], held[group]):
            unplaced.remove(field)
            groups[group].append(field)
            held[group] |= holders[field]
    return [*groups.values(), *([field] for field in sorted(unplaced))]
