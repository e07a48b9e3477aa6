"""Recording what became of domains and sources. Triggers record changes between rebuilds."""

import time
from collections import Counter, defaultdict

from sqlite_utils import Database

from formgrove.daemon.kinds import Cause, DomainChange
from formgrove.daemon.store.topics.steering import UNDECLARED_TOPICS


def record_domain_event(
    db: Database, change: DomainChange, domain_id: int, other_id: int | None, cause: Cause
) -> None:
    """Add an event to a domain's history.

    The domain's row must be in the store, in any set, for its label.
    """
    db.execute(
        """INSERT INTO domain_events (at, generation, change, domain_id, other_id, cause, label)
        SELECT :at, generation, :change, :id, :other, :cause, coalesce(
            (SELECT name FROM domain_names WHERE domain_id = :id),
            (SELECT label FROM domains WHERE id = :id ORDER BY domain_set DESC),
            (SELECT name FROM topics WHERE domain_id = :id))
        FROM state""",
        {"at": time.time(), "change": change, "id": domain_id, "other": other_id, "cause": cause},
    )


def record_rebuild(db: Database, old_set: int | None, new_set: int) -> float:
    """Record how a rebuild changed the domains and their sources.

    Call once the new generation has its number, and before the old rows go.

    Return the share of the assigned sources that left their domain.
    """
    sets = {"old": old_set, "new": new_set, "at": time.time()}
    pairs = """assignments AS new
        LEFT JOIN assignments AS old ON old.domain_set = :old AND old.source_id = new.source_id
        WHERE new.domain_set = :new"""
    db.execute(
        f"""INSERT INTO source_events (at, generation, source_id, domain_id, pinned, score, cause)
        SELECT :at, generation, new.source_id, new.domain_id, new.pinned, new.score, 'rebuild'
        FROM state, {pairs} AND (old.source_id IS NULL OR old.domain_id IS NOT new.domain_id)""",
        sets,
    )
    went_to: dict[int | None, Counter[int | None]] = defaultdict(Counter)
    came_from: dict[int | None, Counter[int | None]] = defaultdict(Counter)
    for old, new, count in db.execute(
        f"SELECT old.found, new.found, count(*) FROM {pairs} GROUP BY 1, 2", sets
    ):
        went_to[old][new] = came_from[new][old] = count
    before, after = _domain_ids(db, old_set), _domain_ids(db, new_set)
    declared = {domain_id for (domain_id,) in db.execute("SELECT domain_id FROM declared_domains")}
    for domain_id in sorted(after - before - declared):
        parent = _majority(came_from[domain_id], before)
        record_domain_event(db, "split" if parent else "born", domain_id, parent, "rebuild")
    heirs = _record_successors(db, old_set, new_set)
    for domain_id in sorted((before - after) & heirs.keys()):
        heir = heirs[domain_id]
        record_domain_event(db, "merged" if heir else "ended", domain_id, heir, "rebuild")
    members = sum(went_to[domain_id].total() for domain_id in before)
    return 1 - sum(went_to[d][d] for d in before) / members if members else 0


def _record_successors(db: Database, old_set: int | None, new_set: int) -> dict[int, int | None]:
    """Let each ended id lead to the domain that has most of its sources.

    Return that domain, or None, for each old topic but those that are now broad.
    """
    went_to: dict[int, Counter[int]] = defaultdict(Counter)
    for old_id, new_id, count in db.execute(
        """SELECT above.value, new.domain_id, sum(n) FROM (
            SELECT old.natural_topic, new.domain_id, count(*) AS n FROM assignments AS old
            JOIN assignments AS new ON new.domain_set = :new AND new.source_id = old.source_id
            WHERE old.domain_set = :old AND new.domain_id GROUP BY 1, 2
        ) AS new JOIN domains ON domain_set = :old AND domains.id = natural_topic,
            json_each(domains.path) AS above
        GROUP BY 1, 2""",
        {"old": old_set, "new": new_set},
    ):
        went_to[old_id][new_id] = count
    levels = dict(db.execute("SELECT id, level FROM domains WHERE domain_set = ?", [new_set]))
    heirs = {
        old_id: max(went_to[old_id], key=went_to[old_id].__getitem__, default=None)
        for (old_id,) in db.execute("SELECT id FROM domains WHERE domain_set = ?", [old_set])
        if levels.get(old_id) != "broad"
    }
    ended = [pair for pair in heirs.items() if pair[1] and pair[0] not in levels]
    db.conn.executemany("REPLACE INTO successors VALUES (?, ?)", ended)
    return heirs


def _domain_ids(db: Database, domain_set: int | None) -> set[int]:
    rows = db.execute(
        f"""SELECT id FROM domains
        WHERE domain_set = ? AND level = 'domain' AND id NOT IN ({UNDECLARED_TOPICS})""",
        [domain_set],
    )
    return {domain_id for (domain_id,) in rows}


def _majority(members: Counter[int | None], among: set[int]) -> int | None:
    for domain_id, count in members.most_common():
        if domain_id in among and 2 * count >= members.total():
            return domain_id
    return None
