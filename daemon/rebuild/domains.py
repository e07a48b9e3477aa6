"""Rebuilding the domains."""

import msgspec
import zstandard
from msgspec import Struct
from sqlite_utils import Database

from formgrove.daemon.rebuild.hubs import find_hubs
from formgrove.daemon.rebuild.jobs import BuiltDomain, BuiltDomains, DomainJob
from formgrove.daemon.store.features import read_source
from formgrove.daemon.store.state import read_state
from formgrove.models.domains import CAFC, Source
from formgrove.models.lineage import carry_ids


class DomainSnapshot(Struct):
    """All that clustering needs, so that the store can be closed first."""

    page_changes: int
    source_changes: int
    source_ids: list[int]
    sources: list[bytes]
    old_domains: list[int | None]
    hubs: list[list[int]]


def read_domain_snapshot(db: Database) -> DomainSnapshot:
    state = read_state(db)
    # Keys, unlike ids, don't depend on the order of arrival.
    rows = db.execute(
        """SELECT id, domain_id FROM sources
        LEFT JOIN assignments ON domain_set = ? AND source_id = id
        WHERE pages > 0 ORDER BY key""",
        [state.domain_set],
    ).fetchall()
    position = {source_id: at for at, (source_id, _) in enumerate(rows)}
    hubs = {tuple(sorted(position[s] for s in cited)) for cited in find_hubs(db).values()}
    return DomainSnapshot(
        page_changes=state.page_changes,
        source_changes=state.source_changes,
        source_ids=list(position),
        sources=[_pack(read_source(db, source_id)) for source_id in position],
        old_domains=[domain_id for _, domain_id in rows],
        hubs=[list(hub) for hub in sorted(hubs)],
    )


def build_domains(job: DomainJob, snapshot: DomainSnapshot) -> BuiltDomains:
    ids = snapshot.source_ids
    built = BuiltDomains(job.domains, snapshot.page_changes, snapshot.source_changes, ids)
    if len(ids) < (job.domains or 1):
        return built
    fitted = CAFC(n_domains=job.domains).fit(map(_unpack, snapshot.sources), hubs=snapshot.hubs)
    carried = carry_ids(
        ([old], [] if match.domain is None else [match.domain])
        for old, match in zip(snapshot.old_domains, fitted.matches_, strict=True)
        if old is not None
    )
    built.matches = fitted.matches_
    built.model = fitted.model_.to_bytes()
    built.domains = [
        BuiltDomain(carried.get(at), d.label, d.terms, d.field_labels, [ids[t] for t in d.typical])
        for at, d in enumerate(fitted.domains_)
    ]
    return built


def _pack(source: Source) -> bytes:
    return zstandard.compress(msgspec.msgpack.encode(source), 1)


def _unpack(record: bytes) -> Source:
    return msgspec.msgpack.decode(zstandard.decompress(record), type=Source)
