"""The same pages, in every format and through each inlet, get the same assignments."""

import json
from urllib.parse import urlsplit

import pytest

from formgrove.daemon.demo.crawl import sample_crawl
from formgrove.streams import read_files, to_native
from tests.daemon_process import Daemon, wait_for
from tests.streams import writers
from tests.streams.writers import WRITERS, lines

FIELDS = "url=address,html=page.markup"
SAMPLE = [(record["url"], record["html"]) for record in sample_crawl()]
HOMES = sorted(page for page in SAMPLE if urlsplit(page[0]).path == "/")[:4]
PAGES = HOMES + [page for page in SAMPLE if "<form" in page[1] and page not in HOMES][:8]


def own(url, html):
    return {"address": url, "page": {"markup": html}}


@pytest.fixture(scope="module")
def daemon(tmp_path_factory):
    folder = tmp_path_factory.mktemp("formats")
    (folder / "inbox").mkdir()
    flags = ["--no-auto-rebuild", "--workers", 1, "--watch", folder / "inbox"]
    with Daemon(folder / "store", *flags, env={"FORMGROVE_FIELDS": FIELDS}) as running:
        running.post([writers.native(*page) for page in SAMPLE if "<form" in page[1]][:30])
        running.post([writers.native(*page) for page in PAGES])
        running.rebuild()
        yield running


def classify(daemon, body):
    """Unlike storing a page again, this can't answer from what the store already holds."""
    headers = {"Content-Type": "application/octet-stream"}
    results = daemon.request("POST", "/v1/classify", body, headers)[2]["results"]
    return [result for result in results if "revisit" not in result.get("reason", "")]


@pytest.fixture(scope="module")
def expected(daemon):
    results = classify(daemon, WRITERS["native"](PAGES))
    assert len({result["domain"] for result in results} - {None}) > 1
    return results


@pytest.mark.parametrize("name", [*WRITERS, "mapped"])
def test_as_a_request(daemon, expected, name):
    write = WRITERS.get(name, writers.as_lines(own))
    assert classify(daemon, write(PAGES)) == expected


@pytest.mark.parametrize("write", [writers.mirror, writers.ache_folder])
def test_as_a_folder(daemon, expected, tmp_path, write):
    write(PAGES, tmp_path)
    results = classify(daemon, b"".join(map(to_native, read_files([tmp_path]))))
    assert {r["url"]: r for r in results} == {r["url"]: r for r in expected}


def test_as_files_and_standard_input(daemon, tmp_path):
    for name, write in WRITERS.items():
        writers.save(tmp_path / "crawl" / name, write(PAGES))
    (tmp_path / "settings.toml").write_text('fields = "url=at,html=markup"')
    piped = lines({"at": url, "markup": html} for url, html in PAGES)
    flags = ["--config", tmp_path / "settings.toml", "--json"]
    counts = json.loads(daemon.run("feed", tmp_path / "crawl", "-", *flags, stdin=piped).stdout)
    assert (
        counts["records"] - counts["skipped"]
        == counts["unchanged"] + counts["stored"]
        == len(PAGES) * (len(WRITERS) + 1)
    )
    assert counts["stored"] <= len(PAGES)  # One of the writers gives another charset.


def test_a_watched_folder_is_mapped_and_a_saved_sites_assets_are_not_read(daemon):
    inbox = daemon.data.with_name("inbox")
    writers.mirror([("https://saved.example/", "<html></html>")], inbox)
    writers.save(inbox / "saved.example/embed.json", lines([own("https://asset.example/", "<p>")]))
    writers.save(inbox / "own", lines([own("https://watched.example/", "<p>")]))

    def is_stored(host):
        return daemon.request("GET", "/v1/pages", url=f"https://{host}.example/")[0] == 200

    wait_for(lambda: is_stored("watched") and is_stored("saved"))
    assert not is_stored("asset")


def test_a_failure_is_skipped_and_leaves_the_page(daemon):
    url = PAGES[0][0]
    before = daemon.get("/v1/pages", url=url)
    failures = [
        writers.crawl4ai(url, "<p>Blocked") | {"success": False, "error_message": "a wall"},
        {"success": False, "error": "no credit"},
    ]
    assert [(r["url"], r["status"], r["reason"]) for r in daemon.post(failures)] == [
        (url, "skipped", "the crawler reported a failure: a wall"),
        (None, "skipped", "the crawler reported a failure: no credit"),
    ]
    assert daemon.get("/v1/pages", url=url) == before


def test_a_later_revisit_neither_blanks_nor_revives(daemon):
    kept, gone = pages = [(f"https://revisited.example/{name}", "<title>A") for name in "ab"]
    daemon.post([writers.native(*page) for page in pages])
    daemon.post([{"url": gone[0], "status": 404, "fetched_at": "2025-02-01"}])
    before = daemon.get("/v1/pages", url=kept[0])
    statuses = [result["status"] for result in daemon.post(writers.heritrix(pages))]
    assert statuses == ["unchanged"] * 2 + ["skipped"] * 2
    assert daemon.get("/v1/pages", url=kept[0]) == before
    assert daemon.request("GET", "/v1/pages", url=gone[0])[0] == 404
