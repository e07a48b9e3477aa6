"""Every page or source that passes a filter, one at a time."""

from collections.abc import Iterator
from typing import NamedTuple

from sqlite_utils import Database

from formgrove.daemon.answers.assignments import Assignment
from formgrove.daemon.answers.sources import SourceSummary
from formgrove.daemon.queries.assignments import assignment_of
from formgrove.daemon.queries.domains import successor_of
from formgrove.daemon.queries.sites import site_name
from formgrove.daemon.queries.sources import source_summaries
from formgrove.daemon.store.state import read_state


class Filter(NamedTuple):
    domain: int | None = None
    site: str | None = None
    min_score: float | None = None
    max_score: float | None = None
    since: float | None = None
    before: float | None = None


_EVERYTHING = Filter()
_CONDITIONS = {
    "domain": "a.domain_id = :domain",
    "site": "sites.name = :site",
    "min_score": "a.score >= :min_score",
    "max_score": "a.score <= :max_score",
    "since": "first_seen >= :since",
    "before": "first_seen < :before",
}


def all_sources(db: Database, wanted: Filter) -> Iterator[SourceSummary]:
    return source_summaries(db, *_where(db, wanted))


def all_assignments(db: Database, wanted: Filter = _EVERYTHING) -> Iterator[Assignment]:
    """Yield the assignment of each page that passes the filter.

    A page's domain, score and time first seen are those of its main source.
    """
    state, (where, values) = read_state(db), _where(db, wanted)
    rows = db.execute(
        f"""SELECT pages.id FROM pages JOIN sites ON sites.id = pages.site_id
        LEFT JOIN sources ON sources.id =
            (SELECT source_id FROM source_pages WHERE page_id = pages.id ORDER BY rank LIMIT 1)
        LEFT JOIN assignments AS a ON a.domain_set = :set AND a.source_id = sources.id
        WHERE {where} ORDER BY url""",
        {"set": state.domain_set, **values},
    )
    return (assignment_of(db, state, page_id) for (page_id,) in rows)


def _where(db: Database, wanted: Filter) -> tuple[str, dict[str, object]]:
    values = {name: value for name, value in wanted._asdict().items() if value is not None}
    if wanted.domain is not None:
        values["domain"] = successor_of(db, wanted.domain)
    if wanted.site is not None:
        values["site"] = site_name(wanted.site)
    return " AND ".join(_CONDITIONS[name] for name in values) or "TRUE", values
