"""Rebuilding the domains."""

import json
from itertools import chain

import msgspec
import zstandard
from msgspec import Struct
from sqlite_utils import Database

from formgrove.daemon.rebuild.orders import BuiltDomain, BuiltDomains, Describe, DomainJob
from formgrove.daemon.store.pages.aliases import find_page
from formgrove.daemon.store.pages.features import read_form, read_source
from formgrove.daemon.store.pages.hubs import find_hubs
from formgrove.daemon.store.state import StoreState, read_state
from formgrove.daemon.store.topics.attributes import language_of_fields
from formgrove.daemon.store.topics.declared import parents_of, read_topics
from formgrove.daemon.store.topics.steering import EDITED_TOPICS, UNDECLARED_TOPICS
from formgrove.models.attributes.grouping import SourceFields, find_wordings
from formgrove.models.attributes.profiles import asked_fields
from formgrove.models.attributes.synonyms import find_attributes
from formgrove.models.domains import CAFC, DomainModel
from formgrove.models.domains.guidance import Guidance
from formgrove.models.domains.labels import label_by_meaning
from formgrove.models.domains.sample import pack_source, unpack_source
from formgrove.models.source import Source


class DomainSnapshot(Struct):
    """A copy of all that clustering the domains needs, so that the store can be closed first."""

    state: StoreState
    source_ids: list[int]
    """The sources to cluster come first, and then those that have no meaning yet."""
    sources: list[bytes]
    sites: list[int]
    """This and the next two are of the sources to cluster."""
    hubs: list[list[int]]
    guidance: Guidance
    topics: dict[int, Source]
    edited: set[int]
    meaning_ids: dict[int, int]
    fields: list[bytes]
    merges: dict[int, int]


def read_domain_snapshot(db: Database, by_meaning: bool = False) -> DomainSnapshot:
    state = read_state(db)
    # Keys, unlike ids, don't depend on the order of arrival.
    rows = db.execute(
        """SELECT sources.id, m.id, site_id, iif(live, NULL, natural_topic) FROM sources
        LEFT JOIN assignments AS a ON domain_set = :set AND a.source_id = sources.id
        LEFT JOIN meanings AS m ON :by_meaning AND m.source_id = sources.id
        WHERE pages > 0 ORDER BY m.id IS NULL, key""",
        {"set": state.domain_set, "by_meaning": by_meaning},
    ).fetchall()
    meaning_ids = {source_id: meaning_id for source_id, meaning_id, *_ in rows if meaning_id}
    clustered = rows[: len(meaning_ids)] if by_meaning else rows
    position = {row[0]: at for at, row in enumerate(clustered)}
    cited = (sources & position.keys() for sources in find_hubs(db).values())
    hubs = {tuple(sorted(map(position.__getitem__, sources))) for sources in cited}
    topics = read_topics(db)
    topic_meanings = dict(db.execute("SELECT domain_id, meaning FROM topics WHERE ?", [by_meaning]))
    return DomainSnapshot(
        state=state,
        source_ids=[row[0] for row in rows],
        sources=[_pack(db, row[0], meaning_ids.get(row[0])) for row in rows],
        sites=[row[2] for row in clustered],
        hubs=[list(hub) for hub in sorted(hubs)],
        guidance=_read_guidance(db, position, [topic for *_, topic in clustered]),
        topics={
            id_: Source.of_topic(topics[id_].text, topic_meanings.get(id_) or b"")
            if id_ in topics
            else Source("")
            for (id_,) in db.execute("SELECT domain_id FROM declared_domains")
        },
        edited={id_ for (id_,) in db.execute(EDITED_TOPICS)},
        meaning_ids=meaning_ids,
        fields=[_pack_fields(db, row[0]) for row in rows],
        merges=dict(db.execute("SELECT domain_id, final_id FROM merges WHERE final_id")),
    )


def _read_guidance(db: Database, position: dict[int, int], leaves: list[int | None]) -> Guidance:
    """Read the edits, for the sources at these positions, whose narrowest topics were `leaves`."""
    examples = dict(db.execute("SELECT * FROM declared_domains"))
    not_found = {*examples, *(id_ for (id_,) in db.execute(UNDECLARED_TOPICS))}
    rows = db.execute(
        "SELECT id, level, path FROM domains JOIN state USING (domain_set)"
    ).fetchall()
    paths = {id_: [t for t in json.loads(path) if t not in not_found] for id_, _, path in rows}
    anchors: dict[int, list[int]] = {
        id_: [] for (id_,) in db.execute(EDITED_TOPICS) if id_ not in not_found
    }
    for id_, source_id in db.execute("SELECT * FROM anchors"):
        if id_ in anchors and source_id in position:
            anchors[id_].append(position[source_id])
    merges = db.execute("SELECT domain_id, into_id FROM merges WHERE into_id")
    return Guidance(
        previous=[paths.get(leaf, []) for leaf in leaves],
        domains={*paths, *anchors} - {id_ for id_, level, _ in rows if level != "domain"},
        anchors=anchors,
        merged={*chain(*merges)},
        pins={position[s]: id_ for s, id_ in db.execute("SELECT * FROM pins") if s in position},
        examples={
            id_: [
                position[s] for url in json.loads(urls) if (s := _main_source(db, url)) in position
            ]
            for id_, urls in examples.items()
        },
        parents=parents_of(read_topics(db)),
    )


def build_domains(job: DomainJob, snapshot: DomainSnapshot) -> BuiltDomains:
    """Cluster the snapshot's sources with CAFC, and match those that had no meaning yet."""
    ids, n_clustered = snapshot.source_ids, len(snapshot.sites)
    built = BuiltDomains(job.recipe, snapshot.state, ids, n_clustered=n_clustered)
    if n_clustered < (job.recipe.n_domains or 1):
        return built
    fitted = CAFC(**msgspec.structs.asdict(job.recipe)).fit(
        map(unpack_source, snapshot.sources[:n_clustered]),
        hubs=snapshot.hubs,
        guidance=snapshot.guidance,
        sites=snapshot.sites,
        topics=snapshot.topics,
    )
    model = fitted.model_
    built.matches = fitted.matches_ + [
        model.match(unpack_source(source)) for source in snapshot.sources[n_clustered:]
    ]
    # From here on, members are known by their ids and not their positions.
    for match in built.matches:
        match.members = [ids[at] for at in match.members]
    for node, topic in zip(model.nodes, fitted.topics_, strict=True):
        node.examples = node.examples and node.examples.renumbered(ids)
        topic.typical = [ids[at] for at in topic.typical]
    built.model = model.to_bytes()
    built.encoder_id = snapshot.state.encoder_id if job.by_meaning else None
    built.meaning_ids = snapshot.meaning_ids
    built.movements, built.edited = fitted.movements_, snapshot.edited
    built.domains = [*map(BuiltDomain, fitted.ids_, fitted.topics_)]
    for domain, members in zip(built.domains, _members(built, snapshot), strict=True):
        records = (zstandard.decompress(snapshot.fields[at]) for at in members)
        domain.fields = find_wordings(msgspec.msgpack.decode(r, type=SourceFields) for r in records)
    return built


def describe_domains(request: Describe) -> list[BuiltDomain]:
    """Label the topics by meaning, if they can be, and match each domain's fields."""
    if request.name_meanings and (model := DomainModel.from_bytes(request.model)).has_meaning:
        topics = [domain.topic for domain in request.domains]
        label_by_meaning(topics, model, request.name_meanings, request.language)
    for domain in request.domains:
        if domain.topic.level == "domain":
            domain.schema = find_attributes(domain.fields, request.field_meanings)
    return request.domains


def _members(built: BuiltDomains, snapshot: DomainSnapshot) -> list[list[int]]:
    """Return the positions of each domain's sources, with pins and merges applied.

    A domain that is merged away keeps its own too, in case that is undone.
    """
    position = {d.carried_id: at for at, d in enumerate(built.domains) if d.carried_id}
    members: list[list[int]] = [[] for _ in built.domains]
    for at, match in enumerate(built.matches):
        own = position.get(snapshot.guidance.pins.get(at, 0), match.domain)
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


def _pack(db: Database, source_id: int, meaning_id: int | None) -> bytes:
    source = read_source(db, source_id)
    if meaning_id:
        [(source.meaning,)] = db.execute("SELECT meaning FROM meanings WHERE id = ?", [meaning_id])
    return pack_source(source)


def _pack_fields(db: Database, source_id: int) -> bytes:
    asked = asked_fields(read_form(db, source_id).fields)
    fields = SourceFields(source_id, language_of_fields(db, source_id), [*asked.values()])
    return zstandard.compress(msgspec.msgpack.encode(fields), 1)
