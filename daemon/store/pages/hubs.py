"""Hubs: which sources each page of another site cites, by its own links or by `backlinks`."""

import functools
from collections import defaultdict
from collections.abc import Callable, Iterator

from sqlite_utils import Database

from formgrove.daemon.store.pages.aliases import follow_redirects
from formgrove.daemon.store.pages.features import read_features
from formgrove.models.urls import match_key, owner_of, site_of, site_of_key

_FEWEST_REDIRECTS_OUT = 3


def find_hubs(db: Database, wanted: Callable[[str], bool] | None = None) -> dict[str, set[int]]:
    """Map each hub's match key to the ids of the sources that it cites, by `wanted` links."""
    cited = functools.lru_cache(1 << 18)(functools.partial(sources_cited_by, db))
    hubs: dict[str, set[int]] = defaultdict(set)
    for hub, targets in _citations(db):
        for target in filter(wanted, targets):
            for source_id, site in cited(target):
                if owner_of(site) != owner_of(site_of_key(hub)):
                    hubs[hub].add(source_id)
    return hubs


def sources_cited_by(db: Database, key: str) -> list[tuple[int, str]]:
    """Return the id and site of each source that a link cites.

    A link cites the sources on its page, and a link to a site's root all of the site's.
    """
    destination = follow_redirects(db, key)
    roots = [site_of_key(k) for k in {key, destination} if "/" not in k and "?" not in k]
    found = db.execute(
        """SELECT source_id, name FROM pages JOIN source_pages ON page_id = pages.id
        JOIN sites ON sites.id = site_id WHERE match_key = ?""",
        [destination],
    ).fetchall()
    for site in roots:
        found += db.execute(
            "SELECT sources.id, name FROM sites JOIN sources ON site_id = sites.id "
            "WHERE name = ? AND sources.pages > 0",
            [site],
        )
    return found


def _citations(db: Database) -> Iterator[tuple[str, list[str]]]:
    for hub, targets in db.execute(
        "SELECT match_key, targets FROM outside_links JOIN pages ON id = page_id"
    ):
        yield hub, targets.split("\n")
    for hub, target in db.execute("SELECT hub, cited FROM backlinks"):
        yield follow_redirects(db, hub), [target]
    yield from _citations_through_redirects(db)


def _citations_through_redirects(db: Database) -> Iterator[tuple[str, list[str]]]:
    """Find the hubs that cite sources by way of a redirect.

    Directories often link to `/out?id=7` on their own site, to count the clicks.
    """
    exits: dict[str, set[str]] = defaultdict(set)
    for key, target in db.execute(
        "SELECT match_key, redirect FROM tombstones WHERE redirect IS NOT NULL"
    ):
        if site_of_key(key) != site_of(target) and sources_cited_by(db, key):
            exits[site_of_key(key)].add(key)
    for site, keys in exits.items():
        if len(keys) < _FEWEST_REDIRECTS_OUT:
            continue
        for page_id, hub in db.execute(
            "SELECT pages.id, match_key FROM pages JOIN sites ON sites.id = site_id WHERE name = ?",
            [site],
        ):
            links = (match_key(link.url) for link in read_features(db, page_id).links)
            yield hub, [key for key in links if key in keys]
