"""A model that can't be had, dies, or is changed. Most use a tiny one, which loads quickly."""

import fcntl
import json
import sys
import termios
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil
import pytest

from tests.daemon.store.soundness import sound_urls
from tests.daemon_process import WITH_MODEL, Daemon, formgrove, json_lines, wait_for
from tests.multilingual import crawl, page
from tests.tiny_model import write_tiny_model

pytestmark = pytest.mark.slow

QUIET = "--no-auto-rebuild", "--workers", 1


@pytest.fixture
def tiny(tmp_path):
    write_tiny_model(tmp_path / "tiny")
    return tmp_path / "tiny"


def meaning(daemon):
    return daemon.get("/v1/status")["meaning"]


def child_of(daemon, module):
    children = psutil.Process(daemon.process.pid).children()
    [child] = [c for c in children if any(module in a for a in c.cmdline())]
    return child


def encoder_of(daemon):
    return child_of(daemon, "meaning.encoding")


def test_without_its_model_the_daemon_works_by_words_says_so_and_tries_again(tmp_path):
    with Daemon(tmp_path / "store", *QUIET, "--model", tmp_path / "late") as daemon:
        daemon.post(crawl())
        [note] = daemon.rebuild()["notes"]
        status = daemon.get("/v1/status")
        for said in note, *status["problems"], daemon.log, daemon.run("status").stdout:
            assert "working by words" in said and "no such folder" in said
        assert (status["meaning"]["encoder"], status["meaning"]["backlog"]) == ("unavailable", 36)
        assert status["domains"] and daemon.get("/readyz")["ok"]
        assert "formgrove_encoder_up 0" in daemon.get("/metrics")
        assert daemon.post([page("cars", "de", 9)])[0]["provisional"]
        assert daemon.request("GET", "/v1/search", q="cars", by="meaning")[0] == 503

        write_tiny_model(tmp_path / "draft")
        (tmp_path / "draft").rename(tmp_path / "late")
        wait_for(lambda: not meaning(daemon)["backlog"])
        assert (daemon.get("/v1/status")["problems"], meaning(daemon)["in_use"]) == ([], False)
        daemon.rebuild()
        assert meaning(daemon)["in_use"]


def test_cluster_goes_on_when_the_hub_cannot_be_reached(tmp_path):
    offline = WITH_MODEL | {"HF_HOME": str(tmp_path / "cache"), "HF_HUB_OFFLINE": "1"}
    done = formgrove("cluster", "--data", tmp_path / "s", stdin=json_lines(crawl()), env=offline)
    assert done.returncode == 0 and "working by words" in done.stderr
    assert "working by words" in formgrove("status", "--data", tmp_path / "s").stdout
    refused = formgrove("fetch-model", env=offline)
    assert refused.returncode == 1 and "can't be had" in refused.stderr


@pytest.mark.parametrize("flags", [["--model", "none"], ["--paper", "--domains", 3]])
def test_some_settings_never_look_for_a_model(tmp_path, flags):
    cache = WITH_MODEL | {"HF_HOME": str(tmp_path / "cache"), "HF_HUB_OFFLINE": "1"}
    done = formgrove("cluster", "--data", tmp_path, *flags, stdin=json_lines(crawl()), env=cache)
    assert (done.returncode, "model" in done.stderr) == (0, False)
    rows = map(json.loads, formgrove("export", "--data", tmp_path).stdout.splitlines())
    assert {row["provisional"] for row in rows} == {False}


def test_a_fetched_copy_runs_with_no_cache(tmp_path, tiny):
    assert formgrove("fetch-model", "--model", tiny, "--to", tmp_path / "copy").returncode == 0
    offline = {"HF_HOME": str(tmp_path / "cache"), "HF_HUB_OFFLINE": "1"}
    flags = "--data", tmp_path / "s", "--model", tmp_path / "copy"
    formgrove("cluster", *flags, stdin=json_lines(crawl()), env=offline)
    status = json.loads(formgrove("status", "--json", *flags[:2]).stdout)
    assert (status["meaning"]["in_use"], status["meaning"]["backlog"]) == (True, 0)


def test_the_backlog_outlasts_a_kill_of_the_daemon_or_of_its_encoder(tmp_path, tiny):
    with Daemon(tmp_path / "store", *QUIET, "--model", tiny) as daemon:
        wait_for(lambda: meaning(daemon)["encoder"] == "ready")
        encoder = encoder_of(daemon)
        assert encoder.nice() > psutil.Process(daemon.process.pid).nice()
        encoder.suspend()
        daemon.post(crawl())
        assert "formgrove_meaning_backlog 36" in daemon.get("/metrics")
        daemon.process.kill()
        daemon.process.wait()
        encoder.kill()

        daemon.start()
        wait_for(lambda: not meaning(daemon)["backlog"])
        encoder_of(daemon).kill()
        wait_for(lambda: "the encoder's process has ended" in daemon.log)
        daemon.post(crawl(["football"]))
        wait_for(lambda: not meaning(daemon)["backlog"])
        assert "formgrove_encoded_sources_total 48" in daemon.get("/metrics")
    assert len(sound_urls(daemon.data)) == 48


def test_the_encoder_gives_way_to_pages_but_never_stops(tmp_path, tiny):
    at_once = 4
    flags = *QUIET, "--model", tiny, "--page-timeout", 120
    with Daemon(tmp_path / "store", *flags) as daemon, ThreadPoolExecutor(1) as sender:
        wait_for(lambda: meaning(daemon)["encoder"] == "ready")
        encoder = encoder_of(daemon)
        encoder.suspend()
        daemon.post(crawl(["cars", "recipes"], range(10)))
        parser = child_of(daemon, "ingest.parser")
        parser.suspend()
        bulk = sender.submit(daemon.post, crawl(["football"]))
        wait_for(lambda: unread_bytes(parser))
        started = time.monotonic()
        encoder.resume()

        wait_for(lambda: meaning(daemon)["backlog"] <= 80 - 2 * at_once)
        encoded = 80 - meaning(daemon)["backlog"]
        assert encoded <= at_once * (1 + (time.monotonic() - started) // 5)
        parser.resume()
        assert len(bulk.result()) == 12
        wait_for(lambda: not meaning(daemon)["backlog"])


def unread_bytes(process):
    """How much has been sent to a process's standard input, and not yet read."""
    with Path(f"/proc/{process.pid}/fd/0").open("rb") as pipe:
        return int.from_bytes(fcntl.ioctl(pipe, termios.FIONREAD, bytes(4)), sys.byteorder)


def test_the_daemon_stops_cleanly_while_a_meaning_is_awaited(tmp_path, tiny):
    with Daemon(tmp_path / "store", *QUIET, "--model", tiny) as daemon:
        wait_for(lambda: meaning(daemon)["encoder"] == "ready")
        encoder_of(daemon).suspend()
        daemon.post(crawl())
        daemon.call("POST", "/v1/rebuild")
        assert daemon.stop() == 0
    assert "Traceback" not in daemon.log and "WARNING" not in daemon.log


def test_a_store_whose_model_changes_keeps_serving_and_moves_over_with_its_edits(tmp_path, tiny):
    store = tmp_path / "store"
    formgrove("cluster", "--data", store, stdin=json_lines(crawl()), env=WITH_MODEL)
    with Daemon(store, *QUIET, "--model", tiny) as daemon:
        before = daemon.get("/v1/domains")["domains"]
        daemon.call("PUT", "/v1/sources/1/pin", {"domain": before[2]["id"]})
        wait_for(lambda: meaning(daemon)["encoder"] == "ready" and not meaning(daemon)["backlog"])
        assert not meaning(daemon)["in_use"]
        assert "36 source(s) will be encoded again" in daemon.log
        cars = daemon.get("/v1/pages", url=page("cars", "de")["url"])["domain"]
        assert daemon.post([page("cars", "de", 9)])[0]["domain"] == cars, "by its words"
        daemon.rebuild()
        assert meaning(daemon)["in_use"]
        assert daemon.get("/v1/sources/1")["domain"] == before[2]["id"]
    assert "Traceback" not in daemon.log


def test_a_taxonomy_is_followed_while_the_daemon_runs(tmp_path):
    file = tmp_path / "topics.txt"
    file.write_text("Cooking\nFootball\n")

    def sizes():
        return {(d["id"], d["label"]): d["size"] for d in daemon.get("/v1/domains")["domains"]}

    with Daemon(tmp_path / "store", "--workers", 1, "--taxonomy", file, env=WITH_MODEL) as daemon:
        assert sizes() == {(1, "Cooking"): 0, (2, "Football"): 0}
        daemon.post(crawl())
        wait_for(lambda: sizes()[1, "Cooking"] == 12)
        assert sorted(sizes().values()) == [0, 12, 12, 12]

        assert "remove it from topics.txt" in daemon.run("declare", 1, "--undo").stderr
        file.write_text(": no name\n")
        [problem] = wait_for(lambda: daemon.get("/v1/status")["problems"])
        assert "line 1 needs a name" in problem
        file.write_text("Used cars\nHome cooking: recipes and food\n")
        wait_for(lambda: [n for (_, label), n in sizes().items() if label == "Used cars"] == [12])
        assert sizes()[1, "Home cooking"] == 12
        assert len(sizes()) == 3
