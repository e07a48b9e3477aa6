"""The tree of topics in the serving generation, and the domains among them."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain, zip_longest
from typing import Any

import msgspec
from sqlite_utils import Database

from formgrove.daemon.answers.domains import DomainDetail, DomainList, DomainSummary, TopicList
from formgrove.daemon.errors import NotFound, UserError
from formgrove.daemon.queries.sources.summaries import source_summaries
from formgrove.daemon.store.state import read_state
from formgrove.daemon.store.topics.declared import NESTING
from formgrove.daemon.store.topics.steering import topics_under

# A topic that was declared since the last rebuild is not yet among its rows.
_TOPICS = f"""SELECT id, label, level, path, terms, field_labels, typical_sources, within_domain
    FROM domains JOIN state USING (domain_set)
    UNION ALL SELECT domain_id, name, iif(instr(name, '{NESTING}'), 'narrow', 'domain'),
        json_array(domain_id), '[]', '[]', '[]', iif(instr(name, '{NESTING}'), NULL, domain_id)
    FROM topics WHERE domain_id NOT IN (SELECT id FROM domains JOIN state USING (domain_set))"""
_SERVING = f"SELECT within_domain FROM ({_TOPICS}) WHERE id = ?"


def list_topics(db: Database) -> TopicList:
    """List the tree depth first, the largest first. An empty topic is listed only if declared."""
    state, topics = read_state(db), read_tree(db)

    def with_those_within(ids: Sequence[int]) -> Iterator[DomainSummary]:
        for topic in map(topics.__getitem__, ids):
            yield topic
            yield from with_those_within(topic.children)

    roots = [topic for topic in topics.values() if topic.parent is None and _is_listed(topic)]
    unassigned = state.sources - sum(topic.size for topic in roots)
    return TopicList([*with_those_within([t.id for t in roots])], unassigned, state.generation)


def list_domains(db: Database) -> DomainList:
    """List the domains, the largest first."""
    tree = list_topics(db)
    domains = sorted((t for t in tree.topics if t.level == "domain"), key=_by_size)
    return DomainList(domains, tree.unassigned, tree.generation)


def domain_detail(db: Database, domain_id: int) -> DomainDetail:
    """Describe any topic, or the one that its id leads to."""
    topic_id = successor_of(db, domain_id)
    rows = db.execute(
        f"""SELECT typical_sources FROM ({_TOPICS}) WHERE id = ?1
        OR id IN (SELECT domain_id FROM merges WHERE final_id = ?1) ORDER BY id != ?1, id""",
        [topic_id],
    )
    typical = _in_turn([items for (items,) in rows])
    where = f"""sources.id IN (SELECT value FROM json_each(:ids))
        AND +a.topic_id IN ({topics_under(":topic")})"""
    sources = source_summaries(db, where, {"ids": json.dumps(typical), "topic": topic_id})
    return DomainDetail(
        **msgspec.structs.asdict(read_tree(db)[topic_id]),
        typical_sources=sorted(sources, key=lambda source: typical.index(source.id)),
        generation=read_state(db).generation,
    )


def read_tree(db: Database) -> dict[int, DomainSummary]:
    """Return every topic by its id, the largest first, but those that are merged into another."""
    merges = dict(db.execute("SELECT domain_id, final_id FROM merges"))
    names = dict(db.execute("SELECT * FROM shown_names"))
    declared = {id_ for (id_,) in db.execute("SELECT domain_id FROM declared_domains")}
    rows = {row[0]: row for row in db.execute(_TOPICS)}
    paths = {id_: json.loads(row[3]) for id_, row in rows.items()}
    languages: dict[int, Counter[str]] = defaultdict(Counter)
    for topic_id, language, count in db.execute(
        """SELECT topic_id, language, count(*) FROM assignments
        WHERE domain_set = (SELECT domain_set FROM state) GROUP BY 1, 2"""
    ):
        for id_ in paths.get(topic_id, ()):
            languages[id_][language] += count
    topics = []
    for id_, label, level, *_ in (row for row in rows.values() if row[0] not in merges):
        parts = [id_, *(part for part in merges if merges[part] == id_ and part in rows)]
        topics.append(
            DomainSummary(
                id=id_,
                label=names.get(id_, label),
                name=names.get(id_),
                size=languages[id_].total(),
                terms=_in_turn([rows[part][4] for part in parts]),
                field_labels=_in_turn([rows[part][5] for part in parts]),
                languages={code: n for code, n in languages[id_].most_common() if code},
                declared=id_ in declared,
                level=level,
                parent=next((merges.get(above, above) for above in paths[id_][-2:-1]), None),
            )
        )
    tree = {topic.id: topic for topic in sorted(topics, key=_by_size)}
    for topic in tree.values():
        if topic.parent in tree and _is_listed(topic):
            tree[topic.parent].children.append(topic.id)
    return tree


def successor_of(db: Database, topic_id: int) -> int:
    """Follow merges and ended ids to a topic that is serving. Most are their own successors."""
    asked, passed = topic_id, set()
    while topic_id not in passed:
        passed.add(topic_id)
        merge = db.execute("SELECT final_id FROM merges WHERE domain_id = ?", [topic_id]).fetchone()
        if not merge and db.execute(_SERVING, [topic_id]).fetchone():
            return topic_id
        [(heir,)] = db.execute(
            "SELECT max(successor) FROM successors WHERE topic_id = ?", [topic_id]
        )
        topic_id = (merge and merge[0]) or heir or topic_id
    if asked > db.execute("SELECT last_domain_id FROM state").fetchone()[0]:
        raise NotFound(f"there is no domain {asked}")
    raise NotFound(f"domain {asked} has ended, with no successor")


def domain_of(db: Database, topic_id: int) -> int:
    """Return the domain that an id leads to. A narrow topic leads to the one that it lies in."""
    [(domain_id,)] = db.execute(_SERVING, [successor_of(db, topic_id)])
    if domain_id is None:
        raise UserError(f"topic {topic_id} is not a domain; `formgrove domains` lists those")
    return successor_of(db, domain_id)


def _is_listed(topic: DomainSummary) -> bool:
    return bool(topic.size or topic.declared)


def _by_size(topic: DomainSummary) -> tuple[int, int]:
    return -topic.size, topic.id


def _in_turn(lists: Sequence[str]) -> list[Any]:
    """Join these JSON lists, taking an item of each in turn."""
    items = chain(*zip_longest(*map(json.loads, lists)))
    return [item for item in dict.fromkeys(items) if item is not None]
