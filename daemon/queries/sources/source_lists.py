"""Lists of sources, filtered and paged by cursor."""

from typing import Unpack

import msgspec
from sqlite_utils import Database

from formgrove.daemon.answers.filters import Filters
from formgrove.daemon.answers.sources import ListedSource, Order, SourceList
from formgrove.daemon.queries.cursors import id_after
from formgrove.daemon.queries.sites.sections import IN_SECTION, serving_section
from formgrove.daemon.queries.sources.filters import CONDITIONS, few_candidates, filter_values
from formgrove.daemon.queries.sources.summaries import (
    count_sources,
    source_detail,
    source_summaries,
)
from formgrove.daemon.store.state import read_state

# Each source's fields are decoded from its page, and one form may have thousands of options.
_MOST_WITH_FIELDS = 100


def list_sources(
    db: Database,
    *,
    section: int | None = None,
    unassigned: bool = False,
    fields: bool = False,
    count: bool = False,
    order: Order = "oldest",
    cursor: str | None = None,
    limit: int = 100,
    **filters: Unpack[Filters],
) -> SourceList:
    """List the sources that pass every filter. With `fields`, say what each one's form sends."""
    values = filter_values(db, filters)
    few = few_candidates(db, values)
    limit = min(limit, _MOST_WITH_FIELDS) if fields else limit
    # A domain's members are read in the order of its own index.
    key = "a.source_id" if "domain" in values else "sources.id"
    beyond, direction = ("<", "DESC") if order == "newest" else (">", "ASC")
    conditions = {
        "sources.pages > 0": True,
        f"{key} {beyond} :after": cursor,
        f"""sources.id IN
            (SELECT source_id FROM section_counts WHERE pages AND {IN_SECTION})""": section,
        f"{key} IN (SELECT value FROM json_each(:few))": few,
        "a.domain_id IS NULL": unassigned,
        **{CONDITIONS[name]: True for name in values},
    }
    where = " AND ".join(condition for condition, wanted in conditions.items() if wanted)
    values |= {"after": id_after(cursor), "few": few}
    if section:
        values |= zip(("tree", "section"), serving_section(db, section), strict=True)
    found = list(source_summaries(db, where, values, f"{key} {direction} LIMIT {limit + 1}"))
    sources = [source_detail(db, s.id) if fields and s.id else s for s in found[:limit]]
    return SourceList(
        msgspec.convert(sources, list[ListedSource], from_attributes=True),
        str(sources[-1].id) if len(found) > limit else None,
        read_state(db).generation,
        count_sources(db, where, values) if count else msgspec.UNSET,
    )
