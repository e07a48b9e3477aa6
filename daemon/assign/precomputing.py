"""A page's assignment, worked out by another process, since the writer is the ceiling."""

from contextlib import suppress
from functools import cached_property
from pathlib import Path

from sqlite_utils import Database

from formgrove.daemon.assign.matches import PrecomputedAssignment
from formgrove.daemon.assign.stored_models import StoredModels
from formgrove.daemon.store.opening import connect
from formgrove.daemon.store.sources import find_source
from formgrove.models.pages.features import PageFeatures
from formgrove.models.source import Source
from formgrove.models.urls import site_of


class Precomputer:
    """It reads outside any transaction: a reader that never rested would let the WAL grow."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._models = StoredModels()

    @cached_property
    def _db(self) -> Database:
        return connect(self._folder)

    def precompute(self, page: PageFeatures, seen_forms: set[str]) -> PrecomputedAssignment | None:
        """`seen_forms` gathers the forms of a batch, so that each is matched once."""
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
