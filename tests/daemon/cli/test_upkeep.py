import json
import time

import click
import pytest

from formgrove.daemon.cli.values import duration
from formgrove.daemon.demo import sample_crawl
from tests.daemon.store.soundness import sound_urls
from tests.daemon_process import Daemon, formgrove, wait_for


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    folder = tmp_path_factory.mktemp("upkeep") / "store"
    with Daemon(folder, "--no-auto-rebuild", "--workers", 1) as daemon:
        daemon.post(sample_crawl())
        daemon.rebuild()
        yield daemon


def test_a_deleted_page_and_site_stay_away_through_replays_and_rebuilds(served):
    largest = max(served.get("/v1/sites")["sites"], key=lambda site: site["pages"])
    site, url = largest["site"], served.get("/v1/sources")["sources"][-1]["url"]
    assert site not in url and largest["sections"]
    section = served.get(f"/v1/sites/{site}/tree")["sections"][0]["id"]
    before = sound_urls(served.data)
    deleted = served.run("delete", url, "--site", f"WWW.{site}")
    assert f"Deleted {largest['pages']} page(s)" in deleted.stdout
    for _ in range(2):
        assert sound_urls(served.data) == {u for u in before if site not in u} - {url}
        for path in (f"/v1/sites/{site}/tree", f"/v1/sections/{section}"):
            assert served.request("GET", path)[0] == 404
        for domain in served.get("/v1/domains")["domains"]:
            assert site not in str(served.get(f"/v1/domains/{domain['id']}")["typical_sources"])
        assert {result["status"] for result in served.post(sample_crawl())} == {"unchanged"}
        served.rebuild()
    assert served.request("DELETE", "/v1/pages", url=url)[0] == 404
    assert served.request("DELETE", f"/v1/sites/{site}")[0] == 404


def test_dead_letters_are_listed_replayed_and_cleared(served):
    for _ in range(2):
        served.post([{"link": "\x1b[2J"}, {"url": "ftp://a.example/", "html": "<p>"}, 7])
    served.call("POST", "/v1/classify", [{"not": "kept"}])
    first, second, _ = json.loads(served.run("dead-letters", "--json").stdout)["dead_letters"]
    assert (first["inlet"], second["url"]) == ("http", "ftp://a.example/")
    assert first["position"] and "the record has no" in first["reason"]
    shown = formgrove("dead-letters", first["id"], "--data", served.data).stdout
    assert r'{"link": "\u001b[2J"}' in shown
    assert "formgrove_dead_letters 3.0" in served.get("/metrics")
    assert served.run("replay-dead-letters").stdout == "0 accepted, 3 still rejected\n"
    assert served.run("clear-dead-letters", first["id"]).stdout == "Cleared 1 dead letter(s).\n"
    assert served.request("POST", f"/v1/dead-letters/{first['id']}/replay")[0] == 404
    assert served.call("DELETE", "/v1/dead-letters") == {"deleted": 2}


def test_a_backup_is_never_overwritten_and_can_be_served_with_retention(served, tmp_path):
    copy = tmp_path / "copy"
    assert formgrove("backup", copy, "--data", served.data).returncode == 0
    again = formgrove("backup", copy, "--data", served.data)
    assert again.returncode == 1 and "exists already" in again.stderr
    assert sound_urls(copy) == sound_urls(served.data)

    dated = {"url": "https://dated.example/", "html": "<p>Old", "fetched_at": time.time() - 60}
    lasting = {"url": "https://lasting.example/", "html": "<p>", "fetched_at": time.time() + 600}
    with Daemon(copy, "--retain", "1s", "--no-auto-rebuild", "--workers", 1) as restored:
        assert restored.get("/v1/status")["generation"] == served.get("/v1/status")["generation"]
        skipped, _ = restored.post([dated, lasting])
        assert skipped["status"] == "skipped" and "--retain" in skipped["reason"]
        wait_for(lambda: restored.get("/v1/status")["pages"] == 1)
        assert sound_urls(copy) == {lasting["url"]}


@pytest.mark.parametrize(
    ("text", "seconds"), [("90d", 7_776_000), ("1.5 Hours", 5400), ("30min", 1800), ("2s", 2)]
)
def test_a_duration_is_a_number_and_a_unit(text, seconds):
    assert duration(text) == seconds


@pytest.mark.parametrize("text", ["30", "6m", "5ms", "0d", "-1d", "", "soon", "nan s"])
def test_a_doubtful_duration_is_refused(text):
    with pytest.raises(click.BadParameter, match="as in 90d"):
        duration(text)
