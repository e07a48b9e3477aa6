"""One section, and its pages."""

import json

from sqlite_utils import Database

from formgrove.daemon.answers.assignments import Role
from formgrove.daemon.answers.sites import SectionDetail, SectionName, SectionPage
from formgrove.daemon.errors import NotFound
from formgrove.daemon.queries.cursors import id_after
from formgrove.daemon.store.state import read_state

IN_SECTION = """placements.tree = :tree AND section_id IN (
    SELECT sections.id FROM sections, json_each(sections.path)
    WHERE sections.tree = :tree AND value = :section)"""
"""The placements in a section, and in those below it."""


def serving_tree_of(db: Database, section_id: int) -> int:
    found = db.execute(
        """SELECT sections.tree FROM sections JOIN trees ON trees.id = sections.tree
        JOIN sites ON sites.id = site_id AND sites.tree = trees.id
        WHERE sections.id = ? AND sites.pages""",
        [section_id],
    ).fetchone()
    if found is None:
        raise NotFound(f"there is no section {section_id}; a site's tree has its current ids")
    return int(found[0])


def section_detail(
    db: Database,
    section_id: int,
    *,
    role: Role | None = None,
    cursor: str | None = None,
    limit: int = 100,
) -> SectionDetail:
    ids = {"section": section_id, "tree": serving_tree_of(db, section_id)}
    [(site, path, label, front_page, pattern, size)] = db.execute(
        f"""SELECT name, path, label, front_page, pattern,
            (SELECT count(*) FROM placements WHERE {IN_SECTION})
        FROM sections JOIN trees ON trees.id = :tree JOIN sites ON sites.id = site_id
        WHERE sections.tree = :tree AND sections.id = :section""",
        ids,
    )
    names = db.execute(
        """SELECT sections.id, label FROM json_each(?)
        CROSS JOIN sections ON tree = ? AND sections.id = value ORDER BY key""",
        [path, ids["tree"]],
    )
    rows = db.execute(
        f"""SELECT page_id, url, title, section_id, role,
            (SELECT json_group_array(source_id) FROM source_pages WHERE page_id = pages.id)
        FROM placements CROSS JOIN pages ON pages.id = page_id
        WHERE page_id IN (
            SELECT page_id FROM placements
            WHERE {IN_SECTION} AND page_id > :after AND role = coalesce(:role, role)
            ORDER BY page_id LIMIT :limit + 1
        ) AND tree = :tree ORDER BY page_id""",
        {**ids, "after": id_after(cursor), "role": role, "limit": limit},
    ).fetchall()
    return SectionDetail(
        id=section_id,
        site=site,
        label=label,
        path=[SectionName(*name) for name in names],
        size=size,
        front_page=front_page,
        pattern=pattern,
        pages=[
            SectionPage(url, title, section, its_role, json.loads(sources))
            for _, url, title, section, its_role, sources in rows[:limit]
        ],
        next_cursor=str(rows[limit - 1][0]) if len(rows) > limit else None,
        generation=read_state(db).generation,
    )
