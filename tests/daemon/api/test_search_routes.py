"""Search, the newest sources, and the map of domains."""

import json
import math

import pytest

URL = "https://www.zithers.example/find?lang=fr"
FORM = "<form><label>Épaisseur <input name=a></label><label>Luthier <input name=b></label></form>"


def found(daemon, q):
    return [source["url"] for source in daemon.get("/v1/search", q=q)["sources"]]


def test_a_source_is_found_from_its_arrival_until_it_goes(served):
    record = {"url": URL, "html": f"<meta charset=utf-8><title>Dulcimers</title>{FORM}"}
    served.post([record | {"searchable": True}])
    for q in ["zithers", "DULCIMER", "dulc", "epaisseur luthiers", "luthier -", URL]:
        assert found(served, q) == [URL], q
    assert found(served, "luthier submarine") == found(served, "luthier OR dulcimer") == []
    answer = served.get("/v1/search", q=" zithers.example/find?lang=fr ")
    assert answer["page"]["url"] == URL
    assert [site["site"] for site in answer["sites"]] == ["zithers.example"]
    assert URL in served.run("search", "luthier").stdout
    assert served.get("/v1/sources", order="newest", limit=1)["sources"][0]["title"] == "Dulcimers"

    served.post([record | {"status": 410}])
    answer = served.get("/v1/search", q="zithers")
    assert answer["sources"] == answer["sites"] == []
    served.post([{"url": URL, "html": f"<title>Lyres</title>{FORM}", "searchable": True}])
    assert found(served, "lyre") == [URL]
    served.call("DELETE", "/v1/pages", url=URL)
    assert found(served, "lyre") == []


def test_the_index_follows_the_page_that_a_source_shows(served):
    form = "<form action=/find><input name=q></form>"
    urls = ["https://follows.example/", "https://follows.example/deep/page"]
    for url, title in zip(urls[::-1], ["Ocarinas", "Theremins"], strict=True):
        served.post([{"url": url, "html": f"<title>{title}</title>{form}", "searchable": True}])
    for _ in urls:
        [shown] = served.get("/v1/sources", site="follows.example")["sources"]
        other = ({"Ocarinas", "Theremins"} - {shown["title"]}).pop()
        assert (found(served, shown["title"]), found(served, other)) == ([shown["url"]], [])
        served.call("DELETE", "/v1/pages", url=shown["url"])
        assert not served.get("/v1/search", q=shown["title"])["pages"]


def test_words_are_found_inside_chinese_and_japanese_text(served):
    url, title = "https://toshokan.example/", "東京図書館の蔵書検索"
    served.post([{"url": url, "html": f"<title>{title}</title>{FORM}", "searchable": True}])
    for q in ["図書館", "蔵書", "館", "東京 検索"]:
        assert found(served, q) == [url], q
    assert [page["title"] for page in served.get("/v1/search", q="図書館")["pages"]] == [title]
    assert found(served, "図館") == []
    served.call("DELETE", "/v1/pages", url=url)


@pytest.mark.parametrize(
    ("title", "q", "is_found"),
    [
        ("\uff2a\uff21\uff2c国内線", "jal", True),
        ("\uff8e\uff83\uff99", "ホテル", True),
        ("Βιβλιοθήκη", "ΒΙΒΛΙΟΘΗΚΗ", True),
        ("Straßenbahn", "strassenbahn", True),
        ("Đà Nẵng Łódź", "da nang lodz", True),
        ("Ёлочные", "елочные", True),
        ("Kitapları", "KİTAPLARI", True),
        ("مَكْتَبَة", "مكتبة", True),
        ("Donau&shy;dampf", "Donaudampf", True),
        ("서울도서관", "\u1103\u1169\u1109\u1165", True),
        ("Release 15.4", "15.4", True),
        ("ข่าววันนี้", "ข่าว", True),
        ("ข่าว", "ข้าว", False),
        ("किताब", "किताब", True),
        ("किताब", "कुतुब", False),
    ],
)
def test_spellings_of_a_word_match_and_other_words_do_not(served, title, q, is_found):
    url = "https://spelling.example/"
    html = f"<title>{title}</title>{FORM}<!-- {q} -->"
    served.post([{"url": url, "html": html, "searchable": True}])
    try:
        assert (url in found(served, q)) == is_found
    finally:
        served.call("DELETE", "/v1/pages", url=url)


@pytest.mark.parametrize(
    "q", ["", " ", '"', 'zq" OR "', "*", "NEAR(zq", "title:zq", "^zq", "%", "zq\0", "http://[", "_"]
)
def test_what_is_typed_stays_text(served, q):
    assert found(served, q) == []


def test_too_many_words_are_refused(served):
    status, _, answer = served.request("GET", "/v1/search", q=" ".join(map(str, range(33))))
    assert (status, answer) == (400, {"error": "a search has at most 32 words"})


def test_a_domain_is_found_by_its_label(served):
    domain = served.get("/v1/domains")["domains"][-1]
    answer = json.loads(served.run("search", domain["label"].upper(), "--json").stdout)
    assert answer["domains"][0] == domain


def test_the_newest_sources_are_the_oldest_reversed(served):
    newest, cursor = [], ""
    while cursor is not None:
        part = served.get("/v1/sources", order="newest", limit=17, cursor=cursor)
        newest, cursor = newest + part["sources"], part["next_cursor"]
    assert len(newest) > 17
    assert newest[::-1] == served.get("/v1/sources", limit=1000)["sources"]


def test_the_map_has_every_domain_apart_from_the_others(served):
    mapped, listed = served.get("/v1/domains/map")["domains"], served.get("/v1/domains")["domains"]
    assert [(d["id"], d["size"]) for d in mapped] == [(d["id"], d["size"]) for d in listed]
    near = {(d["id"], n["id"]): n["similarity"] for d in mapped for n in d["neighbours"]}
    assert near
    assert all(a != b and 0 < s < 1 and near.get((b, a), s) == s for (a, b), s in near.items())
    spots = [(d["x"], d["y"]) for d in mapped]
    assert all(0 <= value <= 1 for spot in spots for value in spot)
    assert min(math.dist(a, b) for i, a in enumerate(spots) for b in spots[:i]) > 0.05
