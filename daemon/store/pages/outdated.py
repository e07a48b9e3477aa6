"""What an older extractor stored: the pages that await a new reading, and their sources' ids."""

from collections import defaultdict

from sqlite_utils import Database

from formgrove.daemon.errors import NotFound
from formgrove.daemon.store.pages.features import read_features
from formgrove.daemon.store.pages.fetches import Extracted, sighting_of
from formgrove.daemon.store.sources.lookup import source_by_key
from formgrove.models.forms.form import Form
from formgrove.models.forms.source_key import OUTDATED
from formgrove.models.pages.features import EXTRACTOR_VERSION, read_page_text

_QUEUE = """REPLACE INTO outdated_pages SELECT id, html IS NOT NULL
    FROM pages JOIN page_contents ON page_id = id"""


def count_outdated(db: Database) -> list[int]:
    """Return how many queued pages have their HTML, and how many don't."""
    query = "SELECT count(*) FROM outdated_pages WHERE has_html = ?"
    return [db.execute(query, [flag]).fetchone()[0] for flag in (True, False)]


def queue_outdated(db: Database) -> None:
    """Queue the pages of older extractors, once after each upgrade."""
    renewed = "UPDATE state SET extractor_version = ?1 WHERE extractor_version < ?1"
    if db.execute(renewed, [EXTRACTOR_VERSION]).rowcount:
        db.execute(f"{_QUEUE} WHERE extractor_version < ?", [EXTRACTOR_VERSION])


def queue_stored_html(db: Database, site: str | None) -> None:
    """Queue each page that has its HTML, of one site or of all."""
    if site and not db.execute("SELECT 1 FROM sites WHERE name = ? AND pages", [site]).fetchone():
        raise NotFound(f"no page is stored for the site {site}")
    of_site = " AND site_id = (SELECT id FROM sites WHERE name = :site)" if site else ""
    db.execute(f"{_QUEUE} WHERE html IS NOT NULL{of_site}", {"site": site})


def find_predecessors(db: Database, page_id: int, page: Extracted) -> dict[int, list[int]]:
    """Return, by the rank of each of a page's new forms, the sources that were made of it before.

    A newer extractor may key a form otherwise, and its source must keep its id. Call this while the
    old features are stored.
    """
    rows = db.execute(
        """SELECT source_id, rank FROM source_pages AS old WHERE page_id = :page AND NOT EXISTS
        (SELECT 1 FROM source_pages WHERE source_id = old.source_id AND preference != :outdated)""",
        {"page": page_id, "outdated": OUTDATED},
    ).fetchall()
    predecessors = defaultdict(list)
    if rows and page.forms:
        old_page, new_forms = read_features(db, page_id), read_page_text(page.features).forms
        ranks_by_field = defaultdict(list)
        for rank, form in enumerate(new_forms):
            for name in _asked(form):
                ranks_by_field[name].append(rank)
        # A box that only a script can send has given way to its page's `SearchAction`.
        declared = {at for at, form in enumerate(new_forms) if form.origin == "search_action"}
        for source_id, old_rank in rows:
            old = old_page.forms[old_rank]
            ranks = {rank for name in _asked(old) for rank in ranks_by_field[name]} or declared
            # A source that is now several stays with the form that it was keyed by.
            if ranks and source_by_key(db, sighting_of(old, old_page.url)) == source_id:
                nearest = max(sorted(ranks), key=lambda rank: _likeness(old, new_forms[rank]))
                predecessors[nearest].append(source_id)
    return predecessors


def _asked(form: Form) -> set[str]:
    return {field.name or field.label for field in form.fields if field.asks}


def _likeness(old: Form, new: Form) -> tuple[bool, bool, float, bool]:
    before, now = _asked(old), _asked(new)
    shared = len(before & now) / len(before | now)
    return old.action == new.action, old.method == new.method, shared, old.words == new.words
