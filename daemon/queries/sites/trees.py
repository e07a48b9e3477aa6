"""A site's hierarchy of sections, with the sources and domains that lie in each."""

import functools
import heapq
import json
from collections import Counter, defaultdict
from collections.abc import Callable
from typing import NamedTuple

from sqlite_utils import Database

from formgrove.daemon.answers.sites import (
    Home,
    SectionDomain,
    SectionNode,
    SectionSource,
    SiteTree,
    SourceCounts,
)
from formgrove.daemon.answers.sources import SourceSummary
from formgrove.daemon.errors import NotFound
from formgrove.daemon.queries.pages.assignments import ASSIGNMENT_JOINS
from formgrove.daemon.queries.sites.listing import site_name
from formgrove.daemon.queries.sites.sections import way_in
from formgrove.daemon.queries.sites.source_homes import SITE, Outline
from formgrove.daemon.queries.sources.summaries import summaries_in_order
from formgrove.daemon.store.state import read_state

_MOST_LISTED = 10
_HOME_ORDER = {"here": 0, "below": 1, "above": 2}


class _Sighting(NamedTuple):
    source_id: int
    domain: int | None
    domain_label: str | None
    pages: int
    home: Home


def site_tree(db: Database, site: str, depth: int | None = None) -> SiteTree:
    site = site_name(site)
    found = db.execute(
        "SELECT id, tree, pages FROM sites WHERE name = ? AND pages", [site]
    ).fetchone()
    if found is None:
        raise NotFound(f"no page of the site {site} is stored")
    site_id, tree, pages = found
    answer = SiteTree(site=site, pages=pages, sections=[], generation=read_state(db).generation)
    nodes, outline = _add_sections(db, answer, tree, depth)
    answer.unsectioned = pages - sum(section.size for section in answer.sections)
    summary_of = functools.cache(lambda source_id: summaries_in_order(db, [source_id])[0])
    for section, sightings in _sightings(db, site_id, tree, outline).items():
        if holder := answer if section == SITE else nodes.get(section):
            _describe(holder, sightings, summary_of)
    return answer


def _add_sections(
    db: Database, answer: SiteTree, tree: int | None, depth: int | None
) -> tuple[dict[int, SectionNode], Outline]:
    """Add sections to `answer`, down to `depth`. Return them by id, and an outline of all."""
    query = "SELECT section_id, pages FROM section_counts WHERE tree = ? AND source_id = 0"
    own_sizes = dict(db.execute(query, [tree]))
    nodes: dict[int, SectionNode] = {}
    parents: dict[int, int] = {}
    sizes = Counter({SITE: answer.pages})
    query = "SELECT path, label, front_page, pattern FROM sections WHERE tree = ? ORDER BY position"
    rows = [(json.loads(path), *rest) for path, *rest in db.execute(query, [tree])]
    for path, *_ in rows:
        parents[path[-1]] = [SITE, *path][-2]
        sizes.update(dict.fromkeys(path, own_sizes.get(path[-1], 0)))
    for path, label, front_page, pattern in rows:
        section, size = path[-1], sizes[path[-1]]
        if tree and size and (depth is None or len(path) <= depth):
            front_page, pattern = way_in(db, tree, section, front_page, pattern)
            nodes[section] = SectionNode(
                id=section,
                label=label,
                size=size,
                front_page=front_page,
                pattern=pattern,
                children=[],
            )
            parent = nodes.get(parents[section])
            (parent.children if parent else answer.sections).append(nodes[section])
    return nodes, Outline(parents, sizes)


def _sightings(
    db: Database, site_id: int, tree: int | None, outline: Outline
) -> dict[int, list[_Sighting]]:
    own_pages: dict[int, dict[int, int]] = defaultdict(dict)
    for section, source_id, count in db.execute(
        "SELECT section_id, source_id, pages FROM section_counts "
        "WHERE tree = ? AND source_id > 0 AND pages",
        [tree],
    ):
        own_pages[source_id][section] = count
    rows = db.execute(
        f"""SELECT sources.id, pages, a.domain_id, coalesce(n.name, d.label)
        FROM sources {ASSIGNMENT_JOINS} WHERE site_id = :site AND pages > 0""",
        {"site": site_id, "domain_set": read_state(db).domain_set},
    )
    sightings = defaultdict(list)
    for source_id, all_pages, domain, label in rows:
        own = own_pages[source_id]
        if in_no_section := all_pages - sum(own.values()):
            own[SITE] = in_no_section
        for section, (pages, home) in outline.locate(own).items():
            sightings[section].append(_Sighting(source_id, domain, label, pages, home))
    return sightings


def _describe(
    holder: SiteTree | SectionNode,
    sightings: list[_Sighting],
    summary_of: Callable[[int], SourceSummary],
) -> None:
    listed = heapq.nsmallest(
        _MOST_LISTED, sightings, key=lambda s: (_HOME_ORDER[s.home], -s.pages, s.source_id)
    )
    holder.sources = [
        SectionSource(source_id, s.name, s.kind, s.action, domain, label, pages, home)
        for source_id, domain, label, pages, home in listed
        for s in [summary_of(source_id)]
    ]
    homes = Counter(sighting.home for sighting in sightings)
    holder.source_counts = SourceCounts(homes["here"], homes["below"], homes["above"])
    within = (s for s in sightings if s.home != "above")
    domains = Counter((s.domain, s.domain_label or "") for s in within if s.domain)
    largest = heapq.nsmallest(_MOST_LISTED, domains, key=lambda key: (-domains[key], key))
    holder.domains = [SectionDomain(*domain, domains[domain]) for domain in largest]
