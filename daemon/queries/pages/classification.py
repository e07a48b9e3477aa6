"""Where a page would belong, if it were stored."""

from collections.abc import Mapping
from typing import Any, cast

from sqlite_utils import Database

from formgrove.daemon.answers.assignments import Assignment, Role, SourceAssignment
from formgrove.daemon.assign.stored_models import StoredModels
from formgrove.daemon.queries.pages import assignments
from formgrove.daemon.queries.pages.assignments import ASSIGNMENT_COLUMNS, LABEL_JOINS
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
        fields = _domain_fields(db, models, state, source_id, source)
        sources.append(SourceAssignment(id=source_id, **fields))
    site = site_of(features.url)
    fields = assignments.main_source_fields(sources) | _section_fields(db, models, site, features)
    return Assignment(
        url=features.url,
        site=site,
        opensearch=features.opensearch,
        generation=state.generation,
        **fields,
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
        return {"state": "awaiting_rebuild"}
    given = {"domain_set": state.domain_set, "source": source_id}
    if row := db.execute(_STORED, given).fetchone():
        return assignments.assignment_fields(row)
    [row] = db.execute(_MATCHED, given | models.match(db, state.domain_set, source)._asdict())
    by_words = bool(state.awaits_meaning and uses_stored_meanings(db) and not source.meaning)
    return assignments.assignment_fields(row) | {"provisional": by_words}


def _section_fields(
    db: Database, models: StoredModels, site: str, features: PageFeatures
) -> dict[str, Any]:
    (tree,) = db.execute("SELECT tree FROM sites WHERE name = ?", [site]).fetchone() or [None]
    if not tree:
        return {}
    section_id, score, role = db.execute(
        "SELECT section_id, score, role FROM placements JOIN pages ON id = page_id "
        "WHERE tree = ? AND url = ?",
        [tree, features.url],
    ).fetchone() or (*models.place(db, tree, features), "live")
    query = "SELECT max(path) FROM sections WHERE tree = ? AND id = ?"
    [(path,)] = db.execute(query, [tree, section_id])
    return assignments.section_fields(path, score, cast(Role, role))
