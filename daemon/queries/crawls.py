"""The crawls, with their harvests and whether they drift."""

import json

from msgspec.structs import asdict
from sqlite_utils import Database

from formgrove.daemon.answers.crawls import Crawl, CrawlDetail, CrawlList, HarvestPoint, TopicShare
from formgrove.daemon.answers.times import iso_time
from formgrove.daemon.queries.topics.drift import drift_episodes
from formgrove.daemon.store.pages.crawls import crawl_id_of, recent_finds

_CRAWLS = """SELECT id, name, coalesce(target_words, target_topic), round(harvest, 4), pages,
    new_sources, active_at FROM crawls"""
_HARVESTS = "SELECT at, fetches, round(harvest, 4) FROM harvests WHERE crawl_id = ? ORDER BY 2"
_DOMAINS_SHOWN = 3


def list_crawls(db: Database, limit: int = 100) -> CrawlList:
    return CrawlList(_crawls(db, "ORDER BY active_at DESC LIMIT ?", limit))


def crawl_detail(db: Database, name: str) -> CrawlDetail:
    [crawl] = _crawls(db, "WHERE id = ?", crawl_id := crawl_id_of(db, name))
    history = [HarvestPoint(iso_time(at), *rest) for at, *rest in db.execute(_HARVESTS, [crawl_id])]
    return CrawlDetail(**asdict(crawl), history=history)


def _crawls(db: Database, clause: str, parameter: int) -> list[Crawl]:
    alarms = {e.crawl: e for e in drift_episodes(db) if e.ended_at is None}
    rows = db.execute(f"{_CRAWLS} {clause}", [parameter]).fetchall()
    crawls = []
    for crawl_id, name, target, harvest, pages, new_sources, active_at in rows:
        recent = _recent_domains(db, crawl_id)
        crawls.append(Crawl(name, target, harvest, pages, new_sources, iso_time(active_at), recent))
        if alarm := alarms.get(name):
            topics = [rise.term for rise in alarm.rising_terms] or [d.label for d in alarm.domains]
            crawls[-1].drifting_since = alarm.started_at
            crawls[-1].drifting_into = ", ".join(topics[:_DOMAINS_SHOWN]) or "no known domain"
    return crawls


def _recent_domains(db: Database, crawl_id: int) -> list[TopicShare]:
    found = [*filter(None, recent_finds(db, crawl_id)[1])]
    rows = db.execute(
        """SELECT d.id, coalesce(n.name, label), count(*) FROM state, json_each(?) AS found
        CROSS JOIN assignments AS a ON a.domain_set = state.domain_set AND source_id = found.value
        CROSS JOIN domains AS d ON d.domain_set = state.domain_set AND d.id = a.domain_id
        LEFT JOIN shown_names AS n ON n.domain_id = d.id
        GROUP BY d.id ORDER BY 3 DESC, 1 LIMIT ?""",
        [json.dumps(found), _DOMAINS_SHOWN],
    )
    return [TopicShare(id_, label, round(n / len(found), 4)) for id_, label, n in rows]
