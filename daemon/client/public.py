"""`formgrove.Client`."""

import re
from collections.abc import Iterable, Iterator, Mapping
from typing import TYPE_CHECKING, TypeVar, Unpack, cast

import msgspec

from formgrove.daemon.answers.assignments import Assignment, AssignmentList
from formgrove.daemon.answers.attributes import QueryRequests
from formgrove.daemon.answers.changes import ChangeList, SourceChangeList
from formgrove.daemon.answers.domains import DomainList, TopicList
from formgrove.daemon.answers.filters import Filters
from formgrove.daemon.answers.search import SearchBy, SearchResults
from formgrove.daemon.answers.sources import SourceDetail, SourceList
from formgrove.daemon.client import http, rows
from formgrove.daemon.client.paging import P, changes_in_parts, in_parts

if TYPE_CHECKING:
    from formgrove.daemon.client.records import AnyRecord

T = TypeVar("T")


class Client:
    """A client of a running daemon. Rows are plain dicts, so `pandas.DataFrame` takes any list.

    It waits for as long as the daemon answers 429, and for a minute through 408, 502, 503 and 504.
    Any other failure raises `ClientError`. It holds no connection, so threads can share it.
    """

    def __init__(self, url: str = http.DEFAULT_URL, token: str | None = None) -> None:
        if token and not re.fullmatch(r"[!-~]+", token := token.strip()):
            raise ValueError("a token is ASCII, with no spaces")
        self._http = http.Client(url, token)

    def sources(
        self, *, fields: bool = False, **filters: Unpack[Filters]
    ) -> Iterator[rows.ListedSource]:
        """Yield the sources that pass every filter, by id. `fields` adds what each form sends."""
        parts = self._list("/v1/sources", SourceList, filters, fields=fields)
        return (_plain(source) for part in parts for source in part.sources)

    def source(self, source_id: int) -> rows.SourceDetail:
        """Return one source in full. An id that turned out to be another source gives that one."""
        return _plain(self._get(f"/v1/sources/{source_id:d}", SourceDetail))

    def search(self, q: str, *, by: SearchBy = "words", limit: int = 20) -> list[rows.NearSource]:
        """Return the sources that match every word, or are nearest in meaning, the best first."""
        return _plain(self._get("/v1/search", SearchResults, q=q, by=by, limit=limit).sources)

    def requests(self, domain: int, values: Mapping[str, object]) -> Iterator[rows.SourceRequest]:
        """Yield a request for each of a domain's sources that can take the query. None is sent."""
        path, body = f"/v1/domains/{domain:d}/queries", {"values": values}
        parts = in_parts(lambda **part: self._http.call("POST", path, QueryRequests, part, body))
        return (_plain(request) for part in parts for request in part.requests)

    def domains(self) -> list[rows.DomainSummary]:
        """Return every domain, the largest first."""
        return _plain(self._get("/v1/domains", DomainList).domains)

    def topics(self) -> list[rows.DomainSummary]:
        """Return every topic of the tree, each followed by those within it."""
        return _plain(self._get("/v1/topics", TopicList).topics)

    def pages(self, **filters: Unpack[Filters]) -> Iterator[rows.Assignment]:
        """Yield the assignment of each page whose main source passes every filter, by URL."""
        parts = self._list("/v1/assignments", AssignmentList, filters)
        return (_plain(page) for part in parts for page in part.assignments)

    def lookup(self, url: str) -> rows.Assignment:
        """Return a stored page's assignment."""
        return _plain(self._get("/v1/pages", Assignment, url=url))

    def post(self, records: Iterable["AnyRecord"]) -> list[rows.Result]:
        """Store records, and return a result for each once all are on disk.

        A record is a dict with `url` and `html`, or comes from `formgrove.read_files`.
        """
        from formgrove.daemon.client.records import store_records

        return _plain(list(store_records(self._http, records, http.logger.warning)))

    def classify(self, records: Iterable["AnyRecord"]) -> list[rows.Result]:
        """Return what `post` would, and store nothing. A source that is not stored has no id."""
        from formgrove.daemon.client.records import classify_records

        return _plain(list(classify_records(self._http, records, http.logger.warning)))

    def changes(self, cursor: str | None = None, *, follow: bool = False) -> Iterator[rows.Change]:
        """Yield each page's latest change: all, or those after a change's `cursor` or after "now".

        With `follow`, it then waits for more, and never ends.
        """
        parts = changes_in_parts(self._http, ChangeList, cursor, follow)
        return (_plain(change) for part in parts for change in part.changes)

    def source_changes(
        self, cursor: str | None = None, *, follow: bool = False
    ) -> Iterator[rows.SourceChange]:
        """Yield each source's latest change, as `changes` does for pages."""
        parts = changes_in_parts(self._http, SourceChangeList, cursor, follow)
        return (_plain(change) for part in parts for change in part.changes)

    def _get(self, path: str, answer: type[T], **query: object) -> T:
        return self._http.call_patiently("GET", path, answer, query)

    def _list(self, path: str, answer: type[P], filters: Filters, **query: object) -> Iterator[P]:
        # The daemon ignores a parameter that it doesn't know, so a misspelt one would list all.
        if unknown := sorted(filters.keys() - Filters.__annotations__):
            known = ", ".join(Filters.__annotations__)
            raise TypeError(f"there is no filter {unknown[0]!r}; the filters are {known}")
        return in_parts(lambda **part: self._get(path, answer, **filters, **query, **part))


def _plain(answer: object) -> T:  # type: ignore[type-var]
    return cast(T, msgspec.to_builtins(answer))
