"""Rebuilding the domains."""

import json
from collections.abc import Sequence

import msgspec
import zstandard
from msgspec import Struct
from sqlite_utils import Database

from formgrove.daemon.rebuild.jobs import BuiltDomain, BuiltDomains, DomainJob
from formgrove.daemon.store.aliases import find_page
from formgrove.daemon.store.attributes import language_of_fields
from formgrove.daemon.store.features import read_form, read_source
from formgrove.daemon.store.hubs import find_hubs
from formgrove.daemon.store.state import StoreState, read_state
from formgrove.daemon.store.steering import LASTING_DOMAINS
from formgrove.daemon.store.topics import read_topics
from formgrove.models.attributes.grouping import SourceFields, find_wordings
from formgrove.models.attributes.profiles import asked_fields
from formgrove.models.domains import CAFC, DomainModel, Source


class DomainSnapshot(Struct):
    """A copy of all that clustering the domains needs, so that the store can be closed first."""

    state: StoreState
    source_ids: list[int]
    """The sources to cluster come first, and then those that have no meaning yet."""
    sources: list[bytes]
    sites: list[int]
    """This and the next three are of the sources to cluster."""
    old_domains: list[int | None]
    hubs: list[list[int]]
    pins: dict[int, int]
    examples: dict[int, int]
    """Like pins, but the store won't hold these sources in their topics."""
    kept: list[int]
    named: list[int]
    topics: dict[int, Source]
    meaning_ids: dict[int, int]
    fields: list[bytes]
    merges: dict[int, int]
    old_model: tuple[bytes, str] | None = None
    """With its domains' ids, as JSON."""


def read_domain_snapshot(
    db: Database, by_meaning: bool = False, only: list[int] | None = None
) -> DomainSnapshot:
    state = read_state(db)
    chosen = "AND sources.id IN (SELECT value FROM json_each(:only))" if only else ""
    # Keys, unlike ids, don't depend on the order of arrival.
    rows = db.execute(
        f"""SELECT sources.id, m.id, site_id, pins.domain_id,
            iif(found IN (SELECT domain_id FROM merges WHERE into_id IS NULL), NULL, found)
        FROM sources LEFT JOIN pins ON pins.source_id = sources.id
        LEFT JOIN assignments AS a ON domain_set = :set AND a.source_id = sources.id
        LEFT JOIN meanings AS m ON :by_meaning AND m.source_id = sources.id
        WHERE pages > 0 {chosen} ORDER BY m.id IS NULL, key""",
        {"set": state.domain_set, "by_meaning": by_meaning, "only": json.dumps(only)},
    ).fetchall()
    meaning_ids = {source_id: meaning_id for source_id, meaning_id, *_ in rows if meaning_id}
    clustered = rows[: len(meaning_ids)] if by_meaning else rows
    position = {row[0]: at for at, row in enumerate(clustered)}
    cited = (sources & position.keys() for sources in ({} if only else find_hubs(db)).values())
    hubs = {tuple(sorted(map(position.__getitem__, sources))) for sources in cited}
    topics = read_topics(db)
    topic_meanings = dict(db.execute("SELECT domain_id, meaning FROM topics WHERE ?", [by_meaning]))
    return DomainSnapshot(
        state=state,
        source_ids=[row[0] for row in rows],
        sources=[_pack(db, row[0], meaning_ids.get(row[0])) for row in rows],
        sites=[row[2] for row in clustered],
        old_domains=[found for *_, found in clustered],
        hubs=[list(hub) for hub in sorted(hubs)],
        pins={at: pin for at, (*_, pin, _) in enumerate(clustered) if pin},
        examples={
            position[source_id]: domain_id
            for domain_id, topic in topics.items()
            for url in topic.examples
            if (source_id := _main_source(db, url)) in position
        },
        kept=[domain_id for (domain_id,) in db.execute(LASTING_DOMAINS)],
        named=[domain_id for (domain_id,) in db.execute("SELECT domain_id FROM domain_names")],
        topics={
            domain_id: Source.of_topic(topic.text, topic_meanings.get(domain_id) or b"")
            for domain_id, topic in topics.items()
        },
        meaning_ids=meaning_ids,
        fields=[_pack_fields(db, row[0]) for row in rows],
        merges=dict(db.execute("SELECT domain_id, final_id FROM merges WHERE final_id")),
        old_model=db.execute(
            "SELECT model, domain_ids FROM domain_sets WHERE id = ?", [state.domain_set]
        ).fetchone(),
    )


def build_domains(job: DomainJob, snapshot: DomainSnapshot) -> BuiltDomains:
    """Cluster the snapshot's sources with CAFC, and match those that had no meaning yet."""
    ids, n_clustered = snapshot.source_ids, len(snapshot.sites)
    built = BuiltDomains(job.recipe, snapshot.state, ids, n_clustered=n_clustered)
    if n_clustered < (job.recipe.n_domains or 1):
        return built
    fitted = CAFC(**msgspec.structs.asdict(job.recipe)).fit(
        map(_unpack, snapshot.sources[:n_clustered]),
        hubs=snapshot.hubs,
        previous=snapshot.old_domains,
        pins=snapshot.examples | snapshot.pins,
        kept=snapshot.kept,
        named=snapshot.named,
        sites=snapshot.sites,
        topics=snapshot.topics,
    )
    model = fitted.model_
    built.matches = fitted.matches_ + [
        model.match(_unpack(source)) for source in snapshot.sources[n_clustered:]
    ]
    for at in snapshot.pins:  # The store applies pins itself, so that they can be undone.
        built.matches[at].domain = built.matches[at].without_pin
    # From here on, members are known by their ids and not their positions.
    for match in built.matches:
        match.members = [ids[at] for at in match.members]
    model.examples = [examples.renumbered(ids) for examples in model.examples]
    built.model = model.to_bytes()
    built.encoder_id = snapshot.state.encoder_id if job.by_meaning else None
    built.meaning_ids = snapshot.meaning_ids
    built.domains = [
        BuiltDomain(
            old_id, d.label, d.terms, d.field_labels, [ids[at] for at in d.typical], d.label_options
        )
        for old_id, d in zip(fitted.ids_, fitted.domains_, strict=True)
    ]
    for domain, members in zip(built.domains, _members(built, snapshot), strict=True):
        records = (zstandard.decompress(snapshot.fields[at]) for at in members)
        domain.fields = find_wordings(msgspec.msgpack.decode(r, type=SourceFields) for r in records)
    if snapshot.old_model:
        built.movements = _movements(model, fitted.ids_, *snapshot.old_model)
    return built


def _members(built: BuiltDomains, snapshot: DomainSnapshot) -> list[list[int]]:
    """Return the positions of each domain's sources, with pins and merges applied.

    A domain that is merged away keeps its own too, in case that is undone.
    """
    position = {d.carried_id: at for at, d in enumerate(built.domains) if d.carried_id}
    members: list[list[int]] = [[] for _ in built.domains]
    for at, match in enumerate(built.matches):
        own = position.get(snapshot.pins.get(at, 0), match.domain)
        if own is not None:
            successor = snapshot.merges.get(built.domains[own].carried_id or 0, 0)
            for domain in {own, position.get(successor, own)}:
                members[domain].append(at)
    return members


def _main_source(db: Database, url: str) -> int:
    """Return the id of a page's first source, or 0 if it has none or is not stored."""
    query = "SELECT source_id FROM source_pages WHERE page_id = ? ORDER BY rank"
    found = db.execute(query, [find_page(db, url)]).fetchone()
    return int(found[0]) if found else 0


def _movements(
    model: DomainModel, ids: Sequence[int | None], old_model: bytes, old_ids: str
) -> dict[int, float]:
    """Return how far each surviving domain's centroid has moved, by its id."""
    position = {domain_id: at for at, domain_id in enumerate(json.loads(old_ids))}
    moved = model.movement(DomainModel.from_bytes(old_model), [position.get(d) for d in ids])
    return {d: far for d, far in zip(ids, moved, strict=True) if d and d in position}


def _pack(db: Database, source_id: int, meaning_id: int | None) -> bytes:
    source = read_source(db, source_id)
    if meaning_id:
        [(source.meaning,)] = db.execute("SELECT meaning FROM meanings WHERE id = ?", [meaning_id])
    return zstandard.compress(msgspec.msgpack.encode(source), 1)


def _pack_fields(db: Database, source_id: int) -> bytes:
    asked = asked_fields(read_form(db, source_id).fields)
    fields = SourceFields(source_id, language_of_fields(db, source_id), [*asked.values()])
    return zstandard.compress(msgspec.msgpack.encode(fields), 1)


def _unpack(record: bytes) -> Source:
    return msgspec.msgpack.decode(zstandard.decompress(record), type=Source)
