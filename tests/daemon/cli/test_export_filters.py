"""Exporting sources, and only some pages or sources."""

import csv
import json

import pytest
from click.testing import CliRunner

from formgrove.daemon.cli.commands.export import export
from tests.daemon.store.crawling import box
from tests.daemon_process import formgrove


def run(daemon, *flags):
    return CliRunner().invoke(export, ["--data", str(daemon.data), *map(str, flags)])


def rows(daemon, *flags):
    done = run(daemon, *flags)
    assert done.exit_code == 0, done.output
    return [json.loads(line) for line in done.stdout.splitlines()]


@pytest.mark.parametrize("what", [(), ("--sources",)])
def test_each_filter_keeps_exactly_what_passes_it(clustered, what):
    everything = rows(clustered, *what)
    scored = sorted((row for row in everything if row["domain"]), key=lambda row: row["score"])
    domain, site, score = (scored[len(scored) // 2][key] for key in ("domain", "site", "score"))
    for flags, passes in [
        (("--domain", domain), lambda row: row["domain"] == domain),
        (("--site", f"WWW.{site}"), lambda row: row["site"] == site),
        (("--min-score", score), lambda row: (row["score"] or 0) >= score),
        (
            ("--max-score", score, "--domain", domain),
            lambda row: row["domain"] == domain and row["score"] <= score,
        ),
    ]:
        kept = rows(clustered, *what, *flags)
        assert kept == list(filter(passes, everything))
        assert 0 < len(kept) < len(everything)


def test_since_and_before_divide_the_sources(clustered):
    everything = rows(clustered, "--sources")
    assert everything == clustered.get("/v1/sources", limit=1000)["sources"]
    html = f"<title>=1+1</title>{box()}"
    clustered.post([{"url": "https://latecomer.example/", "html": html}])
    moment = rows(clustered, "--sources")[-1]["first_seen"]
    assert rows(clustered, "--sources", "--before", "2000-01-31") == []
    earlier = rows(clustered, "--sources", "--before", moment)
    assert earlier == [source for source in everything if source["first_seen"] < moment]
    table = run(clustered, "--sources", "--since", moment, "--format", "csv").stdout
    later = list(csv.DictReader(table.splitlines()))
    assert len(earlier) + len(later) == len(everything) + 1
    assert later[-1]["title"] == "'=1+1"


@pytest.mark.parametrize(
    ("flag", "value", "cause"),
    [("--since", "01/02/2025", "ambiguous"), ("--min-score", "nan", "not a score from 0 to 1")],
)
def test_a_bad_filter_is_refused(clustered, flag, value, cause):
    assert cause in run(clustered, flag, value).stderr


def test_the_daemon_and_the_store_give_the_same_seeds(clustered):
    domain = clustered.get("/v1/domains")["domains"][0]["id"]
    asked = clustered.run("seeds", "--domain", domain)
    assert asked.stdout.startswith("http")
    assert asked.stdout == formgrove("seeds", "--domain", domain, "--data", clustered.data).stdout
