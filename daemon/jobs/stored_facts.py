"""Reading from the store all that decides which jobs are due."""

from collections.abc import Sequence
from typing import NamedTuple

import msgspec
from sqlite_utils import Database

from formgrove.daemon.settings import Recipe, Settings
from formgrove.daemon.store.feeds.tracking import PAGES, SOURCES, is_behind
from formgrove.daemon.store.pages.crawls import UNMEASURED
from formgrove.daemon.store.state import StoreState, read_state
from formgrove.daemon.store.topics import drift

FEWEST_CHANGES = 5
_ENCODED_SHARE = 0.9
_ENCODED_FOR_A_FIRST_REBUILD = 500


class BuiltTopics(NamedTuple):
    """The settings of the serving topics, and the store's counts when they were built."""

    recipe: Recipe
    guidance: int
    sources: int
    page_changes: int
    source_changes: int
    encoder_id: str | None


class StoredFacts(NamedTuple):
    state: StoreState
    built: BuiltTopics | None = None
    sites: Sequence[str] = ()
    """Those that have grown enough for a rebuild, the smallest first."""
    has_enough_meanings: bool = False
    """Whether the encoded sources can stand for the store, or for those last clustered."""
    has_outdated_pages: bool = False
    feeds_are_behind: bool = False
    drift_has_news: bool = False
    drift_awaits_rebuild: bool = False
    has_unmeasured_crawl: bool = False


def read_facts(db: Database, settings: Settings, last: StoredFacts | None = None) -> StoredFacts:
    """`last` is an earlier result. Its sites are used again if no page or tree has changed."""
    state = read_state(db)
    row = db.execute(
        f"SELECT {', '.join(BuiltTopics._fields)} FROM domain_sets WHERE id = ?", [state.domain_set]
    ).fetchone()
    built = BuiltTopics(msgspec.json.decode(row[0], type=Recipe), *row[1:]) if row else None
    wanted = min(state.sources, built.sources if built else _ENCODED_FOR_A_FIRST_REBUILD)
    sites: Sequence[str] = ()
    if last and last.state == state:
        sites = last.sites
    elif settings.auto_rebuild:
        sites = sites_due(db, settings.rebuild_growth, settings.section_method)
    outdated = db.execute("SELECT 1 FROM outdated_pages WHERE has_html = TRUE").fetchone()
    [(last_source,)] = db.execute("SELECT last_source FROM drift_state")
    return StoredFacts(
        state,
        built,
        sites,
        has_enough_meanings=state.meanings >= max(_ENCODED_SHARE * wanted, settings.domains or 1),
        has_outdated_pages=bool(outdated),
        feeds_are_behind=is_behind(db, PAGES) or is_behind(db, SOURCES),
        drift_has_news=drift.newest_source(db) > last_source or bool(drift.open_episode(db)),
        drift_awaits_rebuild=drift.awaits_rebuild(db),
        has_unmeasured_crawl=bool(db.execute(f"{UNMEASURED} LIMIT 1").fetchall()),
    )


def sites_due(db: Database, growth: float, method: str | None = None) -> list[str]:
    """Return the sites of which this share has changed, the smallest first. With 0, any will do.

    With a `method`, a site that another one built is due too.
    """
    # Unlike `!=`, the two ranges can use the index.
    rows = db.execute(
        """SELECT pages, id, name FROM sites
        WHERE changes > built_changes AND (pages >= 10 OR tree IS NOT NULL)
            AND changes - built_changes >= max(:fewest, :growth * pages)
        UNION ALL SELECT pages, id, name FROM sites WHERE built_method < :method
        UNION ALL SELECT pages, id, name FROM sites WHERE built_method > :method""",
        {"fewest": FEWEST_CHANGES if growth else 0, "growth": growth, "method": method},
    )
    return [name for _, _, name in sorted(set(rows))]
