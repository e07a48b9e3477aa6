"""Sources: lists of them, and how to query one."""

import json
from collections.abc import Iterator, Mapping

import msgspec
from sqlite_utils import Database

from formgrove.daemon.answers.sources import (
    FormField,
    Option,
    Order,
    SourceDetail,
    SourceList,
    SourceSummary,
)
from formgrove.daemon.answers.times import iso_time
from formgrove.daemon.errors import NotFound
from formgrove.daemon.kinds import Kind
from formgrove.daemon.queries.assignments import (
    ASSIGNMENT_COLUMNS,
    ASSIGNMENT_JOINS,
    assignment_fields,
)
from formgrove.daemon.queries.cursors import id_after
from formgrove.daemon.queries.sections import IN_SECTION, serving_tree_of
from formgrove.daemon.store.state import read_state
from formgrove.models.pages.features import PageFeatures

_PAGES_SHOWN = 100


def source_summaries(
    db: Database, where: str, parameters: Mapping[str, object], order: str = "sources.id"
) -> Iterator[SourceSummary]:
    """Yield a summary of each source that meets an SQL condition.

    `where` may use the tables `sources`, `sites` and `a`, the serving assignments.
    """
    rows = db.execute(
        f"""SELECT sources.id, sites.name, kind, action, url, title, sources.pages, first_seen,
            sources.language, {ASSIGNMENT_COLUMNS}
        FROM sources JOIN sites ON sites.id = sources.site_id {ASSIGNMENT_JOINS}
        CROSS JOIN source_pages AS front ON front.source_id = sources.id
            AND url_hash = (SELECT min(url_hash) FROM source_pages WHERE source_id = sources.id)
        CROSS JOIN pages ON pages.id = front.page_id
        WHERE {where} ORDER BY {order}""",
        {"domain_set": read_state(db).domain_set, **parameters},
    )
    for (
        source_id,
        site,
        kind,
        action,
        url,
        title,
        page_count,
        first_seen,
        language,
        *assignment_columns,
    ) in rows:
        yield SourceSummary(
            id=source_id,
            site=site,
            kind=kind,
            action=action,
            url=url,
            title=title,
            page_count=page_count,
            first_seen=iso_time(first_seen),
            language=language,
            **assignment_fields(*assignment_columns),
        )


def summaries_in_order(db: Database, ids: list[int]) -> list[SourceSummary]:
    where = "sources.id IN (SELECT value FROM json_each(:ids))"
    found = {source.id: source for source in source_summaries(db, where, {"ids": json.dumps(ids)})}
    return [found[source_id] for source_id in ids]


def list_sources(
    db: Database,
    *,
    domain: int | None = None,
    site: str | None = None,
    section: int | None = None,
    kind: Kind | None = None,
    unassigned: bool = False,
    order: Order = "oldest",
    cursor: str | None = None,
    limit: int = 100,
) -> SourceList:
    # A domain's members are read in the order of its own index.
    key = "a.source_id" if domain else "sources.id"
    beyond, direction = ("<", "DESC") if order == "newest" else (">", "ASC")
    conditions = {
        "sources.pages > 0": True,
        f"{key} {beyond} :after": cursor,
        "a.domain_id = :domain": domain,
        "sites.name = :site": site,
        f"""sources.id IN (SELECT source_id FROM placements CROSS JOIN source_pages USING (page_id)
        WHERE {IN_SECTION})""": section,
        "kind = :kind": kind,
        "a.domain_id IS NULL": unassigned,
    }
    where = " AND ".join(condition for condition, wanted in conditions.items() if wanted)
    values = {"after": id_after(cursor), "domain": domain, "site": site, "kind": kind}
    if section:
        values |= {"section": section, "tree": serving_tree_of(db, section)}
    sources = list(source_summaries(db, where, values, f"{key} {direction} LIMIT {limit + 1}"))
    next_cursor = str(sources[limit - 1].id) if len(sources) > limit else None
    return SourceList(sources[:limit], next_cursor, read_state(db).generation)


def source_detail(db: Database, source_id: int) -> SourceDetail:
    summaries = list(source_summaries(db, "sources.id = :id", {"id": source_id}))
    if not summaries:
        raise NotFound(f"there is no source {source_id}")
    pages = db.execute(
        "SELECT url, page_id, rank FROM source_pages JOIN pages ON id = page_id "
        "WHERE source_id = ? ORDER BY url_hash LIMIT ?",
        [source_id, _PAGES_SHOWN],
    ).fetchall()
    _, page_id, rank = pages[0]
    [(record,)] = db.execute("SELECT features FROM page_contents WHERE page_id = ?", [page_id])
    form = PageFeatures.from_bytes(record).forms[rank]
    return SourceDetail(
        **msgspec.structs.asdict(summaries[0]),
        method=form.method,
        fields=[
            FormField(f.name, f.type, f.label, f.value, [Option(*pair) for pair in f.options])
            for f in form.fields
        ],
        pages=sorted(url for url, _, _ in pages),
        generation=read_state(db).generation,
    )
