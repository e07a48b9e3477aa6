"""Reading a list or a change feed from cursor to cursor."""

from collections.abc import Callable, Iterator
from itertools import chain, product
from typing import Protocol, TypeVar

from formgrove.daemon.answers.changes import AnyChangeList, ChangeList
from formgrove.daemon.client.http import Client


class Part(Protocol):
    next_cursor: str | None


P = TypeVar("P", bound=Part)

_ROWS_PER_PART = 1000
_WAIT_SECONDS = 30


def in_parts(ask: Callable[..., P]) -> Iterator[P]:
    """Yield a list's parts. `ask` takes `cursor` and `limit`, and is called as each is wanted."""
    cursor = None
    while True:
        part = ask(cursor=cursor, limit=_ROWS_PER_PART)
        yield part
        if (cursor := part.next_cursor) is None:
            return


def joined(parts: Iterator[P], *lists: str) -> P:
    """Return the first part, with the named lists of all later parts added to its own."""
    whole = next(parts)
    for part, name in product(parts, lists):
        getattr(whole, name).extend(getattr(part, name))
    whole.next_cursor = None
    return whole


def changes_in_parts(
    client: Client, feed: type[AnyChangeList], cursor: str | None, follow: bool
) -> Iterator[AnyChangeList]:
    """Give a feed's parts until the reader has caught up, or with `follow` for ever."""
    path = "/v1/changes" if feed is ChangeList else "/v1/changes/sources"

    def parts(cursor: str | None, more: bool = True) -> Iterator[AnyChangeList]:
        while more or follow:
            query = {"cursor": cursor, "wait": _WAIT_SECONDS * follow}
            part = client.call_patiently("GET", path, feed, query)
            yield part
            cursor, more = part.next_cursor, part.more

    if cursor == "now":  # That is the time of this call, and not when a part is first wanted.
        first = client.call_patiently("GET", path, feed, {"cursor": cursor})
        return chain([first], parts(first.next_cursor, first.more))
    return parts(cursor)
