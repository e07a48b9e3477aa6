"""Where a page would belong, if it were stored."""

from typing import cast

from sqlite_utils import Database

from formgrove.daemon.answers import Assignment, Role, SourceAssignment
from formgrove.daemon.queries.assignments import build_assignment, verdict_fields
from formgrove.daemon.store.fetches import Extracted
from formgrove.daemon.store.live import LiveAssigner
from formgrove.daemon.store.sources import find_source
from formgrove.daemon.store.state import read_state
from formgrove.models.domains import Source
from formgrove.models.pages.features import PageFeatures
from formgrove.models.urls import site_of


def classify(db: Database, live: LiveAssigner, page: Extracted) -> Assignment:
    """A source that the store already knows keeps its id and its domain."""
    state = read_state(db)
    features = PageFeatures.from_bytes(page.features)
    sources = []
    for sighting, form in zip(page.forms, features.forms, strict=True):
        source_id = find_source(db, sighting)
        fields = verdict_fields()
        if state.domain_set:
            verdict = db.execute(
                "SELECT domain_id, score, runner_up, runner_up_score, terms FROM assignments "
                "WHERE domain_set = ? AND source_id = ?",
                [state.domain_set, source_id],
            ).fetchone() or live.match(db, state.domain_set, Source.of(form, [features]))
            label = _value(
                db,
                "SELECT label FROM domains WHERE domain_set = ? AND id = ?",
                [state.domain_set, verdict[0]],
            )
            fields = verdict_fields(*verdict) | {"domain_label": label}
        sources.append(SourceAssignment(id=source_id, **fields))
    site = site_of(features.url)
    placement = _placement(db, live, site, features)
    return build_assignment(features.url, site, sources, state.generation, *placement)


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
    path = _value(db, "SELECT path FROM sections WHERE tree = ? AND id = ?", [found[0], section_id])
    return path, score, cast(Role, role)


def _value(db: Database, sql: str, parameters: list[int | None]) -> str | None:
    row = db.execute(sql, parameters).fetchone()
    return str(row[0]) if row else None
