"""Teaching `FormPaths` the links by which the stored pages were reached."""

import functools
import threading

from sqlite_utils import Database

from formgrove.daemon.store.pages.features import read_features
from formgrove.models.steering.form_paths import FormPaths
from formgrove.models.urls import match_key

_MOST_AT_ONCE = 300
_EARLIER_PAGES_TRIED = 3
_OUTCOME_OF_A_STEP = 0.6
_NEW_PAGES = """SELECT * FROM
    (SELECT id, url, site_id FROM pages WHERE id > ? ORDER BY id DESC LIMIT ?) ORDER BY id"""
_BROUGHT_A_SOURCE = """SELECT 1 FROM source_pages AS own WHERE page_id = :page AND NOT EXISTS
    (SELECT 1 FROM source_pages WHERE source_id = own.source_id AND page_id < :page)"""
_ORIGINS = f"""SELECT id, url FROM backlinks JOIN pages ON match_key = hub
        WHERE cited = :key AND site_id = :site AND id < :page
    UNION ALL SELECT * FROM (SELECT id, url FROM pages WHERE site_id = :site AND id < :page
        ORDER BY id DESC LIMIT {_EARLIER_PAGES_TRIED})
    UNION ALL SELECT min(id), url FROM pages WHERE site_id = :site"""


class PathTeacher:
    """It starts from the newest pages, so nothing need be stored. A flood is sampled."""

    def __init__(self) -> None:
        self.paths = FormPaths()
        self._last_page = 0
        self._lock = threading.Lock()

    def catch_up(self, db: Database) -> None:
        @functools.lru_cache(16)
        def anchors_on(page_id: int) -> dict[str, str]:
            return {link.url: link.anchor for link in read_features(db, page_id).links}

        def way_to(page_id: int, url: str, site_id: int) -> tuple[int, str, str] | None:
            """Return the earlier page of the site that links here, and the link's text."""
            given = {"page": page_id, "key": match_key(url), "site": site_id}
            for origin, origin_url in db.execute(_ORIGINS, given).fetchall():
                if origin != page_id and url in anchors_on(origin):
                    return origin, origin_url, anchors_on(origin)[url]
            return None

        with self._lock:
            pages = db.execute(_NEW_PAGES, [self._last_page, _MOST_AT_ONCE]).fetchall()
            for page_id, url, site_id in pages:
                self._last_page = page_id
                if way := way_to(page_id, url, site_id):
                    has_source = db.execute(_BROUGHT_A_SOURCE, {"page": page_id}).fetchone()
                    self.paths.learn(url, way[2], bool(has_source))
                    if has_source and (earlier := way_to(way[0], way[1], site_id)):
                        self.paths.learn(way[1], earlier[2], _OUTCOME_OF_A_STEP)
