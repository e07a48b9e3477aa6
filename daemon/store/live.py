"""Live assignment: new sources and pages go to the nearest domain and section of a stored model."""

import json
import threading
from collections import OrderedDict
from collections.abc import Callable
from typing import Generic, TypeVar

from sqlite_utils import Database

from formgrove.daemon.store.drift import record_page_fit
from formgrove.daemon.store.features import read_features, read_source
from formgrove.daemon.store.steering import steered
from formgrove.daemon.store.verdicts import Forecast, Verdict
from formgrove.models.domains import DomainModel, Source
from formgrove.models.pages.features import PageFeatures
from formgrove.models.sections import SectionModel

Model = TypeVar("Model")

_CACHED_BYTES = 64 * 1024 * 1024
_ASSIGN = f"""INSERT INTO assignments SELECT :set, :source, {steered(":source", ":domain_id")},
    :domain_id, :score, :runner_up, :runner_up_score, :terms, TRUE"""


class LiveAssigner:
    def __init__(self) -> None:
        self._domain_models = _ModelCache(
            "SELECT model, domain_ids FROM domain_sets WHERE id = ?", DomainModel.from_bytes, 2
        )
        self._section_models = _ModelCache(
            "SELECT model, section_ids FROM trees WHERE id = ?", SectionModel.from_bytes, 1000
        )

    def match(self, db: Database, domain_set: int, source: Source) -> Verdict:
        model, ids = self._domain_models.get(db, domain_set)
        return Verdict.of(model.match(source), ids)

    def place(self, db: Database, tree: int, page: PageFeatures) -> tuple[int | None, float]:
        """Return a section's id and a score."""
        model, ids = self._section_models.get(db, tree)
        placement = model.place(page)
        section_id = None if placement.section is None else ids[placement.section]
        return section_id, round(placement.score, 4)

    def assign_page(
        self, db: Database, url: str, forecast: Forecast | None = None
    ) -> list[Verdict]:
        """Assign whatever is new about a stored page. The rest stays until the next rebuild."""
        page = db.execute(
            """SELECT pages.id, domain_set, sites.tree, placements.page_id IS NULL
            FROM state, pages JOIN sites ON sites.id = site_id
            LEFT JOIN placements ON placements.tree = sites.tree AND page_id = pages.id
            WHERE url = ?""",
            [url],
        ).fetchone()
        if page is None:
            return []
        page_id, domain_set, tree, is_unplaced = page
        if tree and is_unplaced:
            known = forecast.placement if forecast and forecast.tree == tree else None
            record_page_fit(db, tree, *self.store_placement(db, tree, page_id, known))
        if not domain_set:
            return []
        unassigned = db.execute(
            """SELECT source_id, iif(pages = 1, rank, NULL)
            FROM source_pages AS s JOIN sources ON id = source_id WHERE page_id = ? AND NOT EXISTS
            (SELECT 1 FROM assignments WHERE domain_set = ? AND source_id = s.source_id)""",
            [page_id, domain_set],
        ).fetchall()
        verdicts = forecast.verdicts if forecast and forecast.domain_set == domain_set else {}
        return [
            self.store_assignment(db, domain_set, source_id, verdicts.get(lone_rank))
            for source_id, lone_rank in unassigned
        ]

    def store_assignment(
        self, db: Database, domain_set: int, source_id: int, known: Verdict | None = None
    ) -> Verdict:
        verdict = known or self.match(db, domain_set, read_source(db, source_id))
        db.execute(_ASSIGN, {"set": domain_set, "source": source_id, **verdict._asdict()})
        return verdict

    def store_placement(
        self, db: Database, tree: int, page_id: int, known: tuple[int | None, float] | None = None
    ) -> tuple[int | None, float]:
        section_id, score = known or self.place(db, tree, read_features(db, page_id))
        row = [tree, page_id, section_id, score]
        db.execute("INSERT INTO placements VALUES (?, ?, ?, 'live', ?)", row)
        return section_id, score


class _ModelCache(Generic[Model]):
    """The models used last, bounded in number and in stored bytes. Stored models never change."""

    def __init__(self, select: str, decode: Callable[[bytes], Model], most: int) -> None:
        self._select = select
        self._decode = decode
        self._most = most
        self._entries: OrderedDict[int, tuple[Model, list[int], int]] = OrderedDict()
        self._bytes = 0
        self._lock = threading.Lock()

    def get(self, db: Database, row_id: int) -> tuple[Model, list[int]]:
        with self._lock:
            if row_id not in self._entries:
                [(record, ids)] = db.execute(self._select, [row_id])
                self._make_room()
                self._entries[row_id] = (self._decode(record), json.loads(ids), len(record))
                self._bytes += len(record)
            self._entries.move_to_end(row_id)
            return self._entries[row_id][:2]

    def _make_room(self) -> None:
        while len(self._entries) >= self._most or self._bytes > _CACHED_BYTES:
            self._bytes -= self._entries.popitem(last=False)[1][2]
