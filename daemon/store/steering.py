"""Applying the operator's pins and merges on top of the domains that a model found."""

import json
from collections.abc import Collection

from sqlite_utils import Database

from formgrove.daemon.store.state import read_state

LASTING_DOMAINS = """
    SELECT domain_id FROM pins UNION SELECT domain_id FROM declared_domains
    UNION SELECT domain_id FROM merges WHERE into_id UNION SELECT into_id FROM merges WHERE into_id
"""
"""The ids that no rebuild ends. A domain that only has a name ends if its members scatter."""


def steered(source: str, found: str) -> str:
    """Return SQL for the columns `domain_id` and `pinned`, with pins and merges applied.

    `source` is SQL for the source's id, and `found` for the domain that the model gave it.
    """
    pin = f"(SELECT domain_id FROM pins WHERE pins.source_id = {source})"
    return f"""(
        SELECT iif(merges.domain_id IS NULL, chosen, final_id)
        FROM (SELECT coalesce({pin}, {found}) AS chosen)
        LEFT JOIN merges ON merges.domain_id = chosen
    ) AS domain_id, {pin} IS NOT NULL AS pinned"""


def apply_edits(db: Database, domain_set: int | None, sources: Collection[int] = ()) -> None:
    """Apply pins and merges to a set's assignments, or only to those of `sources`."""
    which = (
        "source_id IN (SELECT value FROM json_each(:sources))"
        if sources
        else """a.pinned OR a.domain_id IS NOT found OR found IN (SELECT domain_id FROM merges)
            OR source_id IN (SELECT source_id FROM pins)"""
    )
    db.execute(
        f"""UPDATE assignments SET domain_id = due.domain_id, pinned = due.pinned
        FROM (
            SELECT source_id, {steered("a.source_id", "a.found")} FROM assignments AS a
            WHERE domain_set = :set AND ({which})
        ) AS due
        WHERE domain_set = :set AND assignments.source_id = due.source_id
            AND (assignments.domain_id, assignments.pinned) IS NOT (due.domain_id, due.pinned)""",
        {"set": domain_set, "sources": json.dumps([*sources])},
    )


def carry_edits(db: Database, new_set: int) -> None:
    """Apply the edits to a new set of domains, even those made while it was being built."""
    db.execute(
        f"""INSERT OR IGNORE INTO domains
        SELECT ?, id, label, terms, field_labels, '[]' FROM domains
        WHERE domain_set = ? AND id IN ({LASTING_DOMAINS})""",
        [new_set, read_state(db).domain_set],
    )
    db.execute(  # A recovered store may have lost the old set.
        """INSERT OR IGNORE INTO domains
        SELECT ?, domain_id, 'declared domain ' || domain_id, '[]', '[]', '[]'
        FROM declared_domains""",
        [new_set],
    )
    apply_edits(db, new_set)
