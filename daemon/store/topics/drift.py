"""What is kept about drift: the detector, its readings and alarms, rebuilds, and sites' fit."""

import json
import time
from collections.abc import Mapping

import msgspec
from sqlite_utils import Database

from formgrove.models.drift import Arrival, DriftDetector, Reading
from formgrove.models.drift.detector import SETTLING

_MOST_ROWS = {"drift_points": 500, "drift_episodes": 20, "drift_rebuilds": 100}
_LONGEST_WAIT_SECONDS = 300
_PAGES_IN_FIT = 50
# Members made their sections' centroids, so a new page is held to a part of their score.
_FIT_FROM_SHARE_OF_TYPICAL = 0.5


class Observation(msgspec.Struct):
    """A reading, and where the detector stood when it was taken."""

    reading: Reading
    source_id: int
    counted: int
    alarm_at: int | None


def load_detector(db: Database) -> tuple[DriftDetector, int]:
    """Return the stored detector, and the id of the last source that it was offered."""
    [(last_source, counted, alarm_at, settled)] = db.execute(
        "SELECT last_source, counted, alarm_at, settled FROM drift_state"
    )
    rows = db.execute("SELECT record FROM drift_arrivals ORDER BY source_id")
    arrivals = [msgspec.msgpack.decode(record, type=Arrival) for (record,) in rows]
    return DriftDetector(arrivals, counted, alarm_at, json.loads(settled)), last_source


def save_detector(db: Database, detector: DriftDetector, last_source: int) -> None:
    [(saved,)] = db.execute("SELECT last_source FROM drift_state")
    # Their meanings are in the store already.
    new = (msgspec.structs.replace(a, meaning=b"") for a in detector.arrivals if a.id > saved)
    db.conn.executemany(
        "INSERT INTO drift_arrivals SELECT id, ? FROM sources WHERE id = ? AND pages > 0",
        ((msgspec.msgpack.encode(a), a.id) for a in new),
    )
    if detector.arrivals:
        db.execute("DELETE FROM drift_arrivals WHERE source_id < ?", [detector.arrivals[0].id])
    db.execute(
        "UPDATE drift_state SET last_source = ?, counted = ?, alarm_at = ?, settled = ?",
        [last_source, detector.counted, detector.alarm_at, json.dumps(detector.settled)],
    )


def newest_source(db: Database) -> int:
    return int(db.execute("SELECT coalesce(max(id), 0) FROM sources").fetchone()[0])


def record_observation(db: Database, seen: Observation) -> None:
    reading, now = seen.reading, time.time()
    record = msgspec.json.encode(reading)
    if seen.alarm_at == seen.counted:
        db.execute("UPDATE drift_episodes SET ended_at = ? WHERE ended_at IS NULL", [now])
        _append(db, "drift_episodes", started_at=now, first_source=seen.source_id)
    if seen.alarm_at is not None:
        risen = [rise.what for rise in reading.findings["share_shift"].rises]
        examples = max(reading.findings.values(), key=lambda found: found.evidence).examples
        db.execute(
            """UPDATE drift_episodes SET evidence = ?1, reading = ?2, last_source = ?3, labels = (
                SELECT json_group_object(id, coalesce(name, label)) FROM domains
                LEFT JOIN shown_names ON domain_id = id
                WHERE domain_set = (SELECT domain_set FROM state)
                AND id IN (SELECT value FROM json_each(?4))), rebuilt_in = NULL, crawl = (
                SELECT name FROM json_each(?5) CROSS JOIN pages ON url = value
                JOIN crawl_pages ON page_id = pages.id JOIN crawls ON crawls.id = crawl_id
                GROUP BY name ORDER BY count(*) DESC, max(active_at) DESC LIMIT 1)
            WHERE ended_at IS NULL AND evidence < ?1""",
            [reading.evidence, record, seen.source_id, json.dumps(risen), json.dumps(examples)],
        )
    _record_reading(db, reading, seen.counted)


def _record_reading(db: Database, reading: Reading, counted: int) -> None:
    db.execute("UPDATE drift_state SET reading = ?", [msgspec.json.encode(reading)])
    values = {str(measure): value for measure, value in reading.values.items()}
    point = {"evidence": reading.evidence, "drifting": open_episode(db) is not None, **values}
    _append(db, "drift_points", at=time.time(), sources=counted, **point)


class OpenEpisode(msgspec.Struct):
    started_at: float
    rebuilt_in: int | None


def open_episode(db: Database) -> OpenEpisode | None:
    query = "SELECT started_at, rebuilt_in FROM drift_episodes WHERE ended_at IS NULL"
    return next((OpenEpisode(*row) for row in db.execute(query)), None)


def end_episode(db: Database, reading: Reading, counted: int) -> None:
    db.execute("UPDATE drift_episodes SET ended_at = ? WHERE ended_at IS NULL", [time.time()])
    _record_reading(db, reading, counted)


def note_episodes_rebuilt(db: Database) -> None:
    """Mark each drift episode with the first generation that clustered its sources."""
    db.execute(
        """UPDATE drift_episodes AS e SET rebuilt_in = (
            SELECT min(generation) FROM drift_rebuilds WHERE last_source >= e.last_source)
        WHERE rebuilt_in IS NULL"""
    )


def awaits_rebuild(db: Database) -> bool:
    episode = open_episode(db)
    if episode is None or episode.rebuilt_in is not None:
        return False
    [(since_alarm,)] = db.execute("SELECT counted - alarm_at FROM drift_state")
    has_waited = time.time() - episode.started_at >= _LONGEST_WAIT_SECONDS
    return since_alarm is None or since_alarm >= SETTLING or has_waited


def record_generation(
    db: Database, last_source: int, churn: float, movements: Mapping[int, float]
) -> None:
    """Record a rebuild's churn and centroid movements. Call once its domains are serving."""
    [(generation, counted)] = db.execute("SELECT generation, counted FROM state, drift_state")
    db.execute("UPDATE drift_state SET movements = ?", [json.dumps(list(movements.items()))])
    when = {"at": time.time(), "sources": counted, "generation": generation}
    change = {"churn": churn, "largest_movement": max(movements.values(), default=0)}
    _append(db, "drift_rebuilds", last_source=last_source, **when, **change)
    note_episodes_rebuilt(db)


def record_page_fit(db: Database, tree: int, section_id: int | None, score: float) -> None:
    """Add a new page to its site's running means of fit, which carry on across rebuilds."""
    db.execute(
        f"""INSERT INTO site_fit SELECT site_id, :now, 1,
            :section IS NOT NULL AND :score >= {_FIT_FROM_SHARE_OF_TYPICAL} * typical_score, :score
        FROM trees WHERE id = :tree
        ON CONFLICT DO UPDATE SET at = :now, pages = pages + 1,
            fit = fit + (excluded.fit - fit) / min(pages + 1, {_PAGES_IN_FIT}),
            score = score + (:score - score) / min(pages + 1, {_PAGES_IN_FIT})""",
        {"tree": tree, "section": section_id, "score": score, "now": time.time()},
    )


def _append(db: Database, table: str, **row: float) -> None:
    values = ", ".join("?" * len(row))
    added = db.execute(f"INSERT INTO {table} ({', '.join(row)}) VALUES ({values})", [*row.values()])
    db.execute(f"DELETE FROM {table} WHERE id <= ? - ?", [added.lastrowid, _MOST_ROWS[table]])
