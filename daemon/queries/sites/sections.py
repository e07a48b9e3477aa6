"""One section, and its pages."""

import json
from typing import Any

from msgspec.structs import asdict
from sqlite_utils import Database

from formgrove.daemon.answers.assignments import Role
from formgrove.daemon.answers.sites import (
    PageList,
    SectionDetail,
    SectionName,
    SectionPage,
    Subsection,
)
from formgrove.daemon.errors import NotFound
from formgrove.daemon.queries.cursors import id_after
from formgrove.daemon.queries.sites.listing import site_name
from formgrove.daemon.store.state import read_state
from formgrove.models.sections.patterns import with_front_page

IN_SECTION = """tree = :tree AND section_id IN (
    SELECT sections.id FROM sections, json_each(sections.path)
    WHERE sections.tree = :tree AND value = :section)"""
"""The placements, or counts, in a section, and in those below it."""
_PAGE_COLUMNS = """pages.id, url, title, section_id, coalesce(role, 'live'),
    (SELECT json_group_array(source_id) FROM source_pages WHERE page_id = pages.id)"""


def serving_section(db: Database, section_id: int) -> tuple[int, int]:
    """Return a section's tree and id, or else those of the one that took most of its pages."""
    found = db.execute(
        """SELECT sections.tree, sections.id FROM sections JOIN trees ON trees.id = sections.tree
        JOIN sites ON sites.id = site_id AND sites.tree = trees.id WHERE sites.pages
        AND sections.id = coalesce((SELECT successor FROM ended_sections WHERE id = ?1), ?1)""",
        [section_id],
    ).fetchone()
    if found is None:
        raise NotFound(f"there is no section {section_id}; a site's tree has its current ids")
    return int(found[0]), int(found[1])


def unsectioned_pages(
    db: Database, site: str, cursor: str | None = None, limit: int = 100
) -> PageList:
    rows = db.execute(
        f"""SELECT {_PAGE_COLUMNS} FROM sites JOIN pages ON site_id = sites.id
        LEFT JOIN placements ON placements.tree = sites.tree AND page_id = pages.id
        WHERE name = ? AND section_id IS NULL AND pages.id > ? ORDER BY pages.id LIMIT ? + 1""",
        [site_name(site), id_after(cursor), limit],
    )
    return _page_list(rows.fetchall(), limit)


def _page_list(rows: list[Any], limit: int) -> PageList:
    pages = [
        SectionPage(url, title, section, role, json.loads(sources))
        for _, url, title, section, role, sources in rows[:limit]
    ]
    return PageList(pages, str(rows[limit - 1][0]) if len(rows) > limit else None)


def way_in(
    db: Database, tree: int, section_id: int, front_page: str, pattern: str | None
) -> tuple[str, str | None]:
    """Return a section's front page as it is now, and a pattern that matches it.

    One that has gone gives way to the shortest URL in the section, or to "" if none is left.
    """
    if not db.execute("SELECT 1 FROM pages WHERE url = ?", [front_page]).fetchone():
        (front_page,) = db.execute(
            f"""SELECT url FROM placements CROSS JOIN pages ON pages.id = page_id
            WHERE {IN_SECTION} ORDER BY section_id != :section, length(url), url LIMIT 1""",
            {"tree": tree, "section": section_id},
        ).fetchone() or [""]
    return front_page, with_front_page(pattern, front_page)


def _children(db: Database, tree: int, path: str) -> list[Subsection]:
    """Return the sections just below the one at this path, less those that have lost every page."""
    rows = db.execute(
        """SELECT child.id, child.label, sum(pages) FROM sections AS below
        JOIN sections AS child ON child.tree = :tree AND child.id = json_extract(below.path, :next)
        JOIN section_counts AS c ON c.tree = :tree AND source_id = 0 AND section_id = below.id
        WHERE below.tree = :tree AND pages AND json_extract(below.path, :own) = :section
        GROUP BY child.id ORDER BY child.position""",
        {"tree": tree, "section": (ids := json.loads(path))[-1]}
        | {"own": f"$[{len(ids) - 1}]", "next": f"$[{len(ids)}]"},
    )
    return [Subsection(*row) for row in rows]


def section_detail(
    db: Database,
    section_id: int,
    *,
    role: Role | None = None,
    cursor: str | None = None,
    limit: int = 100,
) -> SectionDetail:
    tree, section_id = serving_section(db, section_id)
    ids = {"section": section_id, "tree": tree}
    [(site, path, label, front_page, pattern, size)] = db.execute(
        f"""SELECT name, path, label, front_page, pattern,
            (SELECT total(pages) FROM section_counts WHERE source_id = 0 AND {IN_SECTION})
        FROM sections JOIN trees ON trees.id = :tree JOIN sites ON sites.id = site_id
        WHERE sections.tree = :tree AND sections.id = :section""",
        ids,
    )
    front_page, pattern = way_in(db, ids["tree"], section_id, front_page, pattern)
    names = db.execute(
        """SELECT sections.id, label FROM json_each(?)
        CROSS JOIN sections ON tree = ? AND sections.id = value ORDER BY key""",
        [path, ids["tree"]],
    )
    rows = db.execute(
        f"""SELECT {_PAGE_COLUMNS} FROM placements CROSS JOIN pages ON pages.id = page_id
        WHERE page_id IN (
            SELECT page_id FROM placements INDEXED BY placements_by_section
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
        size=int(size),
        front_page=front_page,
        pattern=pattern,
        children=_children(db, ids["tree"], path),
        **asdict(_page_list(rows, limit)),
        generation=read_state(db).generation,
    )
