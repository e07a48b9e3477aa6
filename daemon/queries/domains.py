"""The domains of the serving generation."""

import json

import msgspec
from sqlite_utils import Database

from formgrove.daemon.answers import DomainDetail, DomainList, DomainSummary, Kind, SourceList
from formgrove.daemon.errors import NotFound
from formgrove.daemon.queries.sources import list_sources, source_summaries
from formgrove.daemon.store.state import read_state


def list_domains(db: Database) -> DomainList:
    """The largest comes first."""
    state = read_state(db)
    rows = db.execute("SELECT id FROM domains WHERE domain_set = ?", [state.domain_set])
    domains = [_summary(db, state.domain_set, domain_id) for (domain_id,) in rows]
    domains.sort(key=lambda domain: (-domain.size, domain.id))
    unassigned = state.sources - sum(domain.size for domain in domains)
    return DomainList(domains, unassigned, state.generation)


def domain_detail(db: Database, domain_id: int) -> DomainDetail:
    state = read_state(db)
    typical = _typical_sources(db, domain_id)
    sources = source_summaries(
        db, "sources.id IN (SELECT value FROM json_each(:ids))", {"ids": json.dumps(typical)}
    )
    return DomainDetail(
        **msgspec.structs.asdict(_summary(db, state.domain_set, domain_id)),
        typical_sources=sorted(sources, key=lambda source: typical.index(source.id)),
        generation=state.generation,
    )


def domain_sources(
    db: Database,
    domain_id: int,
    *,
    kind: Kind | None = None,
    cursor: str | None = None,
    limit: int = 100,
) -> SourceList:
    _typical_sources(db, domain_id)
    return list_sources(db, domain=domain_id, kind=kind, cursor=cursor, limit=limit)


def _typical_sources(db: Database, domain_id: int) -> list[int | None]:
    row = db.execute(
        "SELECT typical_sources FROM domains JOIN state USING (domain_set) WHERE id = ?",
        [domain_id],
    ).fetchone()
    if row is None:
        raise NotFound(f"there is no domain {domain_id}")
    return list(json.loads(row[0]))


def _summary(db: Database, domain_set: int | None, domain_id: int) -> DomainSummary:
    [(label, terms, field_labels, size)] = db.execute(
        """SELECT label, terms, field_labels,
            (SELECT count(*) FROM assignments WHERE domain_set = :set AND domain_id = :id)
        FROM domains WHERE domain_set = :set AND id = :id""",
        {"set": domain_set, "id": domain_id},
    )
    return DomainSummary(
        id=domain_id,
        label=label,
        size=size,
        terms=json.loads(terms),
        field_labels=json.loads(field_labels),
    )
