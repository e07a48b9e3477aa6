import random
import time
from itertools import islice

from prometheus_client import CollectorRegistry, generate_latest
from prometheus_client.parser import text_string_to_metric_families

from formgrove.daemon.answers.domains import DomainSummary
from formgrove.daemon.demo import later_arrivals
from formgrove.daemon.metrics.domains import LARGEST, NEW_NAMES_AN_HOUR, DomainMetrics
from formgrove.daemon.metrics.registry import Metrics
from formgrove.daemon.store.file.opening import open_for_writing
from tests.daemon_process import WITH_MODEL, Daemon, wait_for


def samples(collector):
    registry = CollectorRegistry()
    registry.register(collector)
    families = text_string_to_metric_families(generate_latest(registry).decode())
    return {(s.name, *s.labels.values()): s.value for family in families for s in family.samples}


def domain(number, label, size=1):
    return DomainSummary(id=number, label=label, name=None, size=size, terms=[], field_labels=[])


def fill(db, sources, domains):
    """Made-up rows: each source has a site and a page of its own."""
    numbers = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n LIMIT {}) "
    each_source, each_domain = numbers.format(sources), numbers.format(domains)
    db.executescript(f"""BEGIN;
        {each_source} INSERT INTO sites (id, name, pages) SELECT i, i || '.example', 1 FROM n;
        {each_source} INSERT INTO pages (url, match_key, site_id, title, fetched_at, digest,
            normaliser_version, extractor_version)
            SELECT 'https://' || i || '.example/', i, i, '', 0, i, 1, 1 FROM n;
        {each_source} INSERT INTO sources (key, key_version, site_id, kind, first_seen, pages)
            SELECT i, 1, i, 'keyword', 0, 1 FROM n;
        {each_domain} INSERT INTO domains (domain_set, id, label, terms, field_labels,
            typical_sources, path)
            SELECT 1, i, 'topic ' || i, '[]', '[]', '[]', json_array(i) FROM n;
        {each_source} INSERT INTO assignments (domain_set, source_id, domain_id, pinned, score,
            terms, live, topic_id)
            SELECT 1, i, 1 + i % {domains}, 0, 1, '[]', 0, 1 + i % {domains} FROM n;
        UPDATE state SET domain_set = 1, sources = {sources}, sites = {sources};
        COMMIT""")


def test_a_large_store_has_the_series_of_a_small_one_for_little_work(tmp_path):
    series = []
    for sources, domains in [(50, LARGEST), (100_000, 500)]:
        with open_for_writing(tmp_path / str(sources)) as db:
            fill(db, sources, domains)
            metrics, steps = Metrics(), []
            db.conn.set_progress_handler(lambda steps=steps: steps.append(1), 1000)
            metrics.refresh(db)
        found = samples(metrics.registry)
        series.append(len(found))
        assert sum(v for key, v in found.items() if key[0] == "formgrove_domain_sources") == sources
    assert series[0] == series[1] < 200
    # SQLite's instructions, which unlike seconds are the same on every run.
    assert len(steps) * 1000 < 15 * sources


def test_series_are_bounded_over_time_though_every_rebuild_changes_ids_and_labels():
    chance, seen, now = random.Random(0), set(), 0
    metrics = DomainMetrics(clock=lambda: now)
    for now in range(0, 3 * 3600, 60):
        numbers = chance.sample(range(now // 60, now // 60 + 40), 30)
        metrics.refresh([domain(number, f"label {chance.random()}") for number in numbers])
        found = samples(metrics)
        assert sum(v for key, v in found.items() if key[0] == "formgrove_domain_sources") == 30
        seen |= found.keys()
    assert 3 * NEW_NAMES_AN_HOUR < len(seen) <= 2 + 2 * 3 * NEW_NAMES_AN_HOUR


def test_past_the_ration_a_domain_keeps_its_old_name_until_the_hour_is_over():
    now = 0
    metrics = DomainMetrics(clock=lambda: now)
    for number in range(NEW_NAMES_AN_HOUR + 5):
        metrics.refresh([domain(1, f"label {number}", size=number)])
    found = samples(metrics)
    assert ("formgrove_domain_info", "1", f"label {NEW_NAMES_AN_HOUR - 1}") in found
    assert found["formgrove_domain_sources", "1"] == number
    now = 3600
    metrics.refresh([domain(1, "latest")])
    assert ("formgrove_domain_info", "1", "latest") in samples(metrics)


def test_crawled_text_stays_text():
    metrics = DomainMetrics()
    metrics.refresh([domain(1, 'a"} 1\nup 0 \\n\x1b\u202e\ud800書'), domain(2, "x" * 10_000)])
    assert {key[1:] for key in samples(metrics) if key[0] != "formgrove_domain_sources"} == {
        ("1", 'a"} 1 up 0 \\n   書'),
        ("2", "x" * 60),
        ("other", "all other domains"),
    }


def test_ready_follows_readyz(tmp_path):
    watched = tmp_path / "crawl"
    watched.mkdir()
    with Daemon(tmp_path / "store", "--workers", 1, "--watch", watched) as daemon:
        wait_for(lambda: "formgrove_ready 1.0" in daemon.get("/metrics"))
        watched.rmdir()
        wait_for(lambda: daemon.request("GET", "/readyz")[0] == 503)
        assert "formgrove_ready 0.0" in daemon.get("/metrics")


def test_the_backlog_waits_for_a_model_and_is_then_worked_off(tmp_path):
    def scraped(daemon, *names):
        families = text_string_to_metric_families(daemon.get("/metrics"))
        found = {s.name: s.value for family in families for s in family.samples}
        return [found[f"formgrove_{name}"] for name in names]

    counts = "ready", "encoder_up", "meaning_backlog", "encoded_sources_total"
    oldest = "meaning_backlog_oldest_timestamp_seconds"
    store, flags, start = tmp_path / "store", ("--workers", 1, "--no-auto-rebuild"), time.time()
    (tmp_path / "no-model").mkdir()
    with Daemon(store, *flags, "--model", tmp_path / "no-model") as daemon:
        wait_for(lambda: daemon.get("/v1/status")["meaning"]["encoder"] == "unavailable")
        daemon.post(list(islice(later_arrivals(), 5)))
        sources = daemon.get("/v1/status")["sources"]
        assert sources and scraped(daemon, *counts) == [1, 0, sources, 0]
        assert start - 1 <= scraped(daemon, oldest)[0] <= time.time()
    with Daemon(store, *flags, env=WITH_MODEL) as daemon:
        wait_for(lambda: scraped(daemon, *counts, oldest) == [1, 1, 0, sources, 0])
