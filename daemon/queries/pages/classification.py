"""Where a page would belong, if it were stored."""

from collections.abc import Mapping
from typing import Any, cast

from sqlite_utils import Database

from formgrove.daemon.answers.assignments import Assignment, Role, SourceAssignment
from formgrove.daemon.assign.stored_models import StoredModels
from formgrove.daemon.queries.pages.assignments import (
    ASSIGNMENT_COLUMNS,
    LABEL_JOINS,
    assignment_fields,
    build_assignment,
)
from formgrove.daemon.store.pages.fetches import Extracted
from formgrove.daemon.store.sources.lookup import find_source
from formgrove.daemon.store.sources.meanings import (
    digest_of_passages,
    passages_on,
    uses_stored_meanings,
)
from formgrove.daemon.store.state import StoreState, read_state
from formgrove.daemon.store.topics.steering import steered
from formgrove.models.meaning.passages import passages_of
from formgrove.models.pages.features import PageFeatures
from formgrove.models.source import Source
from formgrove.models.urls import site_of

_STORED = f"""SELECT {ASSIGNMENT_COLUMNS} FROM assignments AS a {LABEL_JOINS}
    WHERE a.domain_set = :domain_set AND source_id = :source"""
_MATCHED = f"""SELECT {ASSIGNMENT_COLUMNS} FROM (
        SELECT *, :score AS score, :runner_up AS runner_up,
            :runner_up_score AS runner_up_score, :terms AS terms, :members AS members,
            NULL AS source_id
        FROM ({steered(":domain_set", ":source", ":matched_topic", ":natural_topic")})
    ) AS a {LABEL_JOINS}"""


def classify(
    db: Database, models: StoredModels, page: Extracted, meanings: Mapping[int, bytes]
) -> Assignment:
    """Return the assignment that a page would get, without storing it.

    A source that the store already knows keeps its id and its domain.

    `meanings` has those of the others, by the digest of their passages, if they were encoded.
    """
    state = read_state(db)
    features = PageFeatures.from_bytes(page.features)
    sources = []
    for sighting, form in zip(page.forms, features.forms, strict=True):
        source_id = find_source(db, sighting)
        source = Source.of(form, [features])
        if meanings and uses_stored_meanings(db):
            source.meaning = meanings.get(digest_of_passages(passages_of(source)), b"")
        sources.append(
            SourceAssignment(id=source_id, **_domain_fields(db, models, state, source_id, source))
        )
    site = site_of(features.url)
    placement = _placement(db, models, site, features)
    return build_assignment(
        features.url, site, features.opensearch, sources, state.generation, *placement
    )


def passages_to_encode(db: Database, page: Extracted) -> list[list[str]]:
    """Return the passages of each unknown source on a page, if the domains can use meanings."""
    ranks = [rank for rank, form in enumerate(page.forms) if find_source(db, form) is None]
    if not (ranks and uses_stored_meanings(db)):
        return []
    features = PageFeatures.from_bytes(page.features)
    return [passages_on(features, rank) for rank in ranks]


def _domain_fields(
    db: Database, models: StoredModels, state: StoreState, source_id: int | None, source: Source
) -> dict[str, Any]:
    """Return a source's stored assignment, or else a fresh match, as fields of an answer."""
    if state.domain_set is None:
        return assignment_fields()
    given = {"domain_set": state.domain_set, "source": source_id}
    if row := db.execute(_STORED, given).fetchone():
        return assignment_fields(*row)
    [row] = db.execute(_MATCHED, given | models.match(db, state.domain_set, source)._asdict())
    by_words = bool(state.awaits_meaning and uses_stored_meanings(db) and not source.meaning)
    return assignment_fields(*row) | {"provisional": by_words}


def _placement(
    db: Database, models: StoredModels, site: str, features: PageFeatures
) -> tuple[str | None, float | None, Role | None]:
    found = db.execute("SELECT tree FROM sites WHERE name = ? AND tree", [site]).fetchone()
    if found is None:
        return None, None, None
    section_id, score, role = db.execute(
        "SELECT section_id, score, role FROM placements JOIN pages ON id = page_id "
        "WHERE tree = ? AND url = ?",
        [found[0], features.url],
    ).fetchone() or (*models.place(db, found[0], features), "live")
    path = db.execute(
        "SELECT path FROM sections WHERE tree = ? AND id = ?", [found[0], section_id]
    ).fetchone()
    return path[0] if path else None, score, cast(Role, role)
