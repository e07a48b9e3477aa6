"""Sources as a directory lists them: once each, named, and outlasting one bad fetch."""

import itertools
import random

from sqlite_utils import Database

from formgrove.daemon.upkeep.checking import disagreements
from tests.daemon_process import Daemon

TEXT = "<p>Box kites, deltas and spare lines, sewn beside the beach since the seventies.</p>"


def page(url, action="/find", lang="en", day=1, body=TEXT, box='<input name="q" title="Search">'):
    form = f'<form action="{action}">{box}<button>Search</button></form>' if action else ""
    html = f'<html lang="{lang}"><title>Delta review | Kites</title>{body}{form}'
    return {"url": url, "html": html, "fetched_at": f"2025-03-{day:02}T00:00:00Z"}


def sources(daemon, **filters):
    assert not [*disagreements(Database(daemon.data / "formgrove.db"))]
    return daemon.get("/v1/sources", limit=1000, **filters)["sources"]


def test_copies_are_one_source_in_any_order_and_their_ids_lead_to_it(daemon):
    for n, order in enumerate(itertools.permutations(range(3))):
        site = f"kites{n}.example"
        copies = [
            page(f"https://{site}/welcome"),
            page(f"https://{site}/de/", "/de/find", "de", body=""),
            page(f"https://m.{site}/"),
        ]
        daemon.post([copies[at] for at in order])
        [source] = sources(daemon, site=site)
        assert (source["action"], source["language"]) == (f"https://{site}/find", "en")
        variants = [(copy["site"], copy["language"]) for copy in source["variants"]]
        assert variants == [(site, "de"), (f"m.{site}", "en")]
        ids = {source["id"], *(copy["id"] for copy in source["variants"])}
        assert len(ids) == 3
        assert {daemon.get(f"/v1/sources/{id_}")["id"] for id_ in ids} == {source["id"]}
    daemon.rebuild()
    daemon.post([{"url": "https://kites0.example/welcome", "status": 404}])
    assert len(sources(daemon)) == 6


def test_a_department_is_no_language_and_siblings_have_distinct_names(daemon):
    daemon.post([page("https://kites.example/a"), page("https://kites.example/it/", "/it/find")])
    found = sources(daemon)
    assert [source["name"] for source in found] == [
        "Kites: Search (/find)",
        "Kites: Search (/it/find)",
    ]
    assert {source["description"] for source in found} == {TEXT[3:-4]}


def test_an_outage_ends_no_source_in_either_order(daemon):
    for site, step in ("a.example", 1), ("b.example", -1):
        url = f"https://{site}/"
        outage = page(url, None, day=2, body="<h1>Wartungsarbeiten</h1><p>Gleich zurück.</p>")
        daemon.post([page(url), outage][::step])
        assert [s["last_seen"] for s in sources(daemon, site=site)] == ["2025-03-01T00:00:00Z"]
        daemon.post([{"url": url, "status": 503, "fetched_at": "2025-03-03T00:00:00Z"}])
        assert [s["last_status"] for s in sources(daemon, site=site)] == [503]
        assert not sources(daemon, site=site, seen_since="2025-03-02")
        daemon.post([page(url, day=4)])
        [source] = sources(daemon, site=site, seen_since="2025-03-02")
        assert source["last_status"] == 200
        daemon.post([page(url, None, day=5)])
        assert not sources(daemon, site=site)


def test_a_later_charset_counts_with_the_same_html(daemon):
    for day, charset in enumerate(("windows-1251", "utf-8", "koi8-r"), 1):
        daemon.post(
            [
                page("https://a.example/", day=day)
                | {"content_type": f"text/html; charset={charset}"}
            ]
        )
        assert sources(daemon, fields="true")[0]["charset"] == charset


def test_a_full_site_keeps_the_same_sources_in_any_order(tmp_path):
    pages = [page(f"https://host.example/{n}", f"/shop-{n}/find") for n in range(230)]
    pages.append(page("https://host.example/"))
    kept = []
    for seed in range(2):
        with Daemon(tmp_path / str(seed), "--no-auto-rebuild", "--workers", 1) as daemon:
            daemon.post(random.Random(seed).sample(pages, len(pages)))
            kept.append({source["action"] for source in sources(daemon)})
    assert kept[0] == kept[1]
    assert len(kept[0]) == 200
    assert "https://host.example/find" in kept[0]


def test_rejections_and_blocks_outlast_a_crawl_and_can_be_undone(daemon):
    def crawl(day):
        daemon.post([page(f"https://k{n}.example/{day}", day=day) for n in range(12)])

    crawl(1)
    daemon.rebuild()
    assert daemon.run("reject", "https://k0.example/1").stdout == "Source 1 is rejected.\n"
    assert daemon.run("block", "https://www.K1.example/x").returncode == 0
    crawl(2)
    daemon.rebuild()
    assert [source["id"] for source in sources(daemon)] == [*range(3, 13)]
    assert "k1.example" in daemon.run("edits").stdout
    assert "rejected" in daemon.run("source", 1).stderr
    assert not daemon.run("reject", 1, "--undo").stderr
    assert not daemon.run("block", "k1.example", "--undo").stderr
    assert [(s["id"], s["page_count"]) for s in sources(daemon)][:2] == [(1, 2), (2, 2)]
    assert "not rejected" in daemon.run("reject", 1, "--undo").stderr


def test_search_pages_and_tells_a_word_from_its_start(daemon):
    titles = ["Used cars", "Carnegie library", "Shopping guide", "St.Pölten", *["Kite"] * 3]
    records = [page(f"https://s{n}.example/") for n in range(len(titles))]
    daemon.post(
        [
            r | {"html": r["html"].replace("Delta review | Kites", t)}
            for r, t in zip(records, titles, strict=True)
        ]
    )
    for q, title in ("cars", "Used cars"), ("shoppi", "Shopping guide"), ("St.Pölten", "St.Pölten"):
        assert [s["title"] for s in daemon.get("/v1/search", q=q)["sources"]] == [title]
    first = daemon.get("/v1/search", q="kite", limit=2)
    rest = daemon.get("/v1/search", q="kite", limit=2, cursor=first["next_cursor"])
    assert [s["id"] for s in first["sources"] + rest["sources"]] == [5, 6, 7]
    assert rest["next_cursor"] is None
    assert daemon.get("/v1/search", q="https://s1.example/", by="meaning")["page"]["source"] == 2
