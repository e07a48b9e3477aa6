"""What became of domains and sources, and what the operator has asked for."""

import json

from sqlite_utils import Database

from formgrove.daemon.answers import history as answers
from formgrove.daemon.answers.times import iso_time
from formgrove.daemon.errors import NotFound
from formgrove.daemon.queries.cursors import id_after
from formgrove.daemon.queries.pages.assignments import state_of
from formgrove.daemon.store.sources.lookup import current_id
from formgrove.daemon.store.topics.declared import read_topics
from formgrove.daemon.store.topics.steering import UNDECLARED_TOPICS

# The topics that are declared, or that have sources before merges are applied.
_IN_USE = f"""SELECT above.value
    FROM domains JOIN state USING (domain_set), json_each(domains.path) AS above
    WHERE domains.id IN (
        SELECT iif(matched_topic IN ({UNDECLARED_TOPICS}), natural_topic, matched_topic)
        FROM assignments JOIN state USING (domain_set) WHERE NOT pinned
        UNION SELECT domain_id FROM pins JOIN sources ON sources.id = source_id WHERE sources.pages)
    UNION SELECT domain_id FROM declared_domains"""
_REJECTED = """SELECT source_id, name,
    (SELECT action FROM unlisted_pages WHERE source_id = sources.id LIMIT 1)
    FROM rejections JOIN sources ON sources.id = source_id JOIN sites ON sites.id = site_id"""


def domain_history(
    db: Database, *, domain: int | None = None, cursor: str | None = None, limit: int = 1000
) -> answers.DomainHistory:
    """List the events of one domain or of all, the oldest first."""
    rows = db.execute(
        """SELECT id, at, generation, change, domain_id, label, other_id, cause FROM domain_events
        WHERE id > :after AND (:domain IS NULL OR :domain IN (domain_id, other_id))
        ORDER BY id LIMIT :limit""",
        {"after": id_after(cursor), "domain": domain, "limit": limit + 1},
    ).fetchall()
    if domain and domain > db.execute("SELECT last_domain_id FROM state").fetchone()[0]:
        raise NotFound(f"there has never been a domain {domain}")
    events = [answers.DomainEvent(iso_time(at), *rest) for _, at, *rest in rows[:limit]]
    return answers.DomainHistory(events, str(rows[limit - 1][0]) if len(rows) > limit else None)


def source_history(db: Database, source_id: int) -> answers.SourceHistory:
    """List a source's changes of domain, even if the source has been removed."""
    source_id = current_id(db, source_id)
    [(first_seen,)] = db.execute("SELECT first_seen FROM sources WHERE id = ?", [source_id])
    rows = db.execute(
        "SELECT at, generation, domain_id, pinned, score, cause FROM source_events "
        "WHERE source_id = ? ORDER BY id",
        [source_id],
    )
    events = []
    for at, generation, domain, pinned, score, cause in rows:
        state = "not_searchable" if cause == "removal" else state_of(domain, pinned, score)
        events.append(answers.SourceEvent(iso_time(at), generation, state, domain, score, cause))
    return answers.SourceHistory(source_id, iso_time(first_seen), events)


def list_edits(db: Database) -> answers.Edits:
    topics = {domain_id: topic.text for domain_id, topic in read_topics(db).items()}
    names = db.execute("SELECT * FROM domain_names").fetchall()
    merges = db.execute("SELECT domain_id, into_id FROM merges WHERE into_id").fetchall()
    pins = db.execute("SELECT pins.*, NOT pages FROM pins JOIN sources ON id = source_id")
    in_use = {id_ for (id_,) in db.execute(_IN_USE)} if names or merges else set()
    return answers.Edits(
        names=[answers.Name(id_, name, id_ not in in_use) for id_, name in names],
        pins=[answers.Pin(source, domain, bool(is_gone)) for source, domain, is_gone in pins],
        merges=[answers.Merge(id_, into, not {id_, into} <= in_use) for id_, into in merges],
        declared=[
            answers.Declaration(domain_id, json.loads(examples), topics.get(domain_id))
            for domain_id, examples in db.execute("SELECT * FROM declared_domains")
        ],
        rejected=[answers.Rejection(*row) for row in db.execute(_REJECTED)],
        blocked=[answers.Block(site) for (site,) in db.execute("SELECT site FROM blocks")],
    )
