"""The change feed's answers."""

from msgspec import Struct

from formgrove.daemon.answers.assignments import State


class ChangedSource(Struct):
    id: int
    state: State
    domain: int | None
    score: float | None
    provisional: bool = False


class Change(Struct, kw_only=True):
    """A page's assignment from `at` on, or its removal. To resume after it, give its `cursor`."""

    url: str
    removed: bool
    site: str
    searchable: bool = False
    state: State | None = None
    source: int | None = None
    sources: list[ChangedSource] = []
    domain: int | None = None
    domain_label: str | None = None
    score: float | None = None
    provisional: bool = False
    sections: list[int] = []
    generation: int
    at: str
    cursor: str


class ChangeList(Struct):
    """`next_cursor` is never null. While `more` is true, the reader has not caught up."""

    changes: list[Change]
    next_cursor: str
    more: bool
