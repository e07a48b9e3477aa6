"""How well found sections match known ones."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Sequence

_Path = tuple[Hashable, ...]


def hierarchical_f(
    true_paths: Iterable[Sequence[Hashable]],
    found_paths: Iterable[Sequence[Hashable]],
    *,
    smallest: int = 5,
) -> float:
    """Return each true section's best F1 over all found sections, weighted by its size.

    A path lists one page's sections, outermost first. True sections count at every depth, if
    they have `smallest` pages or more. The score is 0 when none has.

    >>> hierarchical_f([["a"]] * 5 + [["b"]] * 5, [[7]] * 5 + [[]] * 5)
    0.5
    """
    true_sizes: Counter[_Path] = Counter()
    found_sizes: Counter[_Path] = Counter()
    shared: defaultdict[_Path, Counter[_Path]] = defaultdict(Counter)
    for true_path, found_path in zip(true_paths, found_paths, strict=True):
        found = _sections_on(found_path)
        found_sizes.update(found)
        for true in _sections_on(true_path):
            true_sizes[true] += 1
            shared[true].update(found)
    counted = {true: size for true, size in true_sizes.items() if size >= smallest}
    total = 0.0
    for true, size in counted.items():
        f1 = (2 * both / (size + found_sizes[other]) for other, both in shared[true].items())
        total += size * max(f1, default=0.0)
    return total / sum(counted.values()) if counted else 0.0


def _sections_on(path: Sequence[Hashable]) -> list[_Path]:
    return [tuple(path[: depth + 1]) for depth in range(len(path))]
