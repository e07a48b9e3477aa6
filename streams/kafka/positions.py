"""How far a partition has been read, in a form that shows whether it is still the same one."""

import zlib
from collections.abc import Awaitable, Callable, Mapping
from typing import NamedTuple, TypeAlias

from faust.types import Message

UNREAD = "unread"
"""The checksum of a position at a partition's start, which no message comes before."""


class Position(NamedTuple):
    """The next offset to read, with a checksum of the message before it.

    A partition that was truncated, restored or created again has another message there. A group's
    commit carries the checksum as its metadata, which other programs' commits leave empty.
    """

    offset: int
    checksum: str = UNREAD


Positions: TypeAlias = Mapping[int, Position]
"""By partition."""

StoredPositions: TypeAlias = Callable[[Positions], Awaitable[Positions]]
"""Takes the positions that a consumer group has committed, and gives those that a store holds."""


def checksum_of(key: bytes | None, value: bytes | None) -> str:
    return str(zlib.crc32(value or b"", zlib.crc32(key or b"")))


def position_after(message: Message) -> Position:
    return Position(message.offset + 1, checksum_of(message.key, message.value))
