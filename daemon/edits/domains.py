"""The operator's edits. Each is one transaction, takes effect at once, and can be undone."""

import json
from collections.abc import Collection, Mapping, Sequence

from msgspec import UNSET, UnsetType
from sqlite_utils import Database

from formgrove.daemon.assign.evidence import restate_evidence
from formgrove.daemon.assign.stored_models import StoredModels
from formgrove.daemon.errors import Conflict, NotFound, UserError
from formgrove.daemon.queries.pages.assignments import lookup
from formgrove.daemon.queries.topics.domains import domain_of, successor_of
from formgrove.daemon.store.sources.lookup import current_id
from formgrove.daemon.store.state import read_state
from formgrove.daemon.store.topics.declared import (
    LONGEST_DESCRIPTION,
    LONGEST_NAME,
    MOST_TOPICS,
    Topic,
    read_topics,
    tidy_name,
)
from formgrove.daemon.store.topics.history import record_domain_event
from formgrove.daemon.store.topics.steering import anchor, apply_edits, drop_strayed_anchors


def name_domain(
    db: Database, domain_id: int, name: str, was: str | UnsetType | None = UNSET
) -> int:
    """With `was`, refuse unless that is the domain's name now, or None while it has none."""
    domain_id = successor_of(db, domain_id)
    query = "SELECT max(name) FROM shown_names WHERE domain_id = ?"
    [(now,)] = db.execute(query, [domain_id])
    if was is not UNSET and now not in (was, " ".join(name.split())):
        if now:
            raise _edited_meanwhile(f"named domain {domain_id} {now!r}")
        raise _edited_meanwhile(f"removed domain {domain_id}'s name")
    _set_name(db, domain_id, name)
    anchor(db, domain_id)
    return domain_id


def _edited_meanwhile(change: str) -> Conflict:
    return Conflict(f"someone has {change} since you looked")


def _set_name(db: Database, domain_id: int, name: str, is_unique: bool = True) -> None:
    name = " ".join(name.split())
    if not 0 < len(name) <= LONGEST_NAME:
        raise UserError(f"a name has 1 to {LONGEST_NAME} characters, not {len(name)}")
    # A domain that is merged away shows no name.
    others = """SELECT * FROM shown_names
        WHERE domain_id NOT IN (SELECT domain_id FROM merges UNION SELECT ?)"""
    for other, shown in db.execute(others, [domain_id]).fetchall() if is_unique else ():
        if shown.casefold() == name.casefold():
            raise Conflict(
                f"domain {other} is already named {shown!r}; merge the two, or rename it"
            )
    db.execute("DELETE FROM domain_names WHERE domain_id = ?", [domain_id])
    # If a merged part lends it this very name, the name stays that part's.
    db.execute(
        "INSERT INTO domain_names SELECT ?1, ?2 EXCEPT SELECT * FROM shown_names", [domain_id, name]
    )


def unname_domain(db: Database, domain_id: int) -> int:
    """Remove the name that the domain shows: its own, or else that of a merged part."""
    shown = """DELETE FROM domain_names WHERE domain_id = (
        SELECT domain_id FROM domain_names WHERE domain_id = ?1
            OR domain_id IN (SELECT domain_id FROM merges WHERE final_id = ?1)
        ORDER BY domain_id != ?1, domain_id)"""
    if not db.execute(shown, [domain_id]).rowcount:
        raise NotFound(f"domain {domain_id} has no name to remove")
    return domain_id


def set_pins(
    db: Database,
    models: StoredModels,
    pins: Mapping[int, int | None],
    was: Mapping[int, int | None] | None = None,
) -> None:
    """Pin each source to its domain. With None, it goes back to where it would otherwise be.

    Refuse unless each source in `was` has that pin now.
    """
    for source_id, expected in (was or {}).items():
        query = "SELECT max(domain_id) FROM pins WHERE source_id = ?"
        [(now,)] = db.execute(query, [current_id(db, source_id)])
        if now != expected and not (now and expected and successor_of(db, now) == expected):
            if now:
                raise _edited_meanwhile(f"pinned source {source_id} to domain {now}")
            raise _edited_meanwhile(f"unpinned source {source_id}")
    pins = {current_id(db, source_id): domain_id for source_id, domain_id in pins.items()}
    for source_id, domain_id in pins.items():
        if domain_id is None:
            db.execute("DELETE FROM pins WHERE source_id = ?", [source_id])
        elif db.execute("SELECT 1 FROM sources WHERE id = ? AND pages", [source_id]).fetchone():
            db.execute("REPLACE INTO pins VALUES (?, ?)", [source_id, domain_of(db, domain_id)])
        else:
            raise NotFound(f"there is no source {source_id}")
    for domain_id in {domain_of(db, id_) for id_ in set(pins.values()) if id_}:
        anchor(db, domain_id)
    _take_effect(db, pins)
    if domain_set := read_state(db).domain_set:
        for source_id in pins:
            restate_evidence(db, models, domain_set, source_id)


def unpin_source(db: Database, models: StoredModels, source_id: int) -> None:
    if not db.table("pins").count_where("source_id = ?", [current_id(db, source_id)]):
        raise NotFound(f"source {source_id} is not pinned")
    set_pins(db, models, {source_id: None})


def merge_domain(db: Database, domain_id: int, into: int) -> int:
    into, successor = domain_of(db, into), domain_of(db, domain_id)
    if into == domain_id:
        raise Conflict(f"domain {domain_id} can't be merged into itself, or into a part of itself")
    if successor not in (domain_id, into):
        raise Conflict(f"domain {domain_id} is already a part of {successor}")
    if successor == domain_id:
        db.execute("INSERT INTO merges VALUES (?, ?, ?)", [domain_id, into, into])
        for part in domain_id, into:
            drop_strayed_anchors(db, part)  # The merge would pull them back.
            anchor(db, part)
        record_domain_event(db, "merged", domain_id, into, "operator")
        _take_effect(db)
    return into


def unmerge_domain(db: Database, domain_id: int) -> int:
    undone = db.execute(
        "DELETE FROM merges WHERE domain_id = ? AND into_id RETURNING final_id", [domain_id]
    ).fetchall()
    if not undone:
        raise NotFound(f"no merge of domain {domain_id} was asked for, so there is none to undo")
    record_domain_event(db, "split", domain_id, undone[0][0], "operator")
    _take_effect(db)
    return domain_id


def declare_domain(
    db: Database, examples: Sequence[str], name: str | None, description: str = ""
) -> int:
    """Make a domain, whose other sources the next rebuild gathers.

    Each example's main source is pinned to it, unless it has a pin, which undeclaring would then
    lose. With a description, a nested name or no examples, it gathers sources by its name too.
    """
    if description or not examples or ">" in (name or ""):
        if name is None:
            raise UserError('give a "name" for the topic, or "examples" and no description')
        domain_id = declare_topic(db, Topic(name, description, tuple(examples)), from_file=False)
    else:
        domain_id = _declare_from_examples(db, examples, name)
    pins = [(_main_source(db, url), domain_id) for url in examples]
    if not Topic(tidy_name(name or "")).parent_name:  # Only a domain takes pins.
        db.conn.executemany("INSERT OR IGNORE INTO pins VALUES (?, ?)", pins)
    _take_effect(db)
    return domain_id


def declare_topic(
    db: Database, topic: Topic, *, from_file: bool, domain_id: int | None = None
) -> int:
    """Have a domain gather its sources by a name. Without `domain_id`, the domain is a new one."""
    if len(topic.description) > LONGEST_DESCRIPTION:
        raise UserError(f"a description has at most {LONGEST_DESCRIPTION:,} characters")
    is_new, topic = domain_id is None, topic._replace(name=tidy_name(topic.name))
    declared = {other.name.casefold(): id_ for id_, other in read_topics(db).items()}
    if not from_file and topic.parent_name and topic.name.casefold() in declared:
        raise Conflict(f"topic {declared[topic.name.casefold()]} is already {topic.name!r}")
    if topic.parent_name and topic.parent_name.casefold() not in declared:
        declare_topic(db, Topic(topic.parent_name), from_file=from_file)
    if is_new and db.table("topics").count >= MOST_TOPICS:
        raise UserError(f"there can be at most {MOST_TOPICS:,} topics")
    domain_id = domain_id or _new_domain_id(db)
    row = [domain_id, topic.name, topic.description, from_file]
    db.execute("REPLACE INTO topics VALUES (?, ?, ?, ?, NULL)", row)
    examples = json.dumps(topic.examples)
    db.execute("REPLACE INTO declared_domains VALUES (?, ?)", [domain_id, examples])
    _set_name(db, domain_id, topic.own_name, is_unique=not topic.parent_name)
    if is_new:
        record_domain_event(db, "born", domain_id, None, "operator")
    _take_effect(db)
    return domain_id


def _declare_from_examples(db: Database, examples: Sequence[str], name: str | None) -> int:
    domain_set = read_state(db).domain_set
    if domain_set is None:
        raise Conflict("there are no domains yet; run `formgrove rebuild` first")
    domain_id, sources = _new_domain_id(db), [_main_source(db, url) for url in examples]
    db.execute(
        "INSERT INTO domains VALUES (?1, ?2, ?3, '[]', '[]', ?4, 'domain', json_array(?2), ?2)",
        [domain_set, domain_id, f"declared domain {domain_id}", json.dumps(sources)],
    )
    db.execute("INSERT INTO declared_domains VALUES (?, ?)", [domain_id, json.dumps(examples)])
    if name is not None:
        _set_name(db, domain_id, name)
    record_domain_event(db, "born", domain_id, None, "operator")
    return domain_id


def _new_domain_id(db: Database) -> int:
    [(domain_id,)] = db.execute(
        "UPDATE state SET last_domain_id = last_domain_id + 1 RETURNING last_domain_id"
    )
    return int(domain_id)


def undeclare_domain(db: Database, domain_id: int) -> None:
    """Undo a declaration. Its name, its pins and the merges into it go too.

    A domain that had been found and named before it was declared goes back to being just that.
    """
    if not db.execute("DELETE FROM declared_domains WHERE domain_id = ?", [domain_id]).rowcount:
        raise NotFound(f"domain {domain_id} is not a declared domain")
    is_found = db.table("anchors").count_where("topic_id = ?", [domain_id])
    if not is_found:
        _end_declared(db, domain_id)
    db.execute("DELETE FROM topics WHERE domain_id = ?", [domain_id])
    _take_effect(db)


def _end_declared(db: Database, domain_id: int) -> None:
    parts = db.execute("SELECT domain_id FROM merges WHERE into_id = ?", [domain_id]).fetchall()
    for (part,) in parts:
        unmerge_domain(db, part)
    record_domain_event(db, "ended", domain_id, None, "operator")
    db.execute(
        """REPLACE INTO successors SELECT ?1, within_domain
        FROM assignments JOIN state USING (domain_set) JOIN domains USING (domain_set)
        WHERE domain_id = ?1 AND id = natural_topic AND id != ?1
        GROUP BY 2 ORDER BY count(*) DESC LIMIT 1""",
        [domain_id],
    )
    db.execute(  # The sources of a nested topic stay in its parent.
        """UPDATE assignments
        SET matched_topic = parent, topic_id = iif(topic_id = ?1, parent, topic_id)
        FROM (SELECT json_extract(path, '$[#-2]') AS parent
            FROM domains JOIN state USING (domain_set) WHERE id = ?1)
        WHERE matched_topic = ?1 AND parent""",
        [domain_id],
    )
    db.execute("DELETE FROM domain_names WHERE domain_id = ?", [domain_id])
    db.execute("DELETE FROM pins WHERE domain_id = ?", [domain_id])
    db.execute("REPLACE INTO merges VALUES (?, NULL, NULL)", [domain_id])


def _main_source(db: Database, url: str) -> int:
    source_id = lookup(db, url).source
    if source_id is None:
        raise UserError(f"{url} has no searchable form, so it can't be an example")
    return source_id


def _take_effect(db: Database, sources: Collection[int] = ()) -> None:
    """Apply the edits to the serving assignments, and make a rebuild due, which completes them."""
    merged_into = dict(db.execute("SELECT domain_id, into_id FROM merges WHERE into_id"))
    for domain_id, final in merged_into.items():
        while final in merged_into:
            final = merged_into[final]
        db.execute("UPDATE merges SET final_id = ? WHERE domain_id = ?", [final, domain_id])
    db.execute("UPDATE state SET guidance = guidance + 1")
    apply_edits(db, read_state(db).domain_set, sources)
