"""Reading a list or a change feed from cursor to cursor."""

from collections.abc import Callable, Iterator
from typing import Protocol, TypeVar


class Part(Protocol):
    @property
    def next_cursor(self) -> str | None: ...


P = TypeVar("P", bound=Part)

_ROWS_PER_PART = 1000


def in_parts(ask: Callable[..., P]) -> Iterator[P]:
    """Yield a list's parts. `ask` takes `cursor` and `limit`, and is called as each is wanted."""
    cursor = None
    while True:
        part = ask(cursor=cursor, limit=_ROWS_PER_PART)
        yield part
        if (cursor := part.next_cursor) is None:
            return
