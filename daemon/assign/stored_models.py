"""Loading the store's domain and section models, and asking them about a source or a page."""

import json
import threading
from collections import OrderedDict
from collections.abc import Callable, Sequence
from typing import Generic, NamedTuple, TypeVar

from sqlite_utils import Database

from formgrove.models.domains import DomainModel, Match
from formgrove.models.pages.features import PageFeatures
from formgrove.models.sections import SectionModel
from formgrove.models.source import Source

Model = TypeVar("Model")

_CACHED_BYTES = 64 * 1024 * 1024


class DomainMatch(NamedTuple):
    """A source's nearest domains by their stored ids, before pins and merges are applied.

    `terms` and `members` are JSON, as the table `assignments` holds them.
    """

    domain_id: int | None
    score: float
    runner_up: int | None
    runner_up_score: float | None
    terms: str
    members: str = "[]"
    matched_topic: int | None = None
    natural_topic: int | None = None

    @classmethod
    def of(cls, match: Match, ids: Sequence[int]) -> "DomainMatch":
        return cls(
            None if match.domain is None else ids[match.domain],
            round(match.score, 4),
            None if match.runner_up is None else ids[match.runner_up],
            None if match.runner_up_score is None else round(match.runner_up_score, 4),
            json.dumps(match.terms, ensure_ascii=False),
            json.dumps(match.members),
            ids[match.topics[-1]] if match.topics else None,
            None if match.found is None else ids[match.found],
        )


class StoredModels:
    """Matches sources to domains and pages to sections, with cached models. It writes nothing.

    A `domain_set` is the id of one rebuild's domains, and a `tree` that of one site's sections.
    """

    def __init__(self) -> None:
        self._domain_models = _ModelCache(
            "SELECT model, domain_ids FROM domain_sets WHERE id = ?", DomainModel.from_bytes, 2
        )
        self._section_models = _ModelCache(
            "SELECT model, section_ids FROM trees WHERE id = ?", SectionModel.from_bytes, 1000
        )

    def domain_model(self, db: Database, domain_set: int) -> tuple[DomainModel, list[int]]:
        """Return a domain set's model, and its domains' ids in the model's order."""
        return self._domain_models.get(db, domain_set)

    def match(self, db: Database, domain_set: int, source: Source) -> DomainMatch:
        """Return the domain that is nearest to a source, if any is near enough."""
        model, ids = self.domain_model(db, domain_set)
        return DomainMatch.of(model.match(source), ids)

    def place(self, db: Database, tree: int, page: PageFeatures) -> tuple[int | None, float]:
        """Return the id of the section that a page fits, if any, and its score."""
        model, ids = self._section_models.get(db, tree)
        placement = model.place(page)
        section_id = None if placement.section is None else ids[placement.section]
        return section_id, round(placement.score, 4)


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
