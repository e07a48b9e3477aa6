"""A generated crawl of three topics turns to a fourth, in one daemon's life."""

import random
import re

import pytest

from tests.daemon_process import Daemon, formgrove, wait_for

TOPICS = {
    "books": "books author isbn publisher novel paperback edition fiction",
    "cars": "cars sedan mileage dealer engine coupe gearbox diesel",
    "jobs": "jobs salary employer resume career vacancy recruiter skills",
    "ferries": "ferries harbour crossing cabin deck sailing island passengers",
}
USUAL = ["books", "cars", "jobs"]


def page(host, topic, path=""):
    words = random.Random(host + path).sample(TOPICS[topic].split(), 6)
    fields = "".join(f"<label>{w} <input name={w}{path}></label>" for w in words[:3])
    html = f"<title>{topic}</title><p>{' '.join(words)}</p><form action=/find>{fields}</form>"
    return {"url": f"http://{host}.test/{path}", "html": html, "searchable": True}


def crawl(name, topics):
    return [page(f"{name}{at}", topic) for at, topic in enumerate(topics)]


def shelf(topic, numbers, folder=None):
    links = "".join(f"<a href=/{topic}/{n}>{topic}</a>" for n in range(12))
    html = f"<title>{topic}</title><p>{TOPICS[topic]}</p>{links}"
    return [{"url": f"http://shop.test/{folder or topic}/{n}", "html": html} for n in numbers]


@pytest.fixture(scope="module")
def seen(tmp_path_factory):
    store, seen = tmp_path_factory.mktemp("drift") / "store", {}
    with Daemon(store, "--no-auto-rebuild", "--workers", 1) as daemon:
        seen["empty"] = daemon.get("/v1/drift")
        daemon.post(crawl("old", USUAL * 30))
        daemon.post([p for topic in USUAL for p in shelf(topic, range(12))])
        daemon.rebuild()
        daemon.post(crawl("same", USUAL * 20) + shelf("books", range(20, 32)))
        daemon.post([page("burst", "ferries", f"p{n}") for n in range(4)])
        daemon.post(crawl("more", USUAL * 3))
        seen["steady"] = wait_for(lambda: counted(daemon, 160))
        daemon.post(crawl("new", ["books", "ferries", "cars"] * 20))
        daemon.post(shelf("ferries", range(12), folder="books/sea"))
        seen["drifting"] = wait_for(lambda: counted(daemon, 220))
        seen["metrics"] = daemon.get("/metrics")
    seen["words"] = formgrove("drift", "--data", store).stdout
    with Daemon(store, "--rebuild-growth", 1, "--workers", 1) as daemon:
        seen["restarted"] = daemon.get("/v1/drift")
        wait_for(lambda: daemon.get("/v1/drift")["episodes"][0]["rebuilt_in"])
        seen["rebuilt"] = daemon.get("/v1/drift")
        daemon.rebuild()
        wait_for(lambda: not daemon.get("/v1/drift")["drifting"])
        daemon.call("DELETE", "/v1/pages", url=seen["rebuilt"]["episodes"][0]["examples"][0])
        daemon.post(crawl("later", ["books", "ferries", "cars"] * 20))
        seen["over"] = wait_for(lambda: counted(daemon, 280))
        daemon.post(crawl("turned", ["cars"] * 40))
        seen["turned"] = wait_for(lambda: counted(daemon, 320))
    return seen


def counted(daemon, sources):
    drift = daemon.get("/v1/drift")
    return drift["series"] and drift["series"][-1]["sources"] == sources and drift


def test_a_steady_crawl_is_not_drifting_and_a_site_counts_once(seen):
    assert not seen["empty"]["drifting"]
    assert "too few sources" in seen["empty"]["summary"]
    assert (seen["steady"]["drifting"], seen["steady"]["episodes"]) == (False, [])


def test_a_new_topic_is_explained(seen):
    [episode] = seen["drifting"]["episodes"]
    assert seen["drifting"]["drifting"]
    assert episode["rising_terms"][0]["term"] == "ferries"
    assert episode["examples"]
    assert all(int(url[10:-6]) % 3 == 1 for url in episode["examples"])
    for said in "Drifting since", "Rising terms: ferries", episode["examples"][0]:
        assert said in seen["words"]
    assert "formgrove_drifting 1.0" in seen["metrics"]
    [share] = re.findall(r'measure\{measure="unassigned_share"\} (.+)', seen["metrics"])
    assert 0.15 < float(share) < 0.34


def test_the_metrics_show_an_alarm_s_evidence_after_a_burst_between_two_scrapes(daemon):
    daemon.post(crawl("old", USUAL * 30))
    daemon.rebuild()
    daemon.post(crawl("same", USUAL * 20))
    daemon.post(crawl("new", ["books", "ferries", "cars"] * 50))
    drift = wait_for(lambda: counted(daemon, 300))
    assert drift["drifting"]
    assert drift["series"][-1]["evidence"] < 1
    shown = re.findall(r"^formgrove_drift_evidence\S+ (.+)", daemon.get("/metrics"), re.MULTILINE)
    assert max(map(float, shown)) >= 1


def test_the_state_survives_a_restart(seen):
    for part in "drifting", "causes", "measures", "series", "sites":
        assert seen["restarted"][part] == seen["drifting"][part]


def test_drift_starts_the_rebuild_that_finds_the_topic(seen):
    change = seen["rebuilt"]["last_rebuild"]
    assert not seen["rebuilt"]["drifting"]
    assert seen["rebuilt"]["episodes"][0]["rebuilt_in"] == change["generation"]
    assert [(e["change"], "ferries" in e["label"]) for e in change["events"]] == [("born", True)]
    assert change["churn"] == 0
    assert [0 < moved["movement"] < 0.2 for moved in change["movements"]] == [True] * 3


def test_the_new_mix_becomes_normal_and_the_alarm_stays_on_record(seen):
    [before], [after] = seen["drifting"]["episodes"], seen["over"]["episodes"]
    assert (seen["over"]["drifting"], seen["over"]["causes"]) == (False, [])
    assert after["ended_at"]
    assert after["causes"] == before["causes"]
    assert before["examples"][0] not in after["examples"]


def test_a_turn_to_a_known_domain_names_it(seen):
    episode, _ = seen["turned"]["episodes"]
    [grown] = episode["domains"]
    assert "cars" in grown["label"]
    assert grown["before"] < 0.5 < grown["recent"]
    assert f"Domain {grown['domain']} ({grown['label']}) took" in " ".join(episode["causes"])


def test_pages_unlike_their_sections_lower_the_sites_fit(seen):
    fits = [[(s["site"], s["fit"]) for s in seen[when]["sites"]] for when in ("steady", "drifting")]
    assert fits == [[("shop.test", 1)], [("shop.test", 0.5)]]
