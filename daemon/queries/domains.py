"""The domains of the serving generation."""

import json
from itertools import chain, zip_longest
from typing import Any

import msgspec
from sqlite_utils import Database

from formgrove.daemon.answers.domains import DomainDetail, DomainList, DomainSummary
from formgrove.daemon.errors import NotFound
from formgrove.daemon.queries.sources import source_summaries
from formgrove.daemon.store.state import read_state

# A topic that was declared since the last rebuild is not yet among its domains.
_SERVING = """SELECT id FROM (
        SELECT id FROM domains JOIN state USING (domain_set) UNION SELECT domain_id FROM topics
    ) WHERE id NOT IN (SELECT domain_id FROM merges)"""


def list_domains(db: Database) -> DomainList:
    """List the domains, the largest first. An empty one is listed only if it is declared."""
    state = read_state(db)
    domains = [
        domain_summary(db, state.domain_set, domain_id) for (domain_id,) in db.execute(_SERVING)
    ]
    domains = [domain for domain in domains if domain.size or domain.declared]
    domains.sort(key=lambda domain: (-domain.size, domain.id))
    unassigned = state.sources - sum(domain.size for domain in domains)
    return DomainList(domains, unassigned, state.generation)


def domain_detail(db: Database, domain_id: int) -> DomainDetail:
    state = read_state(db)
    domain_id = successor_of(db, domain_id)
    typical = _of_every_part(db, state.domain_set, domain_id, "typical_sources")
    where = "sources.id IN (SELECT value FROM json_each(:ids)) AND +a.domain_id = :domain"
    sources = source_summaries(db, where, {"ids": json.dumps(typical), "domain": domain_id})
    return DomainDetail(
        **msgspec.structs.asdict(domain_summary(db, state.domain_set, domain_id)),
        typical_sources=sorted(sources, key=lambda source: typical.index(source.id)),
        generation=state.generation,
    )


def successor_of(db: Database, domain_id: int) -> int:
    """Follow merges to a domain that is serving. Most domains are their own successors."""
    asked = domain_id
    while not db.execute(f"{_SERVING} AND id = ?", [domain_id]).fetchone():
        last = db.execute(
            "SELECT change, other_id, generation FROM domain_events WHERE domain_id = ? "
            "ORDER BY id DESC",
            [domain_id],
        ).fetchone()
        if last is None:
            raise NotFound(f"there is no domain {asked}")
        change, domain_id, generation = last
        if change != "merged":
            raise NotFound(f"domain {asked} ended in generation {generation}, with no successor")
    return domain_id


def domain_summary(db: Database, domain_set: int | None, domain_id: int) -> DomainSummary:
    given = {"set": domain_set, "id": domain_id}
    [(name, is_declared, label)] = db.execute(
        """SELECT (SELECT name FROM shown_names WHERE domain_id = :id),
            :id IN (SELECT domain_id FROM declared_domains),
            coalesce(label, (SELECT name FROM topics WHERE domain_id = :id))
        FROM state LEFT JOIN domains ON domains.domain_set = :set AND id = :id""",
        given,
    )
    languages = db.execute(
        """SELECT language, count(*) FROM assignments WHERE domain_set = :set AND domain_id = :id
        GROUP BY language ORDER BY 2 DESC, 1""",
        given,
    ).fetchall()
    return DomainSummary(
        id=domain_id,
        label=name or label,
        name=name,
        size=sum(count for _, count in languages),
        terms=_of_every_part(db, domain_set, domain_id, "terms"),
        field_labels=_of_every_part(db, domain_set, domain_id, "field_labels"),
        languages={language: count for language, count in languages if language},
        declared=bool(is_declared),
    )


def _of_every_part(db: Database, domain_set: int | None, domain_id: int, column: str) -> list[Any]:
    """Return a domain's list and those of the domains merged into it, an item of each in turn."""
    rows = db.execute(
        f"""SELECT {column} FROM domains WHERE domain_set = :set
        AND id IN (SELECT :id UNION SELECT domain_id FROM merges WHERE final_id = :id)
        ORDER BY id != :id, id""",
        {"set": domain_set, "id": domain_id},
    )
    in_turn = chain(*zip_longest(*(json.loads(items) for (items,) in rows)))
    return [item for item in dict.fromkeys(in_turn) if item is not None]
