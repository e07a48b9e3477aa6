"""One tree of nodes from many claims, of which a weaker one may only refine the stronger."""

from collections import Counter
from collections.abc import Callable, Iterable

from formgrove.models.sections import tuning

ROOT = 0
_DEEPEST = 24


class StatedTree:
    """A parent for each node that some claim has placed. The others lie directly under `ROOT`.

    >>> tree = StatedTree(pages={1, 2, 3, 4})
    >>> tree.adopt(10, {1, 2, 3}), tree.adopt(11, {1, 2}), tree.adopt(12, {3, 4})
    (True, True, False)
    >>> tree.path(2)
    [10, 11, 2]
    """

    def __init__(self, pages: Iterable[int]) -> None:
        self.parents: dict[int, int] = {}
        self.pages = set(pages)
        self._sizes = Counter(self.pages)

    def path(self, node: int) -> list[int]:
        """Return a node's ancestors and itself, outermost first. At most `_DEEPEST`."""
        path = [node]
        while (node := self.parents.get(node, ROOT)) != ROOT and len(path) < _DEEPEST:
            path.append(node)
        return path[::-1]

    def is_alone(self, node: int) -> bool:
        """Whether a node has no parent, and too few pages under it for a section."""
        return self.parents.get(node, ROOT) == ROOT and self._sizes[node] < tuning.SMALLEST_SECTION

    def adopt(
        self,
        head: int,
        members: set[int],
        *,
        whole: bool = False,
        is_fixed: Callable[[int], bool] | None = None,
    ) -> bool:
        """Move `members` under `head`, unless that cuts across the tree. Return whether it did.

        A node moves only down, to a descendant of its parent, and takes its subtree along. It moves
        if nearly all of that subtree's pages are members, or with `whole` if it is one itself.
        It stays if it `is_fixed`.
        """
        paths = [self.path(member) for member in members if member != head]
        above, around = self.parents.get(head, ROOT), self._place_for(head, members, paths)
        if self._sizes[head] <= len(paths) and (above == ROOT or above in self.path(around)):
            above = around
        line = [*(self.path(above) if above != ROOT else []), head]
        if len(line) >= _DEEPEST:
            return False
        tops: Counter[int] = Counter()
        for path in paths:
            # The member's highest ancestor that is not also the head's.
            top = head if head in path else next((n for n in path if n not in line), None)
            if top is not None and len(path) < _DEEPEST:
                tops[top] += path[-1] in self.pages
        moving = [
            top
            for top, n in tops.items()
            if (whole and top in members) or n > tuning.NEARLY_ALL * self._sizes[top]
        ]
        moving = [top for top in moving if top != head and not (is_fixed and is_fixed(top))]
        if 2 * (tops[head] + sum(tops[top] for top in moving)) <= tops.total() - (not tops.total()):
            return False
        self._move(head, above)
        for top in moving:
            self._move(top, head)
        return True

    def _place_for(self, head: int, members: set[int], paths: list[list[int]]) -> int:
        """Return the deepest other node that holds nearly all members, and more than them."""
        paths = [path for path in paths if path[-1] in self.pages]
        held = Counter(node for path in paths if head not in path for node in path[:-1])
        around = [
            node
            for node, count in held.items()
            if count >= tuning.NEARLY_ALL * len(paths)
            and self._sizes[node] > len(paths)
            and node not in members
        ]
        return max(around, key=lambda node: len(self.path(node)), default=ROOT)

    def _move(self, node: int, parent: int) -> None:
        size = self._sizes[node]
        self._sizes.subtract(dict.fromkeys(self.path(node)[:-1], size))
        self.parents[node] = parent
        self._sizes.update(dict.fromkeys(self.path(node)[:-1], size))
