"""Which of a new clustering's groups carry on the old one's."""

from collections import Counter
from collections.abc import Iterable, Sequence

# Below this share of their members in common, two groups merely overlap.
_LEAST_JACCARD = 0.2


def carry_ids(memberships: Iterable[tuple[Sequence[int], Sequence[int]]]) -> dict[int, int]:
    """Map each new group that carries on to the old group's id.

    Each item gives one member's old groups and new groups, which are several in a hierarchy.
    Members that came or went are left out. The closest pairs are matched first, so the larger
    part of a split keeps the id, and a merged group takes the id of its larger part.

    >>> carry_ids([([7], [0]), ([7], [0]), ([7], [1]), ([9], [2])])
    {2: 9, 0: 7}
    """
    shared: Counter[tuple[int, int]] = Counter()
    old_sizes: Counter[int] = Counter()
    new_sizes: Counter[int] = Counter()
    for (olds, news), count in Counter((tuple(o), tuple(n)) for o, n in memberships).items():
        old_sizes.update(dict.fromkeys(olds, count))
        new_sizes.update(dict.fromkeys(news, count))
        shared.update({(old, new): count for old in olds for new in news})
    jaccard = {
        (old, new): count / (old_sizes[old] + new_sizes[new] - count)
        for (old, new), count in shared.items()
    }
    carried: dict[int, int] = {}
    taken: set[int] = set()
    for old, new in sorted(jaccard, key=lambda pair: (-jaccard[pair], pair)):
        if jaccard[old, new] >= _LEAST_JACCARD and new not in carried and old not in taken:
            carried[new] = old
            taken.add(old)
    return carried
