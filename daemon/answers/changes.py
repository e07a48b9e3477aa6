"""The change feeds' answers."""

from typing import TypeVar

from msgspec import Struct

from formgrove.daemon.answers.assignments import State
from formgrove.daemon.kinds import Access, Kind, Origin


class ChangedSource(Struct):
    id: int
    state: State
    domain: int | None
    score: float | None
    provisional: bool = False
    topics: list[int] = []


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
    topics: list[int] = []
    sections: list[int] = []
    generation: int
    at: str
    cursor: str


class ChangeList(Struct):
    """`next_cursor` is never null. While `more` is true, the reader has not caught up."""

    changes: list[Change]
    next_cursor: str
    more: bool


class SourceChange(Struct, kw_only=True):
    """A source from `at` on, or its removal. One that turned out to be another is removed, and
    names that one as its `successor`. `url` and `title` are of a page that showed it then."""

    id: int
    removed: bool
    successor: int | None
    site: str
    state: State | None = None
    domain: int | None = None
    domain_label: str | None = None
    score: float | None = None
    provisional: bool = False
    topics: list[int] = []
    kind: Kind | None = None
    language: str | None = None
    access: Access | None = None
    origin: Origin | None = None
    method: str | None = None
    action: str | None = None
    url_template: str | None = None
    url: str | None = None
    title: str | None = None
    generation: int
    at: str
    cursor: str


class SourceChangeList(Struct):
    """`next_cursor` is never null. While `more` is true, the reader has not caught up."""

    changes: list[SourceChange]
    next_cursor: str
    more: bool


AnyChangeList = TypeVar("AnyChangeList", ChangeList, SourceChangeList)
