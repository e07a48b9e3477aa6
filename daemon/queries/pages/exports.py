"""The assignments of all the pages that pass a filter, by URL."""

import math
from typing import Unpack

from sqlite_utils import Database

from formgrove.daemon.answers.assignments import AssignmentList
from formgrove.daemon.answers.filters import Filters
from formgrove.daemon.queries.pages.assignments import assignment_of
from formgrove.daemon.queries.sources.filters import CONDITIONS, few_candidates, filter_values
from formgrove.daemon.queries.sources.summaries import SHOWN_JOIN
from formgrove.daemon.store.state import read_state

_FEW = "SELECT value FROM json_each(:few)"
_MAIN_SOURCE = f"""SELECT 1 FROM sources {SHOWN_JOIN}
    LEFT JOIN assignments AS a ON a.domain_set = :domain_set AND a.source_id = sources.id
    WHERE sources.id =
        (SELECT source_id FROM source_pages WHERE page_id = pages.id ORDER BY rank LIMIT 1)"""


def list_assignments(
    db: Database, *, cursor: str | None = None, limit: int = 100, **filters: Unpack[Filters]
) -> AssignmentList:
    """List the pages whose URL comes after `cursor`, and whose main source passes the filters."""
    state, values = read_state(db), filter_values(db, filters)
    conditions = ["url > :after"]
    if of_source := [CONDITIONS[name] for name in values if name not in ("site", "crawl")]:
        conditions.append(f"EXISTS ({_MAIN_SOURCE} AND {' AND '.join(of_source)})")
    # Sorting many pages for each part costs more than passing over all URLs once.
    most_to_sort = math.sqrt(limit * state.pages)
    if few := few_candidates(db, values):
        query = f"SELECT total(pages) FROM sources WHERE id IN ({_FEW})"
        [(size,)] = db.execute(query, {"few": few})
        if size <= most_to_sort:
            of_few = f"id IN (SELECT page_id FROM source_pages WHERE source_id IN ({_FEW}))"
            conditions[0], values["few"] = f"+url > :after AND {of_few}", few
    if "crawl" in values:
        of_crawl = "SELECT 1 FROM crawl_pages WHERE page_id = pages.id AND crawl_id = :crawl"
        conditions.append(f"EXISTS ({of_crawl})")
    if "site" in values:
        query = "SELECT id, pages FROM sites WHERE name = :site"
        values["site"], size = db.execute(query, values).fetchone() or (0, 0)
        conditions.append("+site_id = :site" if size > most_to_sort else "site_id = :site")
    rows = db.execute(
        f"SELECT id, url FROM pages WHERE {' AND '.join(conditions)} ORDER BY url LIMIT :rows",
        {**values, "domain_set": state.domain_set, "after": cursor or "", "rows": limit + 1},
    ).fetchall()
    return AssignmentList(
        [assignment_of(db, state, page_id) for page_id, _ in rows[:limit]],
        rows[limit - 1][1] if len(rows) > limit else None,
    )
