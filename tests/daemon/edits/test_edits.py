"""Steering and history, on the generated sample crawl."""

import json
import shutil

import pytest

from formgrove.daemon.demo import sample_crawl, sample_topics
from tests.daemon_process import Daemon, formgrove, json_lines, wait_for

pytestmark = pytest.mark.slow

TOPICS = sample_topics()
FIRST, SECOND, THIRD = list(dict.fromkeys(TOPICS.values()))[:3]
PAGES = {record["url"]: record for record in sample_crawl()}
FLAGS = ("--no-auto-rebuild", "--workers", 1)


def urls_of(topic):
    return [url for url, known in TOPICS.items() if known == topic]


def copy_of(topic, host):
    return {"url": f"https://{host}/", "html": PAGES[urls_of(topic)[0]]["html"]}


def ferry(number):
    words = ["Ferry crossing", "Harbour", "Sailing", "Vessel", "Cabin berth", "Island", "Deck"]
    asked = words[: 4 + number % 4]
    fields = "".join(f"<label>{w} <input name=f{i}></label>" for i, w in enumerate(asked))
    html = f"<title>Ferry crossings</title><form action=/find>{fields}<button>Search</button>"
    return {"url": f"https://ferry{number}.example/", "html": html, "searchable": True}


def page(daemon, url):
    return daemon.get("/v1/pages", url=url)


def domain_of(daemon, topic):
    return page(daemon, urls_of(topic)[0])["domain"]


def sizes(daemon):
    return {domain["id"]: domain["size"] for domain in daemon.get("/v1/domains")["domains"]}


def changes(daemon, **query):
    events = daemon.get("/v1/history", **query)["events"]
    return [(e["change"], e["domain"], e["other"], e["cause"]) for e in events]


def rebuild_and_restart(daemon):
    daemon.rebuild()
    daemon.stop()
    daemon.start()


def run(daemon, *arguments):
    done = daemon.run(*arguments)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    store = tmp_path_factory.mktemp("edits") / "store"
    crawl = json_lines(PAGES[url] for url in TOPICS)
    assert formgrove("cluster", "--data", store, "--workers", 1, stdin=crawl).returncode == 0
    return store


@pytest.fixture
def daemon(built, tmp_path):
    with Daemon(shutil.copytree(built, tmp_path / "store"), *FLAGS) as running:
        yield running
    assert "Traceback" not in running.log


def test_a_name_and_a_pin_last_until_they_are_undone(daemon):
    url, home, away = urls_of(FIRST)[1], domain_of(daemon, FIRST), domain_of(daemon, SECOND)
    label = daemon.get(f"/v1/domains/{away}")["label"]
    run(daemon, "name", away, "  Our   <b>topic</b> ")
    run(daemon, "pin", url, away)
    for _ in range(2):
        found = page(daemon, url)
        assert (found["state"], found["domain"]) == ("pinned", away)
        assert found["domain_label"] == "Our <b>topic</b>"
        assert daemon.call("POST", "/v1/classify", PAGES[url])["results"][0]["state"] == "pinned"
        assert domain_of(daemon, FIRST) == home
        rebuild_and_restart(daemon)
    assert f"source {found['source']} to domain {away}" in run(daemon, "edits")
    run(daemon, "pin", found["source"], "--undo")
    run(daemon, "name", away, "--undo")
    assert daemon.get(f"/v1/domains/{away}")["name"] is None
    daemon.rebuild()
    assert (page(daemon, url)["state"], page(daemon, url)["domain"]) == ("assigned", home)
    assert daemon.get(f"/v1/domains/{away}")["label"] == label
    events = json.loads(run(daemon, "history", "--source", found["source"], "--json"))["events"]
    assert [(e["cause"], e["state"], e["domain"]) for e in events[:2]] == [
        ("rebuild", "assigned", home),
        ("operator", "pinned", away),
    ]
    assert (events[-1]["state"], events[-1]["domain"]) == ("assigned", home)


def test_merges_chain_lead_to_the_successor_and_come_apart(daemon):
    a, b, c = (domain_of(daemon, topic) for topic in (FIRST, SECOND, THIRD))
    before = sizes(daemon)
    run(daemon, "merge", a, b)
    run(daemon, "merge", b, c)
    assert daemon.request("PUT", f"/v1/domains/{c}/merge", {"into": a})[0] == 409
    rebuild_and_restart(daemon)
    assert sizes(daemon)[c] == before[a] + before[b] + before[c]
    assert not {a, b} & sizes(daemon).keys()
    assert daemon.get(f"/v1/domains/{a}")["id"] == c
    assert f"to domain {c}, which {a} has joined" in run(daemon, "pin", urls_of(THIRD)[0], a)
    run(daemon, "pin", urls_of(THIRD)[0], "--undo")
    assert len(daemon.get(f"/v1/domains/{a}/sources")["sources"]) == sizes(daemon)[c]
    [classified] = daemon.call("POST", "/v1/classify", copy_of(FIRST, "new.example"))["results"]
    [new] = daemon.post(copy_of(FIRST, "new.example"))
    assert new["domain"] == classified["domain"] == c
    assert new["runner_up"] not in (a, b, c)
    run(daemon, "merge", b, "--undo")
    assert page(daemon, new["url"])["domain"] == b
    run(daemon, "merge", a, "--undo")
    assert sizes(daemon) == before | {a: before[a] + 1}
    assert changes(daemon, domain=a) == [
        ("born", a, None, "rebuild"),
        ("merged", a, b, "operator"),
        ("split", a, b, "operator"),
    ]


def test_a_declared_domain_gathers_its_like_and_guides_later_arrivals(daemon):
    daemon.post([ferry(n) for n in range(3)])
    before = sizes(daemon)
    said = run(daemon, "declare", ferry(0)["url"], ferry(1)["url"], "--name", "Ferries")
    declared = max(before) + 1
    assert said == f"Domain {declared}, Ferries, has 3 sources.\n"
    rebuild_and_restart(daemon)
    [late] = daemon.post(ferry(3))
    assert (late["state"], late["domain"], late["domain_label"]) == (
        "assigned",
        declared,
        "Ferries",
    )
    run(daemon, "declare", declared, "--undo")
    assert declared not in sizes(daemon)
    assert daemon.get("/v1/edits") == {
        "names": [],
        "pins": [],
        "merges": [],
        "declared": [],
        "rejected": [],
        "blocked": [],
    }
    status, _, answer = daemon.request("GET", f"/v1/domains/{declared}")
    assert (status, "ended" in answer["error"]) == (404, True)
    assert [change for change, *_ in changes(daemon, domain=declared)] == ["born", "ended"]


def test_a_new_topic_is_born_and_ends_and_its_id_is_not_used_again(daemon):
    before, history = sizes(daemon), changes(daemon)
    daemon.rebuild()
    assert (sizes(daemon), changes(daemon)) == (before, history)
    ferries = [ferry(n) for n in range(8)]
    assert {result["state"] for result in daemon.post(ferries)} == {"no_fit"}
    daemon.rebuild()
    born = max(before) + 1
    assert sizes(daemon) == before | {born: 8}
    source = page(daemon, ferry(0)["url"])["source"]
    daemon.post([{"url": record["url"], "status": 404} for record in ferries])
    daemon.rebuild()
    daemon.post([record | {"html": record["html"] + " "} for record in ferries])
    daemon.rebuild()
    assert changes(daemon)[len(history) :] == [
        ("born", born, None, "rebuild"),
        ("ended", born, None, "rebuild"),
        ("born", born + 1, None, "rebuild"),
    ]
    events = daemon.get(f"/v1/sources/{source}/history")["events"]
    assert [(e["cause"], e["domain"]) for e in events] == [
        ("arrival", None),
        ("rebuild", born),
        ("removal", None),
        ("arrival", None),
        ("rebuild", born + 1),
    ]


def test_a_rebuild_records_its_own_merges_and_splits(daemon):
    before = sizes(daemon)
    daemon.stop()
    with Daemon(daemon.data, "--workers", 1, "--domains", len(before) - 1) as fewer:
        wait_for(lambda: len(sizes(fewer)) < len(before))
        [(change, gone, heir, _)] = changes(fewer)[len(before) :]
        assert (change, fewer.get(f"/v1/domains/{gone}")["id"]) == ("merged", heir)
        assert f"successor of {gone}" in run(fewer, "domain", gone)
    daemon.start().rebuild()
    assert changes(daemon)[-1] == ("split", max(before) + 1, heir, "rebuild")
    assert f"domain {gone} merged into {heir}" in run(daemon, "history")


def test_a_bad_edit_names_its_cause_and_changes_nothing(daemon):
    daemon.post({"url": "https://plain.example/", "html": "<p>No form"})
    daemon.call("PUT", "/v1/domains/1/name", {"name": "Taken"})
    before, example = (daemon.get("/v1/edits"), sizes(daemon)), urls_of(FIRST)[0]
    for method, path, body, status, cause in [
        ("PUT", "/v1/domains/2/name", {"name": "taken"}, 409, "already named"),
        ("PUT", "/v1/domains/2/name", {"name": " "}, 400, "1 to 100"),
        ("PUT", "/v1/domains/2/name", b"{", 400, "can't be used"),
        ("PUT", "/v1/domains/99/name", {"name": "x"}, 404, "no domain 99"),
        ("PUT", "/v1/sources/9999/pin", {"domain": 1}, 404, "no source 9999"),
        ("PUT", "/v1/sources/1/pin", {}, 400, "`domain`"),
        ("DELETE", "/v1/sources/1/pin", None, 404, "not pinned"),
        ("DELETE", "/v1/domains/1/merge", None, 404, "none to undo"),
        ("DELETE", "/v1/domains/1", None, 404, "not a declared"),
        ("POST", "/v1/domains", {"examples": ["https://plain.example/"]}, 400, "no searchable"),
        ("POST", "/v1/domains", {"examples": ["https://absent.example/"]}, 404, "no page"),
        ("POST", "/v1/domains", {"examples": [example], "name": "Taken"}, 409, "already named"),
    ]:
        answered, _, answer = daemon.request(method, path, body)
        assert (answered, cause in answer["error"]) == (status, True), answer
    assert (daemon.get("/v1/edits"), sizes(daemon)) == before


def test_the_papers_variants_can_be_chosen(built, tmp_path):
    store = shutil.copytree(built, tmp_path / "store")
    flags = ("--domain-method", "hac", "--domain-text", "form", "--paper", "--uniform-weights")
    url = urls_of(FIRST)[0]
    before = json.loads(formgrove("lookup", url, "--data", store, "--json").stdout)
    with Daemon(store, "--workers", 1, "--domains", 6, *flags) as daemon:
        wait_for(lambda: page(daemon, url)["generation"] > before["generation"])
        assert page(daemon, url)["score"] != before["score"]
        assert "GET" in run(daemon, "source", before["source"]).replace("POST", "GET")


def test_a_merge_keeps_both_descriptions_and_a_name_that_is_not_shown_is_free(daemon):
    one, other, third = (
        daemon.get(f"/v1/domains/{domain_of(daemon, t)}") for t in (FIRST, SECOND, THIRD)
    )
    run(daemon, "name", one["id"], "Kept")
    merged = daemon.call("PUT", f"/v1/domains/{one['id']}/merge", {"into": other["id"]})
    assert merged["label"] == "Kept"
    for key in "terms", "field_labels":
        assert {one[key][0], other[key][0]} <= set(merged[key])
    typical = [[source["id"] for source in d["typical_sources"]] for d in (one, other, merged)]
    assert {typical[0][0], typical[1][0]} <= set(typical[2])
    daemon.rebuild()
    assert daemon.get(f"/v1/domains/{other['id']}")["label"] == "Kept"
    run(daemon, "name", other["id"], "Renamed")
    run(daemon, "name", third["id"], "Kept")
    run(daemon, "merge", one["id"], "--undo")
    names = {name["domain"]: name["name"] for name in daemon.get("/v1/edits")["names"]}
    assert names == {one["id"]: "Kept", other["id"]: "Renamed", third["id"]: "Kept"}


def test_several_pins_are_set_together_or_not_at_all(daemon):
    sources = [page(daemon, url)["source"] for url in urls_of(FIRST)[:3]]
    before, target = sizes(daemon), domain_of(daemon, SECOND)
    pins = [{"source": source, "domain": target} for source in [*sources, 99_999]]
    assert daemon.request("POST", "/v1/pins", {"pins": pins})[0] == 404
    assert sizes(daemon) == before
    listed = ",".join(map(str, sources))
    run(daemon, "pin", listed, target)
    daemon.rebuild()
    assert sizes(daemon)[target] >= before[target] + 3
    run(daemon, "pin", listed, "--undo")
    assert (
        {daemon.get(f"/v1/sources/{s}")["domain"] for s in sources}
        == {domain_of(daemon, FIRST)}
        != {target}
    )


def test_the_review_queue_loses_a_source_once_it_is_pinned(daemon):
    [result] = daemon.post([ferry(1)])
    [source] = json.loads(run(daemon, "review", "--json", "--limit", 1))["sources"]
    scores = [near["score"] for near in source["nearest_domains"]]
    assert source["id"] == result["source"] and len(scores) == 3 and scores == sorted(scores)[::-1]
    run(daemon, "pin", source["id"], source["nearest_domains"][0]["id"])
    assert daemon.get("/v1/review")["unassigned"] == 0
