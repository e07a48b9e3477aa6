"""Swapping staged rows in as a new generation, and clearing away the old ones."""

import time
from collections.abc import Sequence
from typing import TypeAlias

from sqlite_utils import Database

from formgrove.daemon.assign.live import LiveAssigner
from formgrove.daemon.rebuild.staging import StagedDomains, StagedTree
from formgrove.daemon.store.file.access import Store
from formgrove.daemon.store.search_index import index_tree
from formgrove.daemon.store.state import read_state
from formgrove.daemon.store.topics.drift import record_generation
from formgrove.daemon.store.topics.history import record_rebuild
from formgrove.daemon.store.topics.steering import carry_edits

Staged: TypeAlias = StagedDomains | StagedTree

_CATCH_UP_PER_TRANSACTION = 200
_DELETED_PER_TRANSACTION = 5_000


async def publish(store: Store, live: LiveAssigner, staged: Sequence[Staged]) -> int:
    """Make staged results the serving ones, in one transaction. Return the new generation."""
    # Most of what arrived during the rebuild is assigned beforehand, so that the swap is short.
    for part in staged:
        late = await store.read(_late_arrivals, part)
        for start in range(0, len(late), _CATCH_UP_PER_TRANSACTION):
            await store.write(_catch_up, live, part, late[start:][:_CATCH_UP_PER_TRANSACTION])
    return await store.write(_swap, live, staged)


async def clear_unserved(store: Store) -> None:
    """Delete old generations, and what a crash left half staged. No rebuild may be running."""
    await _clear(store, "domain_sets", "id IS NOT (SELECT domain_set FROM state)")
    await _clear(store, "trees", "id IS NOT (SELECT tree FROM sites WHERE sites.id = site_id)")


async def clear_replaced(store: Store, staged: Sequence[Staged]) -> None:
    """Delete what these parts replaced, while other rebuilds may be staging theirs."""
    for part in staged:
        if isinstance(part, StagedDomains):
            await _clear(store, "domain_sets", "id < ?", part.domain_set)
        else:
            await _clear(store, "trees", "site_id = ? AND id IS NOT ?", part.site_id, part.tree)


def _late_arrivals(db: Database, part: Staged) -> list[int]:
    """Return the ids of the sources or pages that came after the rebuild's snapshot."""
    if isinstance(part, StagedDomains):
        # A source that was encoded during the rebuild is late too.
        rows = db.execute(
            """SELECT sources.id FROM sources
            LEFT JOIN assignments AS a ON domain_set = :set AND a.source_id = sources.id
            LEFT JOIN meanings AS m ON m.source_id = sources.id
                AND (SELECT encoder_id FROM domain_sets WHERE id = :set) IS NOT NULL
            WHERE pages > 0 AND (a.source_id IS NULL OR m.id != coalesce(a.meaning_id, 0))""",
            {"set": part.domain_set},
        )
    else:
        rows = db.execute(
            """SELECT id FROM pages WHERE site_id = :site AND :tree
            AND id > (SELECT max(page_id) FROM placements WHERE tree = :tree) ORDER BY id""",
            {"site": part.site_id, "tree": part.tree},
        )
    return [row_id for (row_id,) in rows]


def _catch_up(db: Database, live: LiveAssigner, part: Staged, ids: Sequence[int]) -> None:
    """Assign late arrivals by the staged model, skipping any that have been removed since."""
    for row_id in ids:
        if isinstance(part, StagedDomains):
            if db.execute("SELECT pages FROM sources WHERE id = ?", [row_id]).fetchone()[0]:
                live.store_assignment(db, part.domain_set, row_id)
        elif part.tree and db.execute("SELECT 1 FROM pages WHERE id = ?", [row_id]).fetchone():
            live.store_placement(db, part.tree, row_id)


def _swap(db: Database, live: LiveAssigner, staged: Sequence[Staged]) -> int:
    """Point the store at the staged domains and trees, and return the new generation."""
    [(generation,)] = db.execute(
        "UPDATE state SET generation = generation + 1, built_at = ? RETURNING generation",
        [time.time()],
    )
    for part in staged:
        _catch_up(db, live, part, _late_arrivals(db, part))
        if isinstance(part, StagedDomains):
            _swap_domains(db, part)
        else:
            _swap_tree(db, part)
    return int(generation)


def _swap_domains(db: Database, part: StagedDomains) -> None:
    domain_set = part.domain_set
    db.execute(
        "DELETE FROM assignments WHERE domain_set = ? "
        "AND source_id IN (SELECT id FROM sources WHERE pages = 0)",
        [domain_set],
    )
    carry_edits(db, domain_set, part.edited)
    churn = record_rebuild(db, read_state(db).domain_set, domain_set)
    db.execute("UPDATE state SET domain_set = ?", [domain_set])
    record_generation(db, part.last_source, churn, part.movements)


def _swap_tree(db: Database, part: StagedTree) -> None:
    db.execute(
        "DELETE FROM placements WHERE tree = ? "
        "AND page_id NOT IN (SELECT id FROM pages WHERE site_id = ?)",
        [part.tree, part.site_id],
    )
    [(old_tree,)] = db.execute("SELECT tree FROM sites WHERE id = ?", [part.site_id])
    index_tree(db, old_tree, part.tree)
    _record_ended_sections(db, old_tree, part.tree)
    db.execute(
        "UPDATE sites SET tree = ?, built_changes = ?, built_method = ? WHERE id = ?",
        [part.tree, part.changes, part.method, part.site_id],
    )


def _record_ended_sections(db: Database, old_tree: int | None, tree: int | None) -> None:
    """Lead each section that ends to the one that has most of its pages, the deepest if several."""
    rows = db.execute(
        """SELECT ended.value, heir.value, count(*) AS shared, heir.key FROM sections AS was
        CROSS JOIN json_each(was.path) AS ended
        CROSS JOIN placements AS old ON old.tree = :old AND old.section_id = was.id
        CROSS JOIN placements AS new ON new.tree = :new AND new.page_id = old.page_id
        CROSS JOIN sections AS now ON now.tree = :new AND now.id = new.section_id
        CROSS JOIN json_each(now.path) AS heir
        WHERE was.tree = :old AND ended.value NOT IN (SELECT id FROM sections WHERE tree = :new)
        GROUP BY 1, 2 ORDER BY shared DESC, heir.key DESC""",
        {"old": old_tree, "new": tree},
    )
    heirs: dict[int, tuple[int, int, int]] = {}
    for ended, heir, shared, depth in rows:
        _, most, deepest = heirs.setdefault(ended, (heir, shared, depth))
        if 2 * shared > most and depth > deepest:
            heirs[ended] = heir, most, depth
    pairs = [(ended, heir) for ended, (heir, _, _) in heirs.items()]
    db.conn.executemany("UPDATE ended_sections SET successor = ?2 WHERE successor = ?1", pairs)
    db.conn.executemany("REPLACE INTO ended_sections VALUES (?, ?)", pairs)


async def _clear(store: Store, table: str, where: str, *values: int | None) -> None:
    """Delete some domain sets or trees, with their groups and members, in short transactions."""
    owner, groups, members, member = {
        "domain_sets": ("domain_set", "domains", "assignments", "source_id"),
        "trees": ("tree", "sections", "placements", "page_id"),
    }[table]

    def clear_some(db: Database, row_id: int) -> bool:
        deleted = db.execute(
            f"DELETE FROM {members} WHERE {owner} = :id AND {member} IN "
            f"(SELECT {member} FROM {members} WHERE {owner} = :id LIMIT :most)",
            {"id": row_id, "most": _DELETED_PER_TRANSACTION},
        ).rowcount
        if deleted < _DELETED_PER_TRANSACTION:
            db.execute(f"DELETE FROM {groups} WHERE {owner} = ?", [row_id])
            db.execute(f"DELETE FROM {table} WHERE id = ?", [row_id])
        return deleted == _DELETED_PER_TRANSACTION

    query = f"SELECT id FROM {table} WHERE {where}"
    for (row_id,) in await store.read(lambda db: db.execute(query, values).fetchall()):
        while await store.write(clear_some, row_id):
            pass
