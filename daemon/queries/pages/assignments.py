"""Reading a stored page's assignment: its sources' domains, and its sections."""

import json
from collections.abc import Sequence
from typing import Any

from msgspec.structs import asdict
from sqlite_utils import Database

from formgrove.daemon.answers.assignments import Assignment, Role, SourceAssignment, State
from formgrove.daemon.answers.changes import ChangedSource
from formgrove.daemon.errors import NotFound, UserError
from formgrove.daemon.store.pages.aliases import find_page
from formgrove.daemon.store.sources.meanings import is_provisional
from formgrove.daemon.store.state import StoreState, read_state
from formgrove.daemon.store.topics.steering import path_of
from formgrove.models.urls import normalise_url

ASSIGNMENT_COLUMNS = f"""a.domain_id, a.pinned, a.score, iif(m.domain_id, m.final_id, a.runner_up),
    a.runner_up_score, a.terms, coalesce(n.name, d.label),
    (SELECT json_group_array(value) FROM json_each(a.members)
        WHERE (SELECT member.pages FROM sources AS member WHERE member.id = value)),
    {is_provisional("a.source_id")}, {path_of(":domain_set", "a.topic_id")}"""
LABEL_JOINS = """
    LEFT JOIN domains AS d ON d.domain_set = :domain_set AND d.id = a.domain_id
    LEFT JOIN shown_names AS n ON n.domain_id = a.domain_id
    LEFT JOIN merges AS m ON m.domain_id = a.runner_up"""
ASSIGNMENT_JOINS = f"""
    LEFT JOIN assignments AS a ON a.domain_set = :domain_set AND a.source_id = sources.id
    {LABEL_JOINS}"""


def lookup(db: Database, url: str) -> Assignment:
    """Return the assignment of the page at a URL. This answers `GET /v1/pages`."""
    page_id = find_page(db, checked_url(url))
    if page_id is None:
        raise NotFound(f"no page is stored for {url}")
    return assignment_of(db, read_state(db), page_id)


def checked_url(url: str) -> str:
    try:
        return normalise_url(url)
    except ValueError as error:
        raise UserError(str(error)) from None


def assignment_of(db: Database, state: StoreState, page_id: int) -> Assignment:
    """Read a page's assignment in the serving generation."""
    [(url, site, opensearch, *placement)] = db.execute(
        """SELECT url, name, opensearch, path, score, role
        FROM pages JOIN sites ON sites.id = site_id
        LEFT JOIN placements AS p ON p.tree = sites.tree AND page_id = pages.id
        LEFT JOIN sections AS s ON s.tree = sites.tree AND s.id = section_id
        WHERE pages.id = ?""",
        [page_id],
    )
    rows = db.execute(
        f"""SELECT sources.id, {ASSIGNMENT_COLUMNS}
        FROM source_pages JOIN sources ON sources.id = source_pages.source_id {ASSIGNMENT_JOINS}
        WHERE page_id = :page ORDER BY rank""",
        {"domain_set": state.domain_set, "page": page_id},
    )
    sources = [SourceAssignment(id=row[0], **assignment_fields(row[1:])) for row in rows]
    fields = main_source_fields(sources) | section_fields(*placement)
    return Assignment(
        url=url, site=site, opensearch=opensearch, generation=state.generation, **fields
    )


def state_of(domain: int | None, pinned: bool, score: float | None) -> State:
    if score is None:
        return "awaiting_rebuild"
    return "no_fit" if domain is None else "pinned" if pinned else "assigned"


def assignment_fields(row: Sequence[Any]) -> dict[str, Any]:
    """Turn `ASSIGNMENT_COLUMNS` into fields of a `SourceAssignment`."""
    domain, pinned, score, runner_up, runner_up_score = row[:5]
    terms, label, members, provisional, path = row[5:]
    if runner_up in (domain, None):  # A merge or a pin has made the two one.
        runner_up = runner_up_score = None
    return {
        "state": state_of(domain, pinned, score),
        "domain": domain,
        "domain_label": label,
        "score": score,
        "runner_up": runner_up,
        "runner_up_score": runner_up_score,
        "terms": json.loads(terms) if terms else [],
        "nearest_members": json.loads(members) if members else [],
        "provisional": bool(provisional),
        "topics": json.loads(path) if path else [],
    }


def main_source_fields(sources: Sequence[SourceAssignment | ChangedSource]) -> dict[str, Any]:
    """Return what a page takes from its sources. The first is the main one."""
    if not sources:
        return {"state": "not_searchable"}
    fields = asdict(sources[0])
    fields["source"] = fields.pop("id")
    return fields | {"searchable": True, "sources": sources}


def section_fields(path: str | None, score: float | None, role: Role | None) -> dict[str, Any]:
    return {"sections": json.loads(path or "[]"), "section_score": score, "role": role}
