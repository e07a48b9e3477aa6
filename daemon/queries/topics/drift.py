"""Whether the crawl is drifting, as the store has it. No query here grows with the crawl."""

import json
import time
from collections.abc import Mapping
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
from formgrove.daemon.store.pages.crawls import crawl_id_of
from formgrove.models.drift import Finding, Measure, Reading

_EXAMPLES = 5
_FEWEST_NEW_PAGES = 10
_SITES_SHOWN_FOR_SECONDS = 86_400
# Once one measure has raised the alarm, weaker signs help to explain it.
_EVIDENCE_WORTH_TELLING = 0.5
# Some domain always rises a little by chance, and naming it would blame it.
_EVIDENCE_TO_NAME_A_DOMAIN = 1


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
    series = [
        DriftPoint(iso_time(at), sources, shift, unassigned, fall, rising, evidence, bool(alarm))
        for at, sources, shift, unassigned, fall, rising, evidence, alarm in points
    ]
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
        series=series,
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
        findings = _telling_findings(reading)
        urls = dict.fromkeys(url for found in findings.values() for url in found.examples)
        stored = [url for url in urls if db.table("pages").count_where("url = ?", [url])]
        episodes.append(
            DriftEpisode(
                id=episode_id,
                started_at=iso_time(started),
                # A rebuild ends it at once, though the monitor may be yet to note that.
                ended_at=iso_time(ended or time.time()) if ended or rebuilt_in else None,
                rebuilt_in=rebuilt_in,
                crawl=crawl,
                causes=[_in_words(measure, found, labels) for measure, found in findings.items()],
                measures=_measures(reading),
                domains=[
                    ShareChange(int(r.what), labels.get(int(r.what), ""), r.before, r.recent)
                    for r in findings.get("share_shift", Finding()).rises
                ],
                rising_terms=[
                    RisingTerm(str(r.what), r.before, r.recent)
                    for r in findings.get("rising_terms", Finding()).rises
                ],
                examples=stored[:_EXAMPLES],
            )
        )
    return episodes


def _change(db: Database, mark: RebuildMark, movements: str) -> GenerationChange:
    query = """SELECT id, coalesce(name, label) FROM domains LEFT JOIN shown_names ON domain_id = id
        WHERE domain_set = (SELECT domain_set FROM state)"""
    labels = dict(db.execute(query))
    moved = [CentroidMovement(d, labels[d], far) for d, far in json.loads(movements) if d in labels]
    events = db.execute(
        "SELECT change, domain_id, label, other_id FROM domain_events "
        "WHERE generation = ? AND cause = 'rebuild' ORDER BY id",
        [mark.generation],
    )
    moved.sort(key=lambda centroid: -centroid.movement)
    changes = [GenerationEvent(*event) for event in events]
    return GenerationChange(mark.at, mark.generation, mark.churn, moved, changes)


def _worst_sites(db: Database) -> list[SiteFit]:
    rows = db.execute(
        """SELECT name, f.pages, round(fit, 4), round(score, 4)
        FROM site_fit AS f CROSS JOIN sites ON sites.id = site_id
        WHERE at > ? AND f.pages >= ? ORDER BY fit, name LIMIT 10""",
        [time.time() - _SITES_SHOWN_FOR_SECONDS, _FEWEST_NEW_PAGES],
    )
    return [SiteFit(*row) for row in rows]


def _telling_findings(reading: Reading) -> dict[Measure, Finding]:
    """Return the findings with enough evidence to report, the strongest first."""
    ranked = sorted(reading.findings.items(), key=lambda item: -item[1].evidence)
    least = {"share_shift": _EVIDENCE_TO_NAME_A_DOMAIN}
    return {
        m: found for m, found in ranked if found.evidence >= least.get(m, _EVIDENCE_WORTH_TELLING)
    }


def _in_words(measure: Measure, found: Finding, labels: Mapping[int, str]) -> str:
    recent = f"the last {found.span} sources"
    share = f"{found.recent:.0%} of {recent}, up from {found.before:.0%}"
    match measure:
        case "share_shift" if not found.rises:
            return f"Many of {recent} were put in a domain whose members they are unlike."
        case "share_shift":
            return " ".join(
                f"Domain {rise.what} ({labels.get(int(rise.what), '')}) took {rise.recent:.0%} "
                f"of {recent} that fit a domain, up from {rise.before:.0%}."
                for rise in found.rises
            )
        case "rising_terms":
            words = [str(rise.what) for rise in found.rises]
            named = f"Rising terms: {', '.join(words)}. " if words else ""
            subject = "One topic" if found.by_meaning else f'"{words[0]}"'
            return f"{named}{subject} is in {share}."
        case "unassigned_share":
            return f"No domain fitted {share}."
        case "similarity_fall":
            return (
                f"Similarity to the nearest domain fell from {found.before:.2f} "
                f"to {found.recent:.2f} over {recent}."
            )
