"""Rebuilding one site's sections."""

import json
from collections.abc import Iterator
from statistics import median
from typing import cast

from msgspec import Struct
from sqlite_utils import Database

from formgrove.daemon.answers.assignments import Role
from formgrove.daemon.rebuild.orders import BuiltSection, BuiltTree, SiteJob
from formgrove.daemon.store.pages.aliases import follow_redirects
from formgrove.models.lineage import carry_ids
from formgrove.models.pages.features import PageFeatures
from formgrove.models.sections.clustering import SectionClusterer

_PAGES_SCORED = 30


class SnapshotPage(Struct, array_like=True):
    id: int
    url: str
    features: bytes
    old_sections: list[int]


class SiteSnapshot(Struct):
    """A copy of all that clustering a site needs, so that the store can be closed first."""

    changes: int
    pages: list[SnapshotPage]
    aliases: dict[str, str]


def read_site_snapshot(db: Database, site_id: int) -> SiteSnapshot:
    [(site, changes, tree)] = db.execute(
        "SELECT name, changes, tree FROM sites WHERE id = ?", [site_id]
    )
    rows = db.execute(
        """SELECT pages.id, url, features, path FROM pages
        JOIN page_contents AS c ON c.page_id = pages.id
        LEFT JOIN placements AS p ON p.tree = :tree AND p.page_id = pages.id
        LEFT JOIN sections AS s ON s.tree = :tree AND s.id = section_id
        WHERE site_id = :site""",
        {"tree": tree, "site": site_id},
    )
    pages = [SnapshotPage(id_, url, record, json.loads(p or "[]")) for id_, url, record, p in rows]
    # What follows a site's name in a match key is "/", ":" or "?", which all sort before "@".
    keys = db.execute(
        "SELECT match_key FROM tombstones WHERE redirect IS NOT NULL AND match_key BETWEEN ? AND ?",
        [site, site + "@"],
    )
    aliases = {key: follow_redirects(db, key) for (key,) in keys}
    return SiteSnapshot(changes, sorted(pages, key=lambda page: page.url), aliases)


def build_tree(job: SiteJob, snapshot: SiteSnapshot) -> BuiltTree:
    pages = snapshot.pages
    sample = [page.features for page in pages[:: len(pages) // _PAGES_SCORED + 1]]
    fitted = SectionClusterer(method=job.method).fit(
        _use_up_records(pages), aliases=snapshot.aliases
    )
    if not fitted.sections_:
        return BuiltTree(job.site_id, snapshot.changes)
    paths: dict[int | None, list[int]] = {None: []}
    for at, section in enumerate(fitted.sections_):
        paths[at] = [*paths[section.parent], at]
    labels = [None if label < 0 else int(label) for label in fitted.labels_]
    carried = carry_ids(
        (page.old_sections, paths[label])
        for page, label in zip(pages, labels, strict=True)
        if page.old_sections
    )
    return BuiltTree(
        job.site_id,
        snapshot.changes,
        placements=[
            (page.id, label, cast(Role, role))
            for page, label, role in zip(pages, labels, fitted.roles_, strict=True)
        ],
        sections=[
            BuiltSection(carried.get(at), s.parent, s.label, pages[s.front_page].url, s.pattern)
            for at, s in enumerate(fitted.sections_)
        ],
        model=fitted.model_.to_bytes(),
        typical_score=median(fitted.model_.place(PageFeatures.from_bytes(r)).score for r in sample),
    )


def _use_up_records(pages: list[SnapshotPage]) -> Iterator[PageFeatures]:
    """Let go of each record once it is read, so that clustering can reuse its memory."""
    for page in pages:
        record, page.features = page.features, b""
        yield PageFeatures.from_bytes(record)
