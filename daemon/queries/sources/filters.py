"""The filters of every list and export: checking their values, and turning them into SQL."""

import json
from typing import Any, get_args

from sqlite_utils import Database

from formgrove.daemon.answers.filters import Filters, language_code
from formgrove.daemon.errors import NotFound, UserError
from formgrove.daemon.kinds import Access, Kind
from formgrove.daemon.queries.sites.listing import site_name
from formgrove.daemon.queries.sources.summaries import KIND
from formgrove.daemon.queries.topics.domains import domain_of, successor_of
from formgrove.daemon.store.pages.crawls import crawl_id_of
from formgrove.daemon.store.state import read_state
from formgrove.daemon.store.topics.steering import topics_under
from formgrove.streams.decoding.dates import parse_date
from formgrove.streams.errors import Unreadable

CONDITIONS = {
    "domain": "a.domain_id = :domain",
    "topic": f"a.topic_id IN ({topics_under(':topic')})",
    "site": "sites.name = :site",
    "crawl": """EXISTS (SELECT 1 FROM source_pages AS p CROSS JOIN crawl_pages USING (page_id)
        WHERE p.source_id = sources.id AND crawl_id = :crawl)""",
    "kind": f"{KIND} = :kind",
    "access": "shown.access = :access",
    "language": "sources.language = :language",
    "min_score": "a.score >= :min_score",
    "max_score": "a.score <= :max_score",
    "since": "first_seen >= :since",
    "before": "first_seen < :before",
    "seen_since": "last_seen >= :seen_since",
}
"""Each filter's SQL, on the tables of `source_summaries`."""
_FEW_ROWS = 500
_ASSIGNED = (
    "SELECT source_id FROM assignments AS a INDEXED BY {} WHERE domain_set = :domain_set AND"
)
_CANDIDATES = {
    "domain": _ASSIGNED.format("assignments_by_domain"),
    "topic": _ASSIGNED.format("assignments_by_topic"),
    **dict.fromkeys(("min_score", "max_score"), _ASSIGNED.format("assignments_by_score")),
    **dict.fromkeys(("language", "since", "before", "seen_since"), "SELECT id FROM sources WHERE"),
    "access": f"SELECT source_id FROM source_pages AS shown WHERE kind IN {get_args(Kind)} AND",
}
"""With a filter's condition added, each finds from an index at least the sources that pass it."""
_OF_A_KIND = """SELECT id FROM sources WHERE kind = :kind
    UNION ALL SELECT source_id FROM source_pages WHERE kind = :kind"""
_CHOICES = {"kind": get_args(Kind), "access": get_args(Access)}


def filter_values(db: Database, filters: Filters) -> dict[str, Any]:
    """Return the filters that are given, each with its value as the store has it."""
    values = {}
    for name, value in filters.items():
        if value is not None:
            try:
                values[name] = _stored_form(db, name, value)
            except NotFound:
                raise
            except (ValueError, Unreadable, UserError) as error:
                raise UserError(f"`{name}` can't be used: {error}") from None
    return values


def few_candidates(db: Database, values: dict[str, Any]) -> str | None:
    """Return, as JSON, the ids of the few sources that may pass, if some filter leaves only few.

    Otherwise a list is best read in its own order, since it soon finds enough that pass.
    """
    queries = [f"{_CANDIDATES[name]} {CONDITIONS[name]}" for name in values if name in _CANDIDATES]
    given = values | {"domain_set": read_state(db).domain_set}
    for query in (*queries, _OF_A_KIND) if "kind" in values else queries:
        ids = [id_ for (id_,) in db.execute(f"{query} LIMIT {_FEW_ROWS}", given)]
        if len(ids) < _FEW_ROWS:
            return json.dumps(ids)
    return None


def _stored_form(db: Database, name: str, value: Any) -> object:
    match name:
        case "domain":
            return domain_of(db, value)
        case "topic":
            return successor_of(db, value)
        case "crawl":
            return crawl_id_of(db, value)
        case "site":
            return site_name(value)
        case "language":
            return language_code(value)
        case "since" | "before" | "seen_since":
            return parse_date(value, name)
        case "kind" | "access":
            if (word := value.strip().lower()) not in _CHOICES[name]:
                raise ValueError(f"{value[:100]!a} is not one of {', '.join(_CHOICES[name])}")
            return word
    return value
