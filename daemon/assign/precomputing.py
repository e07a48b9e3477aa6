"""Computing a page's assignment in another process, since the one writer limits throughput."""

import os
from contextlib import suppress
from functools import cache, cached_property
from pathlib import Path

from sqlite_utils import Database

from formgrove.daemon.assign.matches import PrecomputedAssignment
from formgrove.daemon.assign.stored_models import StoredModels
from formgrove.daemon.store.opening import connect
from formgrove.daemon.store.source_lookup import find_source
from formgrove.models.pages.features import PageFeatures, PageText
from formgrove.models.source import Source
from formgrove.models.urls import site_of

_MOST_RECENT_FORMS = 1000


class Precomputer:
    """Computes assignments from the serving models, on a connection of its own.

    It reads outside any transaction, since one that stayed open would let SQLite's log grow.
    """

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._models = StoredModels()
        self._recent_forms: set[str] = set()
        """The keys of forms that were matched, and may not have reached the store yet."""

    @cached_property
    def _db(self) -> Database:
        return connect(self._folder)

    def precompute(self, page: PageFeatures) -> PrecomputedAssignment | None:
        """Return the page's assignment, or None if it can't be computed now."""
        # A model can go at any moment. The writer then does the work, and reports any real fault.
        with suppress(Exception):
            return self._compute(page)
        return None

    def _compute(self, page: PageFeatures) -> PrecomputedAssignment:
        db = self._db
        [(domain_set, tree)] = db.execute(
            """SELECT domain_set, (
                SELECT tree FROM sites WHERE name = ? AND NOT EXISTS (
                    SELECT 1 FROM pages JOIN placements AS p ON page_id = pages.id
                    WHERE url = ? AND p.tree = sites.tree)
            ) FROM state""",
            [site_of(page.url), page.url],
        )
        precomputed = PrecomputedAssignment(
            domain_set, {}, tree, self._models.place(db, tree, page) if tree else None
        )
        if len(self._recent_forms) > _MOST_RECENT_FORMS:
            self._recent_forms.clear()
        text = PageText(page.url, page.title, page.language, page.words, [])
        for rank, form in enumerate(page.forms if domain_set else ()):
            if form.key not in self._recent_forms and find_source(db, form) is None:
                source = Source.of(form, [text])
                precomputed.by_rank[rank] = self._models.match(db, domain_set, source)
            self._recent_forms.add(form.key)
        return precomputed


@cache
def precomputer_for(store_folder: bytes) -> Precomputer:
    """Return this process's one `Precomputer` for a store."""
    return Precomputer(Path(os.fsdecode(store_folder)))
