"""Writing a rebuild's rows, in short transactions, where no query looks yet."""

import json
from collections.abc import Iterable, Sequence
from itertools import count, islice
from typing import NamedTuple

import msgspec
from sqlite_utils import Database

from formgrove.daemon.assign.stored_models import DomainMatch
from formgrove.daemon.rebuild.orders import BuiltDomain, BuiltDomains, BuiltTree
from formgrove.daemon.settings import DEFAULT_SECTION_METHOD, SectionMethod
from formgrove.daemon.store.file.access import Store
from formgrove.daemon.store.topics.attributes import read_schema, store_schema

_ROWS_PER_TRANSACTION = 2_000


class StagedDomains(NamedTuple):
    domain_set: int
    last_source: int
    movements: dict[int, float]
    edited: set[int]


class StagedTree(NamedTuple):
    site_id: int
    changes: int
    method: SectionMethod
    tree: int | None


async def stage_domains(store: Store, built: BuiltDomains) -> StagedDomains:
    """Write new domains, their attributes and assignments, as a set that is not yet serving."""
    domain_set, ids = await store.write(_add_domain_set, built)
    for domain_id, domain in zip(ids, built.domains, strict=True):
        if domain.topic.level == "domain":
            await store.write(_add_attributes, domain_set, domain_id, domain)
    rows = (
        (domain_set, source_id, *DomainMatch.of(match, ids), built.meaning_ids.get(source_id))
        for source_id, match in zip(built.source_ids, built.matches, strict=True)
    )
    sql = """INSERT INTO assignments VALUES (?1, ?2, ?3, FALSE, ?3, ?4, ?5, ?6, ?7, FALSE, ?11, ?8,
        (SELECT language FROM sources WHERE id = ?2), ?9, ?10, ?9)"""
    await _insert(store, sql, rows)
    return StagedDomains(domain_set, max(built.source_ids), built.movements, built.edited)


async def stage_tree(
    store: Store, built: BuiltTree, method: SectionMethod = DEFAULT_SECTION_METHOD
) -> StagedTree:
    """Write a site's new sections and placements, as a tree that is not yet serving."""
    if not built.sections:
        return StagedTree(built.site_id, built.changes, method, None)
    tree, ids = await store.write(_add_tree, built)
    rows = (
        (tree, page_id, None if section is None else ids[section], role)
        for page_id, section, role in built.placements
    )
    await _insert(store, "INSERT INTO placements VALUES (?, ?, ?, ?, NULL)", rows)
    return StagedTree(built.site_id, built.changes, method, tree)


def _add_domain_set(db: Database, built: BuiltDomains) -> tuple[int, list[int]]:
    ids = _lasting_ids(db, "last_domain_id", [domain.carried_id for domain in built.domains])
    row = {
        "recipe": msgspec.json.encode(built.recipe).decode(),
        "guidance": built.read_at.guidance,
        "sources": built.n_clustered,
        "page_changes": built.read_at.page_changes,
        "source_changes": built.read_at.source_changes,
        "domain_ids": json.dumps(ids),
        "model": built.model,
        "encoder_id": built.encoder_id,
    }
    domain_set = db.table("domain_sets").insert(row).last_rowid
    assert domain_set is not None
    topics = [domain.topic for domain in built.domains]

    def path_to(at: int | None) -> list[int]:
        return [] if at is None else [*path_to(topics[at].parent), at]

    db.table("domains").insert_all(
        {
            "domain_set": domain_set,
            "id": ids[at],
            "label": topic.label,
            "terms": topic.terms,
            "field_labels": topic.field_labels,
            "typical_sources": topic.typical,
            "level": topic.level,
            "path": [ids[above] for above in path_to(at)],
            "within_domain": next(
                (ids[a] for a in path_to(at) if topics[a].level == "domain"), None
            ),
        }
        for at, topic in enumerate(topics)
    )
    return domain_set, ids


def _add_attributes(db: Database, domain_set: int, domain_id: int, domain: BuiltDomain) -> None:
    schema = domain.schema
    ids = _lasting_ids(db, "last_attribute_id", schema.ids_from(read_schema(db, domain_id)))
    for attribute, attribute_id in zip(schema.attributes, ids, strict=True):
        attribute.id = attribute_id
    store_schema(db, domain_set, domain_id, schema, domain.fields.weights)


def _add_tree(db: Database, built: BuiltTree) -> tuple[int, list[int]]:
    ids = _lasting_ids(db, "last_section_id", [section.carried_id for section in built.sections])
    row = {
        "site_id": built.site_id,
        "section_ids": json.dumps(ids),
        "typical_score": built.typical_score,
        "model": built.model,
    }
    tree = db.table("trees").insert(row).last_rowid
    assert tree is not None
    paths: dict[int | None, list[int]] = {None: []}
    for at, section in enumerate(built.sections):
        paths[at] = [*paths[section.parent], ids[at]]
    db.table("sections").insert_all(
        {
            "tree": tree,
            "id": ids[at],
            "position": at,
            "path": paths[at],
            "label": section.label,
            "front_page": section.front_page,
            "pattern": section.pattern,
        }
        for at, section in enumerate(built.sections)
    )
    return tree, ids


def _lasting_ids(db: Database, counter: str, carried: Sequence[int | None]) -> list[int]:
    """Return an id for each group: the one that it carries over, or else a new one."""
    [(last,)] = db.execute(f"SELECT {counter} FROM state")
    db.execute(f"UPDATE state SET {counter} = ?", [last + carried.count(None)])
    fresh = count(last + 1)
    return [old_id or next(fresh) for old_id in carried]


async def _insert(store: Store, sql: str, rows: Iterable[Sequence[object]]) -> None:
    def insert_some(db: Database) -> int:
        return db.conn.executemany(sql, islice(remaining, _ROWS_PER_TRANSACTION)).rowcount

    remaining = iter(rows)
    while await store.write(insert_some) == _ROWS_PER_TRANSACTION:
        pass
