"""Rebuilding the domains."""

import json
from collections.abc import Sequence

import msgspec
import zstandard
from msgspec import Struct
from sqlite_utils import Database

from formgrove.daemon.rebuild.hubs import find_hubs
from formgrove.daemon.rebuild.jobs import BuiltDomain, BuiltDomains, DomainJob
from formgrove.daemon.store.features import read_source
from formgrove.daemon.store.state import StoreState, read_state
from formgrove.daemon.store.steering import STEERED_DOMAINS
from formgrove.models.domains import CAFC, DomainModel, Source


class DomainSnapshot(Struct):
    """All that clustering needs, so that the store can be closed first."""

    state: StoreState
    source_ids: list[int]
    sources: list[bytes]
    old_domains: list[int | None]
    hubs: list[list[int]]
    pins: dict[int, int]
    kept: list[int]
    old_model: tuple[bytes, str] | None = None
    """With its domains' ids, as JSON."""


def read_domain_snapshot(db: Database) -> DomainSnapshot:
    state = read_state(db)
    # Keys, unlike ids, don't depend on the order of arrival.
    rows = db.execute(
        """SELECT id, pins.domain_id,
            iif(found IN (SELECT domain_id FROM merges WHERE into_id IS NULL), NULL, found)
        FROM sources LEFT JOIN pins ON pins.source_id = id
        LEFT JOIN assignments AS a ON domain_set = ? AND a.source_id = id
        WHERE pages > 0 ORDER BY key""",
        [state.domain_set],
    ).fetchall()
    position = {source_id: at for at, (source_id, _, _) in enumerate(rows)}
    hubs = {tuple(sorted(position[s] for s in cited)) for cited in find_hubs(db).values()}
    return DomainSnapshot(
        state=state,
        source_ids=list(position),
        sources=[_pack(read_source(db, source_id)) for source_id in position],
        old_domains=[pin or found for _, pin, found in rows],
        hubs=[list(hub) for hub in sorted(hubs)],
        pins={at: pin for at, (_, pin, _) in enumerate(rows) if pin},
        kept=[domain_id for (domain_id,) in db.execute(STEERED_DOMAINS)],
        old_model=db.execute(
            "SELECT model, domain_ids FROM domain_sets WHERE id = ?", [state.domain_set]
        ).fetchone(),
    )


def build_domains(job: DomainJob, snapshot: DomainSnapshot) -> BuiltDomains:
    ids = snapshot.source_ids
    built = BuiltDomains(job.recipe, snapshot.state, ids)
    if len(ids) < (job.recipe.n_domains or 1):
        return built
    fitted = CAFC(**msgspec.structs.asdict(job.recipe)).fit(
        map(_unpack, snapshot.sources),
        hubs=snapshot.hubs,
        previous=snapshot.old_domains,
        pins=snapshot.pins,
        kept=snapshot.kept,
    )
    built.matches = fitted.matches_
    for at in snapshot.pins:  # The store applies pins itself, so that they can be undone.
        built.matches[at].domain = built.matches[at].nearest
    built.model = fitted.model_.to_bytes()
    built.domains = [
        BuiltDomain(old_id, d.label, d.terms, d.field_labels, [ids[at] for at in d.typical])
        for old_id, d in zip(fitted.ids_, fitted.domains_, strict=True)
    ]
    if snapshot.old_model:
        built.movements = _movements(fitted.model_, fitted.ids_, *snapshot.old_model)
    return built


def _movements(
    model: DomainModel, ids: Sequence[int | None], old_model: bytes, old_ids: str
) -> dict[int, float]:
    position = {domain_id: at for at, domain_id in enumerate(json.loads(old_ids))}
    moved = model.movement(DomainModel.from_bytes(old_model), [position.get(d) for d in ids])
    return {d: far for d, far in zip(ids, moved, strict=True) if d and d in position}


def _pack(source: Source) -> bytes:
    return zstandard.compress(msgspec.msgpack.encode(source), 1)


def _unpack(record: bytes) -> Source:
    return msgspec.msgpack.decode(zstandard.decompress(record), type=Source)
