"""Edits follow the sources that they were made on, through any rebuilds."""

import random
from collections import Counter

import pytest

from formgrove.daemon.demo import sample_topics
from tests.daemon.edits.test_edits import (
    FIRST,
    FLAGS,
    PAGES,
    SECOND,
    THIRD,
    built,
    daemon,
    domain_of,
    ferry,
    page,
    run,
    sizes,
    urls_of,
)
from tests.daemon_process import WITH_MODEL, Daemon
from tests.multilingual import crawl

pytestmark = pytest.mark.slow

__all__ = ["built", "daemon"]


def name(daemon, id_, text):
    daemon.call("PUT", f"/v1/domains/{id_}/name", {"name": text})


def remove(daemon, urls):
    daemon.post([{"url": url, "status": 404} for url in urls])


def crawl_again(daemon, urls, mark="<!-- again -->"):
    daemon.post([PAGES[url] | {"html": PAGES[url]["html"] + mark} for url in urls])


def test_a_name_and_a_merge_lie_dormant_without_their_sources_and_then_apply_again(daemon):
    named, part, whole = (domain_of(daemon, topic) for topic in (FIRST, SECOND, THIRD))
    name(daemon, named, "Ours")
    run(daemon, "merge", part, whole)
    before, gone = sizes(daemon), urls_of(FIRST) + urls_of(SECOND)
    remove(daemon, gone)
    daemon.rebuild()
    edits = daemon.get("/v1/edits")
    assert edits["names"] == [{"domain": named, "name": "Ours", "dormant": True}]
    assert edits["merges"] == [{"domain": part, "into": whole, "dormant": True}]
    assert "2 dormant" in run(daemon, "status") and "dormant" in run(daemon, "edits")
    assert "Ours" not in [domain["label"] for domain in daemon.get("/v1/domains")["domains"]]
    crawl_again(daemon, gone)
    daemon.rebuild()
    assert sizes(daemon) == before
    assert page(daemon, gone[0])["domain_label"] == "Ours"
    assert daemon.get("/v1/status")["dormant_edits"] == 0


def test_undeclaring_a_topic_restores_at_once_all_that_it_lay_over(daemon):
    named, before = domain_of(daemon, FIRST), sizes(daemon)
    name(daemon, named, "Ours")
    body = {"examples": urls_of(FIRST)[:3], "name": "Over it"}
    declared = daemon.call("POST", "/v1/domains", body, wait="true")
    assert declared["size"] == before[named] and named not in sizes(daemon)
    daemon.call("DELETE", f"/v1/domains/{declared['id']}")
    assert sizes(daemon) == before
    assert daemon.get(f"/v1/topics/{declared['id']}")["label"] == "Ours"
    daemon.rebuild()
    assert (sizes(daemon), daemon.get(f"/v1/domains/{named}")["name"]) == (before, "Ours")


@pytest.mark.parametrize("undo", [("PUT", {"name": "Eight"}), ("DELETE", None)])
def test_a_name_returns_to_its_part_after_a_rename_of_the_whole_is_undone(daemon, undo):
    part, whole = domain_of(daemon, FIRST), domain_of(daemon, SECOND)
    name(daemon, part, "Eight")
    run(daemon, "merge", part, whole)
    name(daemon, whole, "Both")
    daemon.call(undo[0], f"/v1/domains/{whole}/name", undo[1])
    run(daemon, "merge", part, "--undo")
    assert [(n["domain"], n["name"]) for n in daemon.get("/v1/edits")["names"]] == [(part, "Eight")]


def test_a_pinned_source_stays_though_the_filter_no_longer_takes_its_form(daemon):
    form = "<form action=/in method=post><input name=user><input type=password name=pw></form>"
    records = [{"url": f"https://{host}.example/", "html": form} for host in ("kept", "lost")]
    kept, _ = daemon.post([record | {"searchable": True} for record in records])
    run(daemon, "pin", kept["source"], domain_of(daemon, FIRST))
    again = daemon.post([record | {"html": f"<p>New{form}"} for record in records])
    assert [(r["source"], r["state"]) for r in again] == [
        (kept["source"], "pinned"),
        (None, "not_searchable"),
    ]
    assert daemon.post(records[0] | {"html": "<p>No form"})[0]["source"] is None
    assert daemon.get("/v1/edits")["pins"][0]["dormant"]


def test_a_nested_declaration_implies_its_parent_and_lies_within_it(daemon):
    extras = ["<h1>Channel freight, lorry and trailer</h1>", "<h1>Island hopping, beach deck</h1>"]
    daemon.post([ferry(n) | {"html": ferry(n)["html"] + extras[n % 2]} for n in range(8)])
    child = daemon.call("POST", "/v1/domains", {"name": "Ferry crossings>Island deck"}, wait="true")
    parent = daemon.get(f"/v1/topics/{child['parent']}")
    assert (child["label"], parent["label"], parent["size"]) == (
        "Island deck",
        "Ferry crossings",
        8,
    )
    assert page(daemon, ferry(3)["url"])["topics"] == [parent["id"], child["id"]]
    assert page(daemon, ferry(0)["url"])["topics"] == [parent["id"]]
    assert len(daemon.get("/v1/sources", topic=child["id"])["sources"]) == child["size"] < 8
    assert daemon.request("DELETE", f"/v1/domains/{parent['id']}")[0] == 409
    assert "└── Island deck" in run(daemon, "domains", "--tree")
    daemon.call("DELETE", f"/v1/domains/{child['id']}")
    assert page(daemon, ferry(3)["url"])["topics"] == [parent["id"]]


def random_run(daemon, records, chance, steps):
    """Feed, delete, edit, undo and rebuild. Each id must keep its subject, and no edit be lost."""
    subjects = sorted({subject for subject, _ in records.values()})
    present, subject_of, names, merges = set(subjects), {}, {}, {}

    def members():
        found = {}
        for source in daemon.get("/v1/sources", limit=1000)["sources"]:
            found.setdefault(source["domain"], Counter())[records[source["url"]][0]] += 1
        return {id_: counts for id_, counts in found.items() if id_}

    for step in range(steps):
        subject, ids = chance.choice(subjects), sorted(members().keys() - merges.values())
        own = [record for of, record in records.values() if of == subject]
        match chance.choice(["toggle", "toggle", "name", "merge", "undo"]):
            case "toggle" if subject not in present:
                daemon.post([r | {"html": f"{r['html']}<!--{step}-->"} for r in own])
                present.add(subject)
            case "toggle" if len(present) > 2:
                remove(daemon, [record["url"] for record in own])
                present.remove(subject)
            case "name" if ids:
                name(daemon, id_ := chance.choice(ids), f"Name {step}")
                names[id_] = f"Name {step}"
            case "merge" if len(ids) > 1:
                part, whole = chance.sample(ids, 2)
                daemon.call("PUT", f"/v1/domains/{part}/merge", {"into": whole})
                merges[part] = whole
            case "undo" if merges:
                daemon.call("DELETE", f"/v1/domains/{merges.popitem()[0]}/merge")
        daemon.rebuild()
        edits, now = daemon.get("/v1/edits"), members()
        assert {edit["domain"]: edit["name"] for edit in edits["names"]} == names
        assert {edit["domain"]: edit["into"] for edit in edits["merges"]} == merges
        for id_ in now.keys() - merges.values():
            [(main, _)] = now[id_].most_common(1)
            assert subject_of.setdefault(id_, main) == main
        for id_ in {*names, *merges} & subject_of.keys():
            if subject_of[id_] in present:
                assert now[merges.get(id_, id_)][subject_of[id_]]


@pytest.mark.parametrize("seed", range(2))
def test_a_random_run_loses_no_edit(daemon, seed):
    records = {url: (topic, PAGES[url]) for url, topic in sample_topics().items()}
    random_run(daemon, records, random.Random(seed), steps=8)


def test_a_random_run_with_the_real_encoder_loses_no_edit(tmp_path):
    records = crawl(["recipes", "cars", "universities", "football"])
    with Daemon(tmp_path / "store", *FLAGS, env=WITH_MODEL) as daemon:
        daemon.post(records)
        daemon.rebuild()
        random_run(daemon, {r["url"]: (r["label"], r) for r in records}, random.Random(3), steps=8)


def test_a_pin_outlasts_a_declaration_and_can_be_moved_after_a_merge(daemon):
    url, part, whole = urls_of(FIRST)[0], domain_of(daemon, SECOND), domain_of(daemon, THIRD)
    run(daemon, "pin", url, part)
    declared = daemon.call("POST", "/v1/domains", {"examples": urls_of(FIRST)[:2]})
    daemon.call("DELETE", f"/v1/domains/{declared['id']}")
    run(daemon, "merge", part, whole)
    found = page(daemon, url)
    assert (found["state"], found["domain"]) == ("pinned", whole)
    unpin = {"source": found["source"], "domain": None, "was": whole}
    assert daemon.call("POST", "/v1/pins", {"pins": [unpin]})["pins"] == []
