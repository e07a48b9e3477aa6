"""One daemon with the real model, on made-up pages in four languages. Tests add to its store."""

import json

import pytest

from tests.daemon_process import WITH_MODEL, Daemon, formgrove, json_lines, wait_for
from tests.multilingual import TOPICS, crawl, page

ENCODED = "formgrove_encoded_sources_total"


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    store = tmp_path_factory.mktemp("meaning") / "store"
    with Daemon(store, "--no-auto-rebuild", "--workers", 1, env=WITH_MODEL) as daemon:
        daemon.post(crawl())
        daemon.rebuild()  # It must wait for the model and the backlog.
        daemon.domain_of = {topic: look_up(daemon, page(topic, "en"))["domain"] for topic in TOPICS}
        daemon.first_domains = daemon.get("/v1/domains")["domains"]
        yield daemon
    assert "Traceback" not in daemon.log


def look_up(daemon, record):
    return daemon.get("/v1/pages", url=record["url"])


def metric(daemon, name):
    [line] = [line for line in daemon.get("/metrics").splitlines() if line.startswith(f"{name} ")]
    return float(line.split()[1])


def settle(daemon):
    wait_for(lambda: not daemon.get("/v1/status")["meaning"]["backlog"])


def test_domains_are_topics_with_a_mix_of_languages(served):
    mixes = [domain["languages"] for domain in served.first_domains]
    assert mixes == [{"de": 3, "en": 3, "es": 3, "ru": 3}] * 3
    assert len(set(served.domain_of.values())) == 3
    labels = {domain["id"]: domain["label"] for domain in served.first_domains}
    assert labels[served.domain_of["universities"]] == "Universities"
    source = served.get(f"/v1/sources/{look_up(served, page('cars', 'ru'))['source']}")
    assert (source["language"], source["provisional"]) == ("ru", False)


def test_a_small_post_waits_for_its_meaning_and_is_explained(served):
    settle(served)
    [result] = served.post([page("recipes", "ru", 20)])
    assert (result["domain"], result["provisional"]) == (served.domain_of["recipes"], False)
    members = [served.get(f"/v1/sources/{id_}") for id_ in result["nearest_members"]]
    assert [member["domain"] for member in members] == [result["domain"]] * 3
    events = served.get(f"/v1/sources/{result['source']}/history")["events"]
    assert [event["cause"] for event in events] == ["arrival", "meaning"]


def test_bulk_is_provisional_and_the_feed_carries_the_correction(served):
    settle(served)
    records = crawl(["cars"], [30, 31])
    assert {result["provisional"] for result in served.post(records)} == {True}
    settle(served)

    def corrected():
        feed = {change["url"]: change for change in served.get("/v1/changes")["changes"]}
        changes = [feed.get(record["url"], {}) for record in records]
        return {(c.get("domain"), c.get("provisional")) for c in changes} == expected

    expected = {(served.domain_of["cars"], False)}
    wait_for(corrected)


def test_classifying_uses_meaning_and_stores_nothing(served):
    record = page("universities", "es", 40)
    [result] = served.call("POST", "/v1/classify", [record])["results"]
    assert (result["domain"], result["provisional"]) == (served.domain_of["universities"], False)
    assert result["nearest_members"]
    assert served.request("GET", "/v1/pages", url=record["url"])[0] == 404


def test_the_classify_command_uses_meaning_however_many_pages_it_has(served):
    lines = json_lines(page("cars", "ru", number) for number in range(41, 47))
    asked = served.run("classify", "--json", stdin=lines).stdout
    assert asked == formgrove("classify", "--json", "--data", served.data, stdin=lines).stdout
    found = [(r["domain"], r["provisional"]) for r in json.loads(asked)["results"]]
    assert found == [(served.domain_of["cars"], False)] * 6


def test_a_page_that_changes_no_source_costs_no_encoding(served):
    home = page("recipes", "de", 50)
    served.post([home])
    settle(served)
    inner = [page("recipes", "de", url=f"{home['url']}rezept/{n}") for n in range(30)]
    # The first few lend their titles, and the source keeps its meaning until those are encoded.
    assert {result["provisional"] for result in served.post(inner[:7])} == {False}
    settle(served)
    before, inner = metric(served, ENCODED), inner[7:]
    results = served.post([*inner, home | {"html": home["html"] + "<!-- again -->"}])
    assert {(result["status"], result["provisional"]) for result in results} == {("stored", False)}
    settle(served)
    assert metric(served, ENCODED) == before


def test_a_recrawl_with_other_text_is_assigned_again_at_once(served):
    settle(served)
    old = page("recipes", "en", 60)
    [before] = served.post([old])
    [after] = served.post([page("cars", "es", url=old["url"])])
    assert (after["source"], after["domain"]) == (before["source"], served.domain_of["cars"])
    source = served.get(f"/v1/sources/{after['source']}")
    assert (source["language"], source["provisional"]) == ("es", False)
    [stray] = served.post([page("football", "es", url=old["url"])])
    assert stray["state"] == "no_fit"
    events = served.get(f"/v1/sources/{after['source']}/history")["events"]
    assert {event["cause"] for event in events[2:]} == {"recrawl"}


def test_a_source_that_loses_its_front_page_takes_its_meaning_from_the_next(served):
    home = page("recipes", "en", 70)
    inner = page("universities", "de", url=f"{home['url']}inner")
    served.post([home, inner])
    served.call("DELETE", "/v1/pages", url=home["url"])
    settle(served)
    source = served.get(f"/v1/sources/{look_up(served, inner)['source']}")
    assert (source["domain"], source["language"]) == (served.domain_of["universities"], "de")


@pytest.mark.parametrize("query", ["Higher education", "高等教育"])
def test_search_by_meaning_crosses_languages(served, query):
    found = served.get("/v1/search", q=query, by="meaning", limit=12)
    assert [domain["id"] for domain in found["domains"]] == [served.domain_of["universities"]]
    assert len({source["language"] for source in found["sources"]}) == 4
    similarities = [source["similarity"] for source in found["sources"]]
    assert similarities == sorted(similarities, reverse=True)
    assert served.get("/v1/search", q=query)["sources"] == []


def test_a_store_is_searched_by_meaning_with_no_daemon_too(served):
    settle(served)
    arguments = "search", "--by", "meaning", "--json", "--limit", 5, "Gebrauchtwagen"
    asked, read = served.run(*arguments), formgrove(*arguments, "--data", served.data)
    for done in asked, read:
        assert {s["domain"] for s in json.loads(done.stdout)["sources"]} == {
            served.domain_of["cars"]
        }
    nearest = json.loads(asked.stdout)["sources"][0]["similarity"]
    assert f"similarity {nearest:.2f}" in served.run(*arguments[:3], arguments[-1]).stdout


@pytest.mark.parametrize("query", [{"q": " "}, {"q": "x" * 1001}, {"q": "x", "by": "magic"}])
def test_a_bad_search_is_refused(served, query):
    assert served.request("GET", "/v1/search", **{"by": "meaning"} | query)[0] == 400


def test_similar_sources_are_of_other_sites_and_never_deleted_ones(served):
    home = page("recipes", "es", 80)
    twin = home | {"url": f"{home['url']}2", "html": home["html"].replace("/find", "/other")}
    mirror = home | {"url": "https://mirror.example/"}
    first, _, copy = served.post([home, twin, mirror])
    settle(served)
    path = f"/v1/sources/{first['source']}/similar"
    similar = served.get(path)["sources"]
    assert (similar[0]["id"], round(similar[0]["similarity"], 2)) == (copy["source"], 1)
    assert first["site"] not in {source["site"] for source in similar}
    assert "mirror.example" in served.run("similar", first["source"]).stdout
    served.call("DELETE", "/v1/pages", url=mirror["url"])
    assert served.get(path, limit=9)["sources"] == similar[1:]
    assert served.request("GET", f"/v1/sources/{copy['source']}/similar")[0] == 404


def test_one_sites_many_forms_do_not_fill_a_search(served):
    form = '<form action="/find{}" role="search"><input type="search" name="q"></form>'.format
    url = "https://kicker.example/"
    served.post([page("football", "de", url=f"{url}{n}", form=form(n)) for n in range(6)])
    settle(served)
    found = served.get("/v1/search", q="Fußball", by="meaning", limit=6)["sources"]
    assert [source["site"] for source in found].count("kicker.example") == 2
    served.call("DELETE", "/v1/sites/kicker.example")


def test_a_topic_is_declared_by_name_and_only_such_a_domain_is_listed_empty(served):
    assert "Cooking, has" in served.run("declare", "--name", "Cooking").stdout
    assert look_up(served, page("recipes", "ru"))["domain_label"] == "Cooking"
    assert served.get(f"/v1/domains/{served.domain_of['recipes']}")["size"] == 0
    cooking = look_up(served, page("recipes", "ru"))["domain"]
    empty = served.call("POST", "/v1/domains", {"name": "Astronomy"}, wait="true")
    assert (empty["size"], empty["declared"]) == (0, True)
    for source in served.get(f"/v1/domains/{served.domain_of['universities']}/sources")["sources"]:
        served.call("DELETE", f"/v1/sites/{source['site']}")
    listed = {domain["id"]: domain["size"] for domain in served.get("/v1/domains")["domains"]}
    assert listed.keys() == {cooking, empty["id"], served.domain_of["cars"]}
