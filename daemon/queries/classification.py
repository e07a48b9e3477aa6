"""Where a page would belong, if it were stored."""

from typing import Any, cast

from sqlite_utils import Database

from formgrove.daemon.answers import Assignment, Role, SourceAssignment
from formgrove.daemon.queries.assignments import (
    LABEL_JOINS,
    VERDICT_COLUMNS,
    build_assignment,
    verdict_fields,
)
from formgrove.daemon.store.fetches import Extracted
from formgrove.daemon.store.live import LiveAssigner
from formgrove.daemon.store.sources import find_source
from formgrove.daemon.store.state import read_state
from formgrove.daemon.store.steering import steered
from formgrove.models.domains import Source
from formgrove.models.pages.features import PageFeatures
from formgrove.models.urls import site_of

_STORED = f"""SELECT {VERDICT_COLUMNS} FROM assignments AS a {LABEL_JOINS}
    WHERE a.domain_set = :domain_set AND source_id = :source"""
_MATCHED = f"""SELECT {VERDICT_COLUMNS} FROM (
        SELECT {steered(":source", ":domain_id")}, :score AS score, :runner_up AS runner_up,
            :runner_up_score AS runner_up_score, :terms AS terms
    ) AS a {LABEL_JOINS}"""


def classify(db: Database, live: LiveAssigner, page: Extracted) -> Assignment:
    """A source that the store already knows keeps its id and its domain."""
    state = read_state(db)
    features = PageFeatures.from_bytes(page.features)
    sources = []
    for sighting, form in zip(page.forms, features.forms, strict=True):
        source_id = find_source(db, sighting)
        row = _verdict(db, live, state.domain_set, source_id, Source.of(form, [features]))
        fields = verdict_fields(*row)
        sources.append(SourceAssignment(id=source_id, **fields))
    site = site_of(features.url)
    placement = _placement(db, live, site, features)
    return build_assignment(features.url, site, sources, state.generation, *placement)


def _verdict(
    db: Database, live: LiveAssigner, domain_set: int | None, source_id: int | None, source: Source
) -> tuple[Any, ...]:
    if domain_set is None:
        return ()
    given = {"domain_set": domain_set, "source": source_id}
    row = db.execute(_STORED, given).fetchone()
    if row is None:
        row = db.execute(_MATCHED, given | live.match(db, domain_set, source)._asdict()).fetchone()
    return tuple(row)


def _placement(
    db: Database, live: LiveAssigner, site: str, features: PageFeatures
) -> tuple[str | None, float | None, Role | None]:
    found = db.execute("SELECT tree FROM sites WHERE name = ? AND tree", [site]).fetchone()
    if found is None:
        return None, None, None
    section_id, score, role = db.execute(
        "SELECT section_id, score, role FROM placements JOIN pages ON id = page_id "
        "WHERE tree = ? AND url = ?",
        [found[0], features.url],
    ).fetchone() or (*live.place(db, found[0], features), "live")
    path = db.execute(
        "SELECT path FROM sections WHERE tree = ? AND id = ?", [found[0], section_id]
    ).fetchone()
    return path[0] if path else None, score, cast(Role, role)
