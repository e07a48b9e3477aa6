import gzip
import http.client

import pytest

from formgrove.daemon.api.bodies import MAX_REQUEST_BYTES, MAX_REQUEST_RECORDS
from formgrove.daemon.demo import sample_crawl, sample_topics
from tests.daemon_process import json_lines

ASSIGNMENT = {"url", "site", "searchable", "state", "source", "sources", "domain"} | {
    "domain_label", "score", "sections", "generation"
}  # fmt: skip
NDJSON = {"Content-Type": "application/x-ndjson"}
SEARCH_URL = next(iter(sample_topics()))


def page(url, **fields):
    return {"url": url, "html": "<title>RebuildReport</title><p>Plain notes", **fields}


def search_page_at(url):
    return next(r for r in sample_crawl() if r["url"] == SEARCH_URL) | {"url": url}


def test_before_the_first_rebuild_sources_await_it(served):
    results = served.first_results
    assert [result["url"] for result in results] == [record["url"] for record in sample_crawl()]
    assert {result["state"] for result in results} == {"awaiting_rebuild", "not_searchable"}
    for result in results:
        assert result.keys() >= ASSIGNMENT and "reason" not in result
        assert (result["status"], result["generation"]) == ("stored", 0)
        assert (result["domain"], result["score"], result["sections"]) == (None, None, [])


def test_an_assignment_repeats_its_main_source(served):
    found = served.get("/v1/pages", url=SEARCH_URL + "#top")
    main = found["sources"][0]
    assert found.keys() >= ASSIGNMENT
    assert (found["url"], found["searchable"], found["state"]) == (SEARCH_URL, True, "assigned")
    assert [main[key] for key in ("id", "state", "domain", "score")] == [
        found[key] for key in ("source", "state", "domain", "score")
    ]
    assert 0 < found["score"] <= 1
    assert found["domain_label"] == served.get(f"/v1/domains/{found['domain']}")["label"]


def test_one_record_an_array_and_json_lines_are_the_same(served):
    record = page("https://www.shapes.example/")
    [first] = served.post(record)
    assert (first["status"], first["site"]) == ("stored", "shapes.example")
    again = {"results": [first | {"status": "unchanged"}]}
    lines = json_lines([record])
    for body, headers in [
        ([record], {}),
        (lines, NDJSON),
        (b"\xef\xbb\xbf" + lines.replace(b"\n", b"\r\n\r\n"), NDJSON),
        (lines, {"Content-Type": "application/x-www-form-urlencoded"}),
        (gzip.compress(lines), NDJSON | {"Content-Encoding": "gzip"}),
    ]:
        assert served.request("POST", "/v1/pages", body, headers)[2] == again
    assert served.post([]) == []


@pytest.mark.parametrize("route", ["/v1/classify", "/v1/pages"])
def test_bad_records_are_reported_and_the_rest_go_on(served, route):
    body = b"{oops}\n" + json_lines(
        [
            {"url": "https://mixed.example/a"},
            page("mailto:someone@mixed.example"),
            page("https://mixed.example/gone", status=404),
            page("https://mixed.example/good"),
        ]
    )
    status, _, answer = served.request("POST", route, body, NDJSON)
    *bad, good = answer["results"]
    assert status == 200
    assert [result["status"] for result in bad] == ["rejected"] * 3 + ["skipped"]
    assert [result["position"] for result in bad] == [f"line {n}" for n in (1, 2, 3, 4)]
    for result, cause in zip(bad, ["JSON", "html", "mailto", "404"], strict=True):
        assert cause in result["reason"] and result.keys() >= ASSIGNMENT
    assert good["status"] == ("stored" if route == "/v1/pages" else "unchanged")


def test_classify_stores_nothing_and_agrees_with_live_assignment(served):
    record = search_page_at("https://newcomer.example/")
    before = served.get("/v1/status")
    [classified] = served.call("POST", "/v1/classify", record)["results"]
    # Background jobs come and go by themselves.
    assert served.get("/v1/status") | {"jobs": []} == before | {"jobs": []}
    assert served.request("GET", "/v1/pages", url=record["url"])[0] == 404
    assert classified["source"] is None

    [stored] = served.post(record)
    assert stored["source"] and stored["generation"] == before["generation"]
    assert stored["domain"] == served.get("/v1/pages", url=SEARCH_URL)["domain"]
    assert classified["domain"] == stored["domain"]
    assert classified["score"] == pytest.approx(stored["score"])


def test_a_long_url_can_be_looked_up(served):
    [stored] = served.post(page("https://long.example/?q=" + "é" * 300))
    assert served.get("/v1/pages", url=stored["url"])["site"] == "long.example"


@pytest.mark.parametrize(
    ("body", "headers", "status", "cause"),
    [
        (b"", {}, 400, "empty"),
        (b'{"url": ', {}, 400, "cut short"),
        (b"this is not gzip", {"Content-Encoding": "gzip"}, 400, "can't be read"),
        (b"{}\n" * (MAX_REQUEST_RECORDS + 1), NDJSON, 413, "50,000 records"),
    ],
    ids=["empty", "cut short", "wrong encoding", "too many"],
)
def test_an_unreadable_body_is_refused(served, body, headers, status, cause):
    answered, _, answer = served.request("POST", "/v1/classify", body, headers)
    assert answered == status and cause in answer["error"]


def test_a_body_over_the_limit_is_refused_before_it_is_sent(served):
    connection = http.client.HTTPConnection(served.url.removeprefix("http://"))
    connection.request("POST", "/v1/pages", headers={"Content-Length": str(MAX_REQUEST_BYTES + 1)})
    assert connection.getresponse().status == 413
    connection.close()


def test_an_unknown_parameter_is_refused_with_the_known_ones(daemon):
    status, _, answer = daemon.request("GET", "/v1/sources", sight="x")
    assert status == 400 and "'sight'" in answer["error"] and " site, " in answer["error"]


@pytest.mark.parametrize(("field", "most"), [("redirected_from", 100), ("backlinks", 10_000)])
def test_a_list_of_urls_has_a_limit(daemon, field, most):
    urls = [f"https://b.example/{number}" for number in range(most + 1)]
    record = {"url": "https://a.example/", "html": "<p>"}
    within, past = daemon.post([record | {field: urls[1:]}, record | {field: urls}])
    assert within["status"] == "stored"
    assert past["reason"] == f'"{field}" has more than the limit of {most:,} URLs'
