"""The domains of the serving generation."""

import json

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
    (ids,) = db.execute(
        "SELECT typical_sources FROM domains WHERE domain_set = ? AND id = ?",
        [state.domain_set, domain_id],
    ).fetchone() or ["[]"]
    typical = json.loads(ids)
    where = "sources.id IN (SELECT value FROM json_each(:ids)) AND +a.domain_id = :domain"
    sources = source_summaries(db, where, {"ids": ids, "domain": domain_id})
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
    [(name, is_declared, label, terms, field_labels)] = db.execute(
        """SELECT (SELECT name FROM domain_names WHERE domain_id = :id),
            :id IN (SELECT domain_id FROM declared_domains),
            coalesce(label, (SELECT name FROM topics WHERE domain_id = :id)), terms, field_labels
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
        terms=json.loads(terms or "[]"),
        field_labels=json.loads(field_labels or "[]"),
        languages={language: count for language, count in languages if language},
        declared=bool(is_declared),
    )
