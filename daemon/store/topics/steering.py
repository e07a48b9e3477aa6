"""Applying the operator's edits on top of the topics that a model found."""

import json
from collections.abc import Collection

from sqlite_utils import Database

from formgrove.daemon.store.state import read_state

EDITED_TOPICS = """
    SELECT domain_id FROM pins UNION SELECT domain_id FROM declared_domains
    UNION SELECT domain_id FROM domain_names
    UNION SELECT domain_id FROM merges WHERE into_id UNION SELECT into_id FROM merges WHERE into_id
"""
"""The ids that no rebuild ends. One whose sources are gone or scattered is kept, empty."""
UNDECLARED_TOPICS = "SELECT domain_id FROM merges WHERE into_id IS NULL"


def topics_under(topic: str) -> str:
    """Return SQL for the ids of a serving topic, and of all those that lie within it."""
    return f"""SELECT {topic} UNION SELECT under.id
        FROM domains AS under JOIN state USING (domain_set), json_each(under.path) AS above
        WHERE above.value = {topic}"""


def path_of(domain_set: str, topic: str) -> str:
    """Return SQL for a topic's ids from the broadest, as JSON. One just declared has no row yet."""
    return f"""coalesce(
        (SELECT path FROM domains AS own WHERE own.domain_set = {domain_set} AND own.id = {topic}),
        iif({topic}, json_array({topic}), '[]'))"""


def steered(domain_set: str, source: str, matched: str, natural: str) -> str:
    """Return SQL for a row of `domain_id`, `topic_id` and `pinned`, with the edits applied.

    Each argument is SQL. `matched` is the narrowest topic that the model gave the source, and
    `natural` the one that it gave beneath any declared topic.
    """
    return f"""SELECT iif(m.domain_id IS NULL, chosen, m.final_id) AS domain_id,
            iif(m.domain_id IS NULL, iif(chosen = home, topic, chosen), m.final_id) AS topic_id,
            pin IS NOT NULL AS pinned
        FROM (SELECT pin, topic, within_domain AS home, coalesce(pin, within_domain) AS chosen
            FROM (SELECT (SELECT domain_id FROM pins WHERE pins.source_id = {source}) AS pin,
                iif({matched} IN ({UNDECLARED_TOPICS}), {natural}, {matched}) AS topic)
            LEFT JOIN domains ON domains.domain_set = {domain_set} AND id = topic)
        LEFT JOIN merges AS m ON m.domain_id = chosen"""


def apply_edits(db: Database, domain_set: int | None, sources: Collection[int] = ()) -> None:
    """Apply the edits to a set's assignments, or only to those of `sources`."""
    which = (
        "source_id IN (SELECT value FROM json_each(:sources))"
        if sources
        else """a.pinned OR a.domain_id IS NOT found OR found IN (SELECT domain_id FROM merges)
            OR matched_topic IN (SELECT domain_id FROM merges)
            OR source_id IN (SELECT source_id FROM pins)"""
    )
    due = steered(":set", "a.source_id", "a.matched_topic", "a.natural_topic")
    db.execute(
        f"""UPDATE assignments AS a SET (domain_id, topic_id, pinned) = ({due})
        WHERE domain_set = :set AND ({which}) AND (domain_id, topic_id, pinned) IS NOT ({due})""",
        {"set": domain_set, "sources": json.dumps([*sources])},
    )


def anchor(db: Database, topic_id: int) -> None:
    """Tie an edited topic to the sources that the last rebuild found in it."""
    db.execute(
        f"""INSERT OR IGNORE INTO anchors SELECT :id, source_id
        FROM assignments JOIN state USING (domain_set)
        WHERE NOT live AND natural_topic IN ({topics_under(":id")})
            AND :id NOT IN (SELECT domain_id FROM declared_domains)""",
        {"id": topic_id},
    )


def drop_strayed_anchors(db: Database, domain_id: int) -> None:
    """Untie a domain from those of its anchors that a rebuild has since put elsewhere."""
    db.execute(
        f"""DELETE FROM anchors WHERE topic_id = :id AND EXISTS (
            SELECT 1 FROM assignments AS a JOIN state USING (domain_set)
            WHERE a.source_id = anchors.source_id AND NOT live
                AND coalesce(natural_topic, 0) NOT IN ({topics_under(":id")}))""",
        {"id": domain_id},
    )


def carry_edits(db: Database, new_set: int, known: Collection[int]) -> None:
    """Apply the edits to a new set of topics, whose rebuild knew of the edited ids in `known`.

    An edited topic that the set lacks is kept, empty. If it was edited too late for this rebuild,
    another is made due.
    """
    kept = db.execute(
        f"""INSERT OR IGNORE INTO domains
        SELECT ?, domain_id, coalesce(label, 'topic ' || domain_id),
            '[]', '[]', '[]', coalesce(level, 'domain'), json_array(domain_id),
            iif(level != 'domain', NULL, domain_id)
        FROM ({EDITED_TOPICS}) LEFT JOIN domains ON domain_set = ? AND id = domain_id
        RETURNING id""",
        [new_set, read_state(db).domain_set],
    ).fetchall()
    if any(topic_id not in known for (topic_id,) in kept):
        db.execute("UPDATE state SET guidance = guidance + 1")
    db.execute(f"DELETE FROM anchors WHERE topic_id NOT IN ({EDITED_TOPICS})")
    apply_edits(db, new_set)
