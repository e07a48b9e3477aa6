"""Reading sources: their summaries, and all that is known of one."""

import json
from collections.abc import Iterator, Mapping

import msgspec
from sqlite_utils import Database

from formgrove.daemon.answers.ready_requests import sample_curl
from formgrove.daemon.answers.sources import (
    FormField,
    NearDomain,
    Option,
    SourceDetail,
    SourceSummary,
)
from formgrove.daemon.answers.times import iso_time
from formgrove.daemon.assign.evidence import evidence_for_domains
from formgrove.daemon.assign.stored_models import StoredModels
from formgrove.daemon.errors import NotFound
from formgrove.daemon.queries.pages.assignments import (
    ASSIGNMENT_COLUMNS,
    ASSIGNMENT_JOINS,
    assignment_fields,
)
from formgrove.daemon.queries.sources.entries import EntryWriter
from formgrove.daemon.store.pages.features import SHOWN_ORDER, read_form
from formgrove.daemon.store.pages.precedence import UNKNOWN_DATE
from formgrove.daemon.store.sources.lookup import current_id
from formgrove.daemon.store.state import read_state
from formgrove.daemon.store.topics.attributes import attributes_of
from formgrove.models.attributes.schema import Attribute
from formgrove.models.forms.field import Field

_PAGES_SHOWN = 100
SHOWN_JOIN = f"""CROSS JOIN source_pages AS shown ON shown.source_id = sources.id
    AND shown.url_hash = (SELECT url_hash FROM source_pages
        WHERE source_id = sources.id ORDER BY {SHOWN_ORDER} LIMIT 1)"""
"""Joins each source to the form by which it is shown."""
_TABLES = f"sources JOIN sites ON sites.id = sources.site_id {ASSIGNMENT_JOINS} {SHOWN_JOIN}"
# One page can't tell that a field is a trap whose name changes, so then the source's kind counts.
KIND = "iif(lasting_names IS NULL AND shown.access IS NOT NULL, shown.kind, sources.kind)"
_COLUMNS = {
    "id": "sources.id",
    "site": "sites.name",
    "kind": KIND,
    "page_count": "sources.pages",
    "language": "sources.language",
    "last_status": "iif(other_status_at >= max(fetched_at, confirmed_at), other_status, 200)",
    **{name: name for name in ("site_name", "description")},
    **{name: name for name in ("action", "url", "title", "access", "origin", "url_template")},
}
_NEAREST_DOMAINS = 3
_DOMAIN_LABEL = """SELECT coalesce((SELECT name FROM shown_names WHERE domain_id = :id),
    (SELECT label FROM domains WHERE domain_set = :set AND id = :id), 'domain ' || :id)"""
_LISTED_MEMBERS = """SELECT value FROM json_each(?)
    WHERE (SELECT pages FROM sources WHERE sources.id = value) AND value != ?"""


def source_summaries(
    db: Database, where: str, parameters: Mapping[str, object], order: str = "sources.id"
) -> Iterator[SourceSummary]:
    """Yield a summary of each source that meets an SQL condition.

    `where` may use the tables `sources`, `sites`, `shown`, which is the source's row in
    `source_pages`, and `a`, the serving assignments. `KIND` gives the kind.
    """
    rows = db.execute(
        f"""SELECT first_seen, last_seen, shown.preference >> 2,
        {", ".join(_COLUMNS.values())}, {ASSIGNMENT_COLUMNS}
        FROM {_TABLES} CROSS JOIN pages ON pages.id = shown.page_id
        WHERE {where} ORDER BY {order}""",
        {"domain_set": read_state(db).domain_set, **parameters},
    )
    entries = EntryWriter(db)
    for first_seen, last_seen, copy_rank, *columns in rows:
        summary = SourceSummary(
            last_seen=iso_time(min(last_seen, UNKNOWN_DATE)),
            first_seen=iso_time(first_seen),
            **dict(zip(_COLUMNS, columns, strict=False)),
            **assignment_fields(columns[len(_COLUMNS) :]),
        )
        yield entries.complete(summary, copy_rank)


def count_sources(db: Database, where: str, parameters: Mapping[str, object]) -> int:
    """Count what `source_summaries` would yield."""
    given = {"domain_set": read_state(db).domain_set, **parameters}
    return int(db.execute(f"SELECT count(*) FROM {_TABLES} WHERE {where}", given).fetchone()[0])


def summaries_by_id(db: Database, ids: list[int]) -> dict[int | None, SourceSummary]:
    """Return the summaries of those of the sources that are listed."""
    where = "sources.id IN (SELECT value FROM json_each(:ids))"
    return {source.id: source for source in source_summaries(db, where, {"ids": json.dumps(ids)})}


def summaries_in_order(db: Database, ids: list[int]) -> list[SourceSummary]:
    return [*map(summaries_by_id(db, ids).__getitem__, ids)]


def source_detail(db: Database, source_id: int, models: StoredModels | None = None) -> SourceDetail:
    """Describe a source in full. An id that was united with another gives that source."""
    source_id = current_id(db, source_id)
    summaries = list(source_summaries(db, "sources.id = :id", {"id": source_id}))
    if not summaries:
        is_unlisted = db.table("unlisted_pages").count_where("source_id = ?", [source_id])
        why = ": it is rejected, or its site is blocked" if is_unlisted else ""
        raise NotFound(f"there is no source {source_id}{why}")
    pages = db.execute(
        f"""SELECT url, opensearch FROM source_pages JOIN pages ON id = page_id
        WHERE source_id = ? ORDER BY {SHOWN_ORDER} LIMIT ?""",
        [source_id, _PAGES_SHOWN],
    ).fetchall()
    form = read_form(db, source_id)
    attributes = attributes_of(db, source_id, form)
    return SourceDetail(
        **msgspec.structs.asdict(summaries[0]),
        method=form.method,
        fields=[_describe(field, attributes.get(at)) for at, field in enumerate(form.fields)],
        pages=sorted(url for url, _ in pages),
        generation=read_state(db).generation,
        enctype=form.enctype if form.access else None,
        charset=form.charset if form.access else None,
        opensearch=next((link for _, link in pages if link), None),
        nearest_domains=nearest_domains(db, models or StoredModels(), summaries[0]),
        curl=sample_curl(form) if form.access not in (None, "script") else None,
    )


def _describe(field: Field, attribute: Attribute | None) -> FormField:
    selected = set(field.selected)
    options = [Option(*option, at in selected) for at, option in enumerate(field.options)]
    return FormField(
        *(field.name, field.type, field.label, field.value, options),
        required=field.required,
        multiple=field.multiple,
        role=field.role,
        attribute=attribute.id if attribute else None,
    )


def nearest_domains(db: Database, models: StoredModels, source: SourceSummary) -> list[NearDomain]:
    domain_set = read_state(db).domain_set
    if not (domain_set and source.id):
        return []
    found = evidence_for_domains(db, models, domain_set, source.id, _NEAREST_DOMAINS, source.domain)
    nearest = []
    for domain_id, match in found:
        [(label,)] = db.execute(_DOMAIN_LABEL, {"id": domain_id, "set": domain_set})
        members = [member for (member,) in db.execute(_LISTED_MEMBERS, [match.members, source.id])]
        terms = json.loads(match.terms)
        part = None if match.domain_id == domain_id else match.domain_id
        nearest.append(NearDomain(domain_id, label, match.score, terms, members, part))
    return nearest
