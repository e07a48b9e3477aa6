"""The filters of every list and export: checking their values, and turning them into SQL."""

from typing import Any, get_args

from sqlite_utils import Database

from formgrove.daemon.answers.filters import Filters, language_code
from formgrove.daemon.errors import NotFound, UserError
from formgrove.daemon.kinds import Access, Kind
from formgrove.daemon.queries.domains import domain_of, successor_of
from formgrove.daemon.queries.sites import site_name
from formgrove.daemon.queries.sources import KIND
from formgrove.daemon.store.steering import topics_under
from formgrove.streams.decoding.dates import parse_date
from formgrove.streams.errors import Unreadable

CONDITIONS = {
    "domain": "a.domain_id = :domain",
    "topic": f"a.topic_id IN ({topics_under(':topic')})",
    "site": "sites.name = :site",
    "kind": f"{KIND} = :kind",
    "access": "shown.access = :access",
    "language": "sources.language = :language",
    "min_score": "a.score >= :min_score",
    "max_score": "a.score <= :max_score",
    "since": "first_seen >= :since",
    "before": "first_seen < :before",
}
"""Each filter's SQL, on the tables of `source_summaries`."""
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


def _stored_form(db: Database, name: str, value: Any) -> object:
    match name:
        case "domain":
            return domain_of(db, value)
        case "topic":
            return successor_of(db, value)
        case "site":
            return site_name(value)
        case "language":
            return language_code(value)
        case "since" | "before":
            return parse_date(value, name)
        case "kind" | "access":
            if (word := value.strip().lower()) not in _CHOICES[name]:
                raise ValueError(f"{value[:100]!a} is not one of {', '.join(_CHOICES[name])}")
            return word
    return value
