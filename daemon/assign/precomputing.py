"""Computing a page's assignment in another process, since the one writer limits throughput."""

from contextlib import suppress
from functools import cached_property
from pathlib import Path

from sqlite_utils import Database

from formgrove.daemon.assign.matches import PrecomputedAssignment
from formgrove.daemon.assign.stored_models import StoredModels
from formgrove.daemon.store.opening import connect
from formgrove.daemon.store.source_lookup import find_source
from formgrove.models.pages.features import PageFeatures
from formgrove.models.source import Source
from formgrove.models.urls import site_of


class Precomputer:
    """Computes assignments from the serving models, on a connection of its own.

    It reads outside any transaction, since one that stayed open would let SQLite's log grow.
    """

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._models = StoredModels()

    @cached_property
    def _db(self) -> Database:
        return connect(self._folder)

    def precompute(self, page: PageFeatures, seen_forms: set[str]) -> PrecomputedAssignment | None:
        """Return the page's assignment, or None if it can't be computed now.

        `seen_forms` gathers the keys of a batch's forms, so that each is matched once.
        """
        # A model can go at any moment. The writer then does the work, and reports any real fault.
        with suppress(Exception):
            return self._compute(page, seen_forms)
        return None

    def _compute(self, page: PageFeatures, seen_forms: set[str]) -> PrecomputedAssignment:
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
        for rank, form in enumerate(page.forms):
            if domain_set and form.key not in seen_forms and find_source(db, form) is None:
                precomputed.by_rank[rank] = self._models.match(
                    db, domain_set, Source.of(form, [page])
                )
            seen_forms.add(form.key)
        return precomputed
