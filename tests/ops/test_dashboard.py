"""The dashboard's queries, against a real Prometheus that scraped a generated, drifting crawl."""

import json
import math
import time
from itertools import count, cycle, islice
from types import SimpleNamespace

import psutil
import pytest

from formgrove.daemon.demo.small_sites import read_topics, site_records
from ops.grafana.dashboard import DASHBOARD, dashboard_json
from tests.daemon_process import Daemon, wait_for
from tests.prometheus_server import SCRAPE_SECONDS, running_prometheus, write_config

pytestmark = pytest.mark.slow

BOARD = json.loads(DASHBOARD.read_text(encoding="utf-8"))
PANELS = {panel["title"]: panel for panel in BOARD["panels"] if panel["type"] != "row"}
MARKS = {mark["name"]: mark for mark in BOARD["annotations"]["list"]}
TOKEN = "a-token-that-may-write"
AWKWARD_NAME = 'Fly "cheap" \\ <b>{{x}}</b>"} 1'


class Crawl:
    def __init__(self, daemon):
        self._daemon, self._topics, self._numbers = daemon, read_topics(), count()

    def send(self, topics, sites):
        records = []
        for topic in islice(cycle(topics), sites):
            name = f"site{next(self._numbers)}"
            records += site_records(
                self._topics[topic], f"https://{name}.example/", name, one_box=False
            )
        for at in range(0, sites, 20):
            self._daemon.post(
                [*(r | {"crawl": "c"} for r in records[at : at + 20]), {"url": "not a page"}]
            )
            time.sleep(SCRAPE_SECONDS)


def fail_a_rebuild(daemon):
    daemon.call("POST", "/v1/rebuild")
    children = psutil.Process(daemon.process.pid).children
    [builder] = wait_for(lambda: [c for c in children() if "builder" in " ".join(c.cmdline())])
    builder.kill()
    wait_for(lambda: not daemon.get("/v1/status")["rebuilding"])


@pytest.fixture(scope="module")
def replay(tmp_path_factory):
    folder = tmp_path_factory.mktemp("dashboard")
    read_token = folder / "read-token"
    read_token.write_text("a-token-that-only-reads\n")
    flags = ("--no-auto-rebuild", "--workers", 1, "--token", TOKEN, "--read-token-file", read_token)
    with Daemon(folder / "store", *flags) as daemon:
        daemon.headers = {"Authorization": f"Bearer {TOKEN}"}
        instance = daemon.url.removeprefix("http://")
        with running_prometheus(write_config(folder, instance, read_token)) as ask:

            def scraped():
                """Wait for a scrape that began after now, and give its time."""
                since = f"timestamp(formgrove_ready) > {time.time()}"
                return float(wait_for(lambda: ask("query", query=since)["result"])[0]["value"][1])

            crawl, usual = Crawl(daemon), ["flights", "books", "jobs", "cars"]
            daemon.call("PUT", "/v1/crawls/c", {"target": "books"})
            crawl.send(usual, 120)
            daemon.rebuild()
            start = scraped()
            crawl.send(usual, 80)
            steady_until = scraped()
            crawl.send(["recipes", *usual[:2], "recipes", *usual[2:]], 120)
            wait_for(lambda: daemon.get("/v1/drift")["drifting"])
            scraped()
            fail_a_rebuild(daemon)
            daemon.rebuild()
            renamed = daemon.get("/v1/domains")["domains"][0]["id"]
            assert daemon.run("name", renamed, AWKWARD_NAME, "--token", TOKEN).returncode == 0
            scraped()
            end = scraped() + SCRAPE_SECONDS

            def lines(target):
                """Run a query as Grafana would. Give each line's points, by its legend."""
                query = target["expr"].replace("$instance", instance)
                query = query.replace("$__rate_interval", "2s")
                query = query.replace("$__range", f"{math.ceil(end - start)}s")
                first = end if target.get("instant") else start
                answer = ask(
                    "query_range", query=query, start=first, end=end, step=SCRAPE_SECONDS / 2
                )
                found = {}
                for series in answer["result"]:
                    legend = target.get("legendFormat", "")
                    for label, value in series["metric"].items():
                        legend = legend.replace("{{" + label + "}}", value)
                    assert legend not in found
                    points = {at: float(value) for at, value in series["values"]}
                    found[legend] = {at: v for at, v in points.items() if math.isfinite(v)}
                return found

            yield SimpleNamespace(
                daemon=daemon, ask=ask, lines=lines, steady_until=steady_until, renamed=renamed
            )


def drawn(replay, title):
    targets = PANELS[title]["targets"]
    return {legend: line for target in targets for legend, line in replay.lines(target).items()}


def test_the_json_is_current():
    assert DASHBOARD.read_text(encoding="utf-8") == dashboard_json(), (
        "run `python -m ops.grafana.dashboard`"
    )


def test_panels_have_units_descriptions_and_titles_of_their_own():
    assert len(PANELS) == sum(panel["type"] != "row" for panel in BOARD["panels"])
    for panel in PANELS.values():
        assert panel["description"] and panel["fieldConfig"]["defaults"]["unit"]
        assert panel["gridPos"]["x"] + panel["gridPos"]["w"] <= 24


@pytest.mark.parametrize("title", PANELS)
def test_every_query_of_a_panel_returns_numbers(replay, title):
    for target in PANELS[title]["targets"]:
        lines = replay.lines(target)
        assert lines and all(lines.values()), target["expr"]
        assert not any("{{" in legend.replace(AWKWARD_NAME, "") for legend in lines)


@pytest.mark.parametrize("name", MARKS)
def test_rebuilds_are_marked_when_they_happen(replay, name):
    [marks] = replay.lines(MARKS[name]).values()
    assert max(marks) > replay.steady_until
    assert len(marks) < len(drawn(replay, "Kafka lag")["waiting"])


def test_the_drift_panels_show_the_drift_and_not_before(replay):
    def peaks(line):
        before = max(value for at, value in line.items() if at <= replay.steady_until)
        return before, max(line.values())

    evidence = drawn(replay, "Evidence of drift")
    assert peaks(evidence.pop("drifting")) == (0, 1)
    before, after = zip(*map(peaks, evidence.values()), strict=True)
    assert max(before) < 1 <= max(after)
    before, after = zip(*map(peaks, drawn(replay, "Drift measures").values()), strict=True)
    assert max(after) > max(before)


def test_with_no_backlog_the_longest_wait_is_zero(replay):
    assert set(drawn(replay, "Longest wait")["oldest"].values()) == {0}


def test_drift_raises_its_alert_and_no_other(replay):
    alerts = replay.ask("alerts")["alerts"]
    firing = [alert["labels"]["alertname"] for alert in alerts if alert["state"] == "firing"]
    assert firing == ["FormgroveDrifting"]


def test_each_domain_is_one_line_under_its_latest_name(replay):
    lines = drawn(replay, "Sources by domain")
    end = max(lines["unassigned"])
    for domain in replay.daemon.get("/v1/domains")["domains"]:
        assert lines[f"{domain['id']}: {domain['label']}"][end] == domain["size"]
    assert min(lines[f"{replay.renamed}: {AWKWARD_NAME}"]) == min(lines["unassigned"])
    [new] = [line for legend, line in lines.items() if "recipe" in legend]
    assert min(new) > replay.steady_until
    total = sum(line.get(end, 0) for line in lines.values())
    assert total == replay.daemon.get("/v1/status")["sources"]
