"""A mapping of bounded size, which forgets its oldest items."""

from collections import OrderedDict
from collections.abc import Callable
from typing import Generic, TypeVar

Value = TypeVar("Value")

# About what Python spends on an item, beside its text and bytes.
_ITEM_BYTES = 400


class Recent(Generic[Value]):
    """Keep the items that were put last, in about `most_bytes`.

    >>> recent = Recent(2000, len)
    >>> for key in "abc":
    ...     recent.put(key, bytes(500))
    >>> "a" in recent, recent.pop_newest()[0], len(recent)
    (False, 'c', 1)
    """

    def __init__(self, most_bytes: int, size_of: Callable[[Value], int]) -> None:
        self._items: OrderedDict[str, Value] = OrderedDict()
        self._room = most_bytes
        self._size_of = size_of

    def __len__(self) -> int:
        return len(self._items)

    def __contains__(self, key: str) -> bool:
        return key in self._items

    def get(self, key: str) -> Value | None:
        return self._items.get(key)

    def put(self, key: str, value: Value) -> None:
        """Make this the newest item."""
        self.discard(key)
        self._items[key] = value
        self._room -= self._cost(key, value)
        while self._room < 0:
            self._room += self._cost(*self._items.popitem(last=False))

    def discard(self, key: str) -> None:
        if key in self._items:
            self._room += self._cost(key, self._items.pop(key))

    def pop_newest(self) -> tuple[str, Value]:
        key, value = self._items.popitem()
        self._room += self._cost(key, value)
        return key, value

    def _cost(self, key: str, value: Value) -> int:
        return _ITEM_BYTES + len(key) + self._size_of(value)
