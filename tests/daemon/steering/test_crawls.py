"""Crawls, their harvests and drift, and the scores of links. The pages are generated."""

import json
from itertools import islice

import pytest

from formgrove.daemon.demo import sample_crawl, sample_topics
from formgrove.daemon.demo.small_sites import read_topics, site_records
from tests.daemon_process import WITH_MODEL, Daemon, wait_for

FORM = '<form action="/find"><input name="q" title="Search"><button>Search</button></form>'


def page(url, title, body="", **more):
    return {"url": url, "html": f"<title>{title}</title><h1>{title}</h1>{body}", **more}


def scores(daemon, links, **target):
    return daemon.call("POST", "/v1/links/score", {"links": links, **target})["links"]


def test_crawls_share_a_store_and_each_can_be_listed_and_deleted(daemon):
    shared = page("https://both.example/", "Kites", FORM)
    daemon.post(
        [shared | {"crawl": "a"}, page("https://a.example/", "Kites", FORM, crawler_id="a")]
    )
    daemon.run(
        "feed",
        "--crawl",
        "b/2",
        stdin=json.dumps([shared, page("https://b.example/", "")]).encode(),
    )
    assert {
        c["name"]: (c["pages"], c["new_sources"]) for c in daemon.get("/v1/crawls")["crawls"]
    } == {"a": (2, 2), "b/2": (2, 0)}
    assert [s["site"] for s in daemon.get("/v1/sources", crawl="b/2")["sources"]] == [
        "both.example"
    ]
    assert len(daemon.get("/v1/sites", crawl="a")["sites"]) == 2
    assert len(daemon.run("export", "--crawl", "b/2").stdout.splitlines()) == 2
    assert daemon.run("delete", "--crawl", "b/2").stdout == "Deleted 1 page(s) of b/2\n"
    assert daemon.get("/v1/status")["pages"] == 2
    assert daemon.request("GET", "/v1/sources", crawl="b/2")[0] == 404
    assert "one line" in daemon.post([shared | {"crawl": "a\nb"}])[0]["reason"]


def test_the_harvest_counts_new_sources_on_target_and_ignores_a_replay(daemon):
    assert daemon.call("PUT", "/v1/crawls/c", {"target": "kites"})["harvest"] is None
    kinds = ("Kites", FORM), ("Kites", ""), ("Pensions", FORM), ("Kite shop", FORM)
    records = [page(f"https://s{n}.example/", *kind, crawl="c") for n, kind in enumerate(kinds)]
    for _ in range(2):
        daemon.post(records)
        assert daemon.get("/v1/crawls/c")["history"][-1]["harvest"] == 0.5
    assert 'formgrove_crawl_harvest{crawl="c"} 0.5' in daemon.get("/metrics")
    assert "25%" in daemon.run("crawls", "c", "--target", "pensions").stdout
    assert daemon.request("PUT", "/v1/crawls/c", {"target": 99})[0] == 404


def test_the_way_to_a_form_is_learned_and_a_site_is_exhausted(daemon):
    menu = '<a href="/p1">Inventory</a> <a href="/p2">Staff</a>'
    for n in range(8):
        site = f"https://s{n}.example"
        daemon.post(
            [
                page(f"{site}/", "Kites", menu),
                page(f"{site}/p1", "Kites", FORM),
                page(f"{site}/p2", "Kites"),
            ]
        )
    daemon.post([page("https://new.example/", "Kites"), page("https://off.example/", "Pensions")])
    asked = [("new", "Inventory"), ("new", "Staff"), ("s1", "Inventory"), ("off", "Inventory")]
    found = scores(
        daemon, [{"url": f"https://{s}.example/x", "text": t} for s, t in asked], target="kites"
    )
    assert [link["verdict"] for link in found] == ["promising"] * 2 + ["exhausted", "off_target"]
    assert found[0]["score"] > 1.5 * max(link["score"] for link in found[1:])
    daemon.run("block", "spam.example")
    odd = [
        "https://spam.example/kites",
        "mailto:a@b.example",
        "https://new.example/",
        "https://x.example/a.pdf",
    ]
    assert [s["score"] for s in scores(daemon, [{"url": url} for url in odd], target="kites")] == [
        0
    ] * 4
    assert daemon.request("POST", "/v1/links/score", {"links": []})[0] == 400


@pytest.mark.slow
def test_a_target_in_another_language_works_from_an_empty_store(tmp_path):
    with Daemon(tmp_path / "store", "--workers", 1, env=WITH_MODEL) as daemon:
        wait_for(lambda: daemon.get("/v1/status")["meaning"]["encoder"] == "ready")
        titles = "Soup and cake recipes for dinner", "Used cars and spare parts"
        links = [{"url": f"https://s{n}.example/", "text": text} for n, text in enumerate(titles)]
        on, off = scores(daemon, links, target="Kochrezepte")
        assert on["score"] > 0.3 > 0.1 > off["score"]
        daemon.post([page(link["url"], link["text"]) for link in links])
        on, off = (daemon.get("/v1/relevance", url=x["url"], target="Kochrezepte") for x in links)
        assert on["relevance"] > 0.5 > off["relevance"]
        assert (on["verdict"], off["verdict"]) == ("promising", "off_target")


def test_drift_names_its_crawl_spares_its_target_and_is_quiet_after_a_rebuild(daemon):
    def feed(crawl, topics, count):
        for at in islice(numbers, count):
            records = site_records(
                topics[at % len(topics)], f"https://n{at}.example/", f"N{at}", one_box=False
            )
            daemon.post([record | {"crawl": crawl} for record in records])
        return daemon.get("/v1/drift")

    numbers, usual = iter(range(1000)), [*read_topics().values()]
    [new] = read_topics("later_topics.toml").values()
    daemon.post([record for record in sample_crawl() if record["url"] in sample_topics()])
    daemon.rebuild()
    assert not feed("steady", usual, 60)["drifting"]
    first = daemon.get("/v1/pages", url="https://n0.example/")
    daemon.call("PUT", "/v1/crawls/keen", {"target": first["domain"]})
    assert not feed("keen", usual[:1], 40)["drifting"]
    [episode] = feed("lost", [new], 45)["episodes"]
    assert episode["crawl"] == "lost"
    assert not daemon.get("/v1/drift", crawl="keen")["drifting"]
    assert "ferry" in daemon.get("/v1/crawls/lost")["drifting_into"]
    daemon.rebuild()
    after = feed("steady", usual, 40)
    assert (after["drifting"], len(after["episodes"])) == (False, 1)
    assert after["episodes"][0]["causes"] == episode["causes"]
