"""A good page is not replaced or lost by a fetch that only looks like its successor."""

import json
import time
from itertools import count, permutations

import pytest

from formgrove.daemon.store.file.opening import open_for_writing
from formgrove.daemon.store.pages.aliases import find_page
from formgrove.daemon.upkeep.deleting import _delete_page
from tests.daemon.store.crawling import box, gone, page, redirect, write
from tests.daemon_process import Daemon, json_lines
from tests.streams import writers

URL = "https://books.example/find"
CHECK = "<title>Just a moment...</title><script>window._cf_chl_opt = {}</script>"
_sites = count()


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    store = tmp_path_factory.mktemp("good") / "store"
    with Daemon(store, "--no-auto-rebuild", "--workers", 1) as daemon:
        yield daemon


@pytest.fixture
def db(tmp_path):
    with open_for_writing(tmp_path) as db:
        yield db


@pytest.mark.parametrize(
    ("fetch", "cause", "words"),
    [
        ({"html": CHECK}, "bot_check", "Cloudflare"),
        ({"status": 302, "location": "/captcha?back=/"}, "bot_check", "a redirect to"),
        ({"status": 429}, "refused", "HTTP status 429"),
        ({"html": "<p>Ma", "html_truncated": True}, "truncated", "truncated"),
        ({"html": "<p>No match", "request_method": "post"}, "post_reply", "reply to a POST"),
        ({"status": 303, "location": "/done", "request_method": "POST"}, "post_reply", "POST"),
        ({"status": 404, "request_method": "POST"}, "post_reply", "POST"),
    ],
)
def test_what_is_not_the_page_is_skipped_and_counted_until_it_is(served, fetch, cause, words):
    site = f"site{next(_sites)}.example"
    url = f"https://{site}/"

    def counted():
        return [row[cause] for row in served.get("/v1/status")["withheld"] if row["site"] == site]

    served.post([{"url": url, "html": box(), "fetched_at": 1e9}])
    for result in served.post([{"url": url, "fetched_at": 1e9 + 1, **fetch}] * 2):
        assert result["status"] == "skipped" and words in result["reason"]
    assert served.get("/v1/pages", url=url)["searchable"] and counted() == [1]

    served.post([{"url": url, "html": "<p>Our search is closed.", "fetched_at": 1e9 + 2}])
    served.post([{"url": url, "fetched_at": 1e9 + 1, **fetch}])
    assert not served.get("/v1/pages", url=url)["searchable"] and counted() == []


def test_a_page_that_led_to_a_check_is_kept_and_status_names_the_site(served):
    served.post([{"url": URL, "html": box()}])
    served.post([{"url": "https://books.example/gate", "html": CHECK, "redirected_from": [URL]}])
    assert served.get("/v1/pages", url=URL)["searchable"]
    assert "books.example: 1 URL(s) gave a bot check" in served.run("status").stdout


def test_a_date_over_a_day_ahead_is_rejected_by_name(served):
    record = {"url": "https://clock.example/", "html": "<p>"}
    dates = "2099-01-01T00:00:00Z", time.time() + 80_000
    late, soon = served.post([record | {"fetched_at": date} for date in dates])
    assert late["status"] == "rejected" and dates[0] in late["reason"]
    assert soon["status"] == "stored"


def test_what_feed_cannot_read_becomes_a_dead_letter_and_a_partial_answer_warns(served, tmp_path):
    answer = {
        "next": "https://api.example/2",
        "data": [writers.firecrawl("https://f.example/", "<p>")],
    }
    path = tmp_path / "crawl.jsonl"
    path.write_bytes(json_lines([answer]) + b'{"url": "https://f.example/cut", "ht\xff\n')
    assert "line 1: warning: this answer is partial" in served.run("feed", path).stderr
    letter = served.get("/v1/dead-letters")["dead_letters"][-1]
    assert (letter["position"], letter["replayable"]) == (f"{path}, line 2", True)
    assert "f.example/cut" in served.get(f"/v1/dead-letters/{letter['id']}")["record"]
    assert "partial" in served.post(json.dumps(answer).encode())[0]["warning"]


@pytest.mark.parametrize("is_deleted", [False, True])
@pytest.mark.parametrize("date", [1e9, None])
def test_a_url_that_is_held_at_a_future_date_is_free(db, is_deleted, date):
    write(db, page(URL, "Real", box(), fetched_at=date), page(URL, "Frozen"))
    db.execute("UPDATE pages SET fetched_at = 4e9")
    if is_deleted:
        _delete_page(db, URL)
    [result] = write(db, page(URL, "Real", box(), fetched_at=date))
    assert (result.status, result.searchable) == ("stored", True)


def test_between_equal_dates_a_page_beats_a_redirect_in_any_order(db):
    for number, order in enumerate(list(permutations(range(3))) * 2):
        url, gate = f"{URL}/{number}", f"{URL}/gate/{number}"
        bounce = redirect(url, gate, fetched_at=1e9), redirect(gate, url, fetched_at=1e9)
        records = [(*bounce, page(url, fetched_at=1e9))[at] for at in order]
        write(db, *records)
        assert "stored" not in {result.status for result in write(db, *records)}
        assert find_page(db, url) == find_page(db, gate) is not None


def test_a_record_that_lost_says_to_what(db):
    [same] = write(db, *[page(URL, fetched_at=2e8)] * 2)[1:]
    [older] = write(db, page(URL, "Older", fetched_at=1e8))
    [stale_removal] = write(db, gone(URL, fetched_at=1e8))
    after_removal, replay = write(
        db, gone(URL, fetched_at=4e8), page(URL, fetched_at=3e8), page(URL)
    )[1:]
    assert (same.status, bool(same.reason)) == ("unchanged", False)
    assert (
        older.reason == "not the latest fetch: the fetch of 1976-05-03T19:33:20Z gave other content"
    )
    assert "not the latest fetch" in stale_removal.reason
    assert after_removal.status == "unchanged" and "the page is gone" in after_removal.reason
    assert "no fetched_at" in replay.reason and "the page is gone" in replay.reason
