"""Whether the crawl is drifting, as the store has it. No query here grows with the crawl."""

import json
import time
from typing import get_args

import msgspec
from sqlite_utils import Database

from formgrove.daemon.answers.drift import (
    CentroidMovement,
    Drift,
    DriftEpisode,
    DriftMeasure,
    DriftPoint,
    GenerationChange,
    GenerationEvent,
    RebuildMark,
    RisingTerm,
    ShareChange,
    SiteFit,
)
from formgrove.daemon.answers.times import iso_time
from formgrove.daemon.queries.topics.drift_causes import in_words, telling_findings
from formgrove.daemon.store.pages.crawls import crawl_id_of
from formgrove.models.drift import Finding, Measure, Reading

_EXAMPLES = 5
_FEWEST_NEW_PAGES = 10
_SITES_SHOWN_FOR_SECONDS = 86_400


def drift_report(db: Database, crawl: str | None = None) -> Drift:
    """With a `crawl`, only its alarms are given. The measures are always the whole store's."""
    if crawl:
        crawl_id_of(db, crawl)
    [(record, movements)] = db.execute("SELECT reading, movements FROM drift_state")
    reading = msgspec.json.decode(record, type=Reading) if record else None
    episodes = [episode for episode in drift_episodes(db) if crawl in (None, episode.crawl)]
    drifting = bool(episodes) and episodes[0].ended_at is None
    points = db.execute(
        """SELECT at, sources, round(share_shift, 4), round(unassigned_share, 4),
            round(similarity_fall, 4), round(rising_terms, 4), round(evidence, 4), drifting
        FROM drift_points ORDER BY id"""
    )
    marks = db.execute(
        "SELECT at, sources, generation, round(churn, 4), largest_movement FROM drift_rebuilds "
        "ORDER BY id"
    )
    rebuilds = [RebuildMark(iso_time(at), *rest) for at, *rest in marks]
    return Drift(
        drifting=drifting,
        summary=_summary(episodes, has_reading=reading is not None),
        causes=episodes[0].causes if drifting else [],
        measures=episodes[0].measures if drifting else _measures(reading),
        episodes=episodes,
        series=msgspec.convert(
            [
                dict(zip(DriftPoint.__struct_fields__, (iso_time(at), *rest), strict=True))
                for at, *rest in points
            ],
            list[DriftPoint],
            strict=False,
        ),
        rebuilds=rebuilds,
        last_rebuild=_change(db, rebuilds[-1], movements) if rebuilds else None,
        sites=_worst_sites(db),
    )


def _summary(episodes: list[DriftEpisode], *, has_reading: bool) -> str:
    if not has_reading:
        return "Not drifting: too few sources have arrived since the first rebuild to tell."
    if not episodes:
        return "Not drifting."
    last = episodes[0]
    if last.ended_at:
        return f"Not drifting. The last drift began at {last.started_at}."
    subject = f"The crawl {last.crawl} is drifting" if last.crawl else "Drifting"
    return f"{subject} since {last.started_at}. The domains need a rebuild."


def _measures(reading: Reading | None) -> list[DriftMeasure]:
    if reading is None:
        return [DriftMeasure(name, 0, 0) for name in get_args(Measure)]
    return [
        DriftMeasure(name, round(value, 4), round(reading.findings[name].evidence, 4))
        for name, value in reading.values.items()
    ]


def drift_episodes(db: Database) -> list[DriftEpisode]:
    episodes = []
    for episode_id, started, ended, rebuilt_in, record, named, crawl in db.execute(
        "SELECT id, started_at, ended_at, rebuilt_in, reading, labels, crawl FROM drift_episodes "
        "ORDER BY id DESC"
    ):
        reading = msgspec.json.decode(record, type=Reading)
        labels = msgspec.json.decode(named, type=dict[int, str])
        findings = telling_findings(reading)
        urls = dict.fromkeys(url for found in findings.values() for url in found.examples)
        episodes.append(
            DriftEpisode(
                id=episode_id,
                started_at=iso_time(started),
                # A rebuild ends it at once, though the monitor may be yet to note that.
                ended_at=iso_time(ended or time.time()) if ended or rebuilt_in else None,
                rebuilt_in=rebuilt_in,
                crawl=crawl,
                causes=[in_words(measure, found, labels) for measure, found in findings.items()],
                measures=_measures(reading),
                domains=[
                    ShareChange(int(r.what), labels.get(int(r.what), ""), r.before, r.recent)
                    for r in findings.get("share_shift", Finding()).rises
                ],
                rising_terms=[
                    RisingTerm(str(r.what), r.before, r.recent)
                    for r in findings.get("rising_terms", Finding()).rises
                ],
                examples=[url for url in urls if _is_stored(db, url)][:_EXAMPLES],
            )
        )
    return episodes


def _is_stored(db: Database, url: str) -> bool:
    return db.execute("SELECT 1 FROM pages WHERE url = ?", [url]).fetchone() is not None


def _change(db: Database, mark: RebuildMark, movements: str) -> GenerationChange:
    labels = dict(
        db.execute(
            """SELECT id, coalesce(name, label) FROM domains
            LEFT JOIN shown_names ON domain_id = id
            WHERE domain_set = (SELECT domain_set FROM state)"""
        )
    )
    moved = [CentroidMovement(d, labels[d], far) for d, far in json.loads(movements) if d in labels]
    events = db.execute(
        "SELECT change, domain_id, label, other_id FROM domain_events "
        "WHERE generation = ? AND cause = 'rebuild' ORDER BY id",
        [mark.generation],
    )
    return GenerationChange(
        mark.at,
        mark.generation,
        mark.churn,
        sorted(moved, key=lambda centroid: -centroid.movement),
        [GenerationEvent(*event) for event in events],
    )


def _worst_sites(db: Database) -> list[SiteFit]:
    rows = db.execute(
        """SELECT name, f.pages, round(fit, 4), round(score, 4)
        FROM site_fit AS f CROSS JOIN sites ON sites.id = site_id
        WHERE at > ? AND f.pages >= ? ORDER BY fit, name LIMIT 10""",
        [time.time() - _SITES_SHOWN_FOR_SECONDS, _FEWEST_NEW_PAGES],
    )
    return [SiteFit(*row) for row in rows]
