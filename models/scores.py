"""How well a clustering agrees with known classes. A cluster of -1 or None means unassigned.

scikit-learn has neither of these two scores, which are the CAFC paper's.
"""

import math
from collections import Counter
from collections.abc import Hashable, Iterable


def entropy(classes: Iterable[Hashable], clusters: Iterable[Hashable]) -> float:
    """Return each cluster's class entropy in bits, weighted by its size. Lower is better.

    The unassigned form one cluster.

    >>> entropy("aabb", [0, 0, 0, 0])
    1.0
    """
    overlaps, class_sizes, cluster_sizes = _contingency(classes, clusters)
    bits = (n * math.log2(cluster_sizes[cluster] / n) for (_, cluster), n in overlaps.items())
    return math.fsum(bits) / class_sizes.total()


def f_measure(classes: Iterable[Hashable], clusters: Iterable[Hashable]) -> float:
    """Return each class's best F1 over all clusters, weighted by its size. Higher is better.

    The unassigned belong to no cluster.

    >>> f_measure("aabb", [0, 0, -1, -1])
    0.5
    """
    overlaps, class_sizes, cluster_sizes = _contingency(classes, clusters)
    best = dict.fromkeys(class_sizes, 0.0)
    for (known, cluster), n in overlaps.items():
        if cluster is not None:
            best[known] = max(best[known], 2 * n / (class_sizes[known] + cluster_sizes[cluster]))
    return math.fsum(best[known] * n for known, n in class_sizes.items()) / class_sizes.total()


def _contingency(
    classes: Iterable[Hashable], clusters: Iterable[Hashable]
) -> tuple[Counter[tuple[Hashable, Hashable]], Counter[Hashable], Counter[Hashable]]:
    known = list(classes)
    found = [None if cluster == -1 else cluster for cluster in clusters]
    if not known or len(known) != len(found):
        raise ValueError(f"cannot score {len(found)} assignments against {len(known)} answers")
    return Counter(zip(known, found, strict=True)), Counter(known), Counter(found)
