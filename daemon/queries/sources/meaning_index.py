"""Every stored meaning in memory, for finding those nearest to one."""

import threading
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import islice

import numpy as np
from numpy.typing import NDArray
from sqlite_utils import Database

from formgrove.daemon.store.state import read_state
from formgrove.models.arrays import Floats
from formgrove.models.meaning.vectors import Centre, unit, unpack

_ROWS_AT_ONCE = 4096
_ROWS_IN_CENTRE = 1000
_MOST_OF_A_SITE = 2
# The centre is found again, and dead rows are dropped, once this share of the rows has changed.
_STALE_SHARE = 0.1


class MeaningIndex:
    """An index in memory for exact nearest-neighbour search over the sources' meanings.

    It takes a byte for each dimension of each source, and compares a query with them all.

    Rows of removed or re-encoded sources stay for a while, so each result is checked in the store.
    """

    def __init__(self) -> None:
        self._lock = threading.RLock()
        self._clear(None)

    def refresh(self, db: Database) -> None:
        """Take in the meanings that have been stored since the last call."""
        with self._lock:
            state = read_state(db)
            has_dead_rows = len(self._ids) > (1 + _STALE_SHARE) * state.meanings + _ROWS_IN_CENTRE
            if state.encoder_id != self._encoder_id or has_dead_rows:
                self._clear(state.encoder_id)
            rows = db.execute(
                """SELECT meanings.id, site_id, meaning FROM meanings
                CROSS JOIN sources ON sources.id = source_id WHERE meanings.id > ? ORDER BY 1""",
                [int(self._ids[-1]) if len(self._ids) else 0],
            )
            while some := rows.fetchmany(_ROWS_AT_ONCE):
                self._append(*zip(*some, strict=True))
            if len(self._ids) > (1 + _STALE_SHARE) * self._centred_on:
                self._find_centre()

    def nearest(
        self, db: Database, meaning: bytes, limit: int, *, not_of_site: int = 0, widen: int = 0
    ) -> dict[int, float]:
        """Return the ids of the nearest sources with their cosines, the nearest first.

        With `widen`, that many of the nearest are added to the query, which is then run again.
        """
        with self._lock:
            self.refresh(db)
            if not len(self._ids):
                return {}
            query = self._centre.remove_from(unpack([meaning])[0])
            cosines = self._cosines(query)
            if widen:
                best = np.argpartition(-cosines, min(widen, len(cosines)) - 1)[:widen]
                found = self._centre.remove_from(unit(self._rows_at(best).astype(np.float32)))
                weights = cosines[best].clip(0) ** 2
                cosines = self._cosines(unit(query + weights @ found / (weights.sum() or 1)))
            candidates = np.flatnonzero(self._sites != not_of_site)
            order = candidates[np.argsort(-cosines[candidates], kind="stable")]
            nearest = islice(self._live_sources(db, self._by_turns(order), cosines), limit)
            return dict(sorted(nearest, key=lambda pair: -pair[1]))

    def _clear(self, encoder_id: str | None) -> None:
        self._encoder_id = encoder_id
        self._ids = self._sites = np.empty(0, np.int64)
        self._blocks: list[NDArray[np.int8]] = []
        self._centre, self._centred_on = Centre([], 0), 0
        self._lengths: Floats = np.empty(0, np.float32)
        """Of each row, less the centre."""

    def _append(self, ids: tuple[int], sites: tuple[int], meanings: tuple[bytes]) -> None:
        rows = np.frombuffer(b"".join(meanings), np.int8).reshape(len(ids), -1)
        self._ids, self._sites = np.append(self._ids, ids), np.append(self._sites, sites)
        if self._centred_on:
            self._lengths = np.append(self._lengths, self._centred_lengths(rows))
        if self._blocks and len(self._blocks[-1]) < _ROWS_AT_ONCE:
            rows = np.vstack([self._blocks.pop(), rows])
        self._blocks += np.split(rows, range(_ROWS_AT_ONCE, len(rows), _ROWS_AT_ONCE))

    def _find_centre(self) -> None:
        sample = self._rows_at(np.arange(0, len(self._ids), 1 + len(self._ids) // _ROWS_IN_CENTRE))
        self._centre, self._centred_on = Centre.of(unit(sample.astype(np.float32))), len(self._ids)
        self._lengths = np.concatenate([*map(self._centred_lengths, self._blocks)])

    def _centred_lengths(self, rows: NDArray[np.int8]) -> Floats:
        centred = self._centre.subtract_from(rows.astype(np.float32))
        return np.asarray(np.linalg.norm(centred, axis=1))

    def _rows_at(self, positions: NDArray[np.intp]) -> NDArray[np.int8]:
        addresses = (divmod(position, _ROWS_AT_ONCE) for position in positions.tolist())
        return np.stack([self._blocks[block][row] for block, row in addresses])

    def _cosines(self, query: Floats) -> Floats:
        """Return the query's cosine with each row.

        Subtracting the centre is symmetric, so it is done to the query in place of each row.
        """
        query = self._centre.subtract_from(query.astype(np.float32))
        # `@` would start threads for each block, which takes ten times as long on busy cores.
        blocks = (block.astype(np.float32) for block in self._blocks)
        products = np.concatenate([np.einsum("ij,j", block, query) for block in blocks])
        return np.asarray(products / (self._lengths + 1e-12))

    def _by_turns(self, order: NDArray[np.intp]) -> Iterator[int]:
        """Put off a site's further sources, so that its many forms can't fill an answer."""
        taken: Counter[int] = Counter()
        put_off = []
        for at in order:
            taken[site := self._sites[at]] += 1
            if taken[site] <= _MOST_OF_A_SITE:
                yield at
            else:
                put_off.append(at)
        yield from put_off

    def _live_sources(
        self, db: Database, order: Iterable[int], cosines: Floats
    ) -> Iterator[tuple[int, float]]:
        for at in order:
            query = "SELECT source_id FROM meanings WHERE id = ?"
            for (source_id,) in db.execute(query, [int(self._ids[at])]):
                yield source_id, round(float(cosines[at]), 4)
