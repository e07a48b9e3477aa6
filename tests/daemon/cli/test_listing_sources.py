"""`sources`, `export`, `source` and `classify` say the same from a daemon as from its store."""

import csv
import json
import sqlite3
from contextlib import closing

import pytest
from click.testing import CliRunner

from formgrove.daemon.cli import main
from formgrove.daemon.cli.commands import export
from formgrove.daemon.client import paging
from formgrove.daemon.demo import sample_crawl
from formgrove.daemon.store.file.opening import open_for_writing
from tests.daemon.store.crawling import box, page, write
from tests.daemon_process import json_lines
from tests.streams import writers

GERMAN = {
    "url": "https://buecher.example/",
    "searchable": True,
    "html": """<html lang=de><title>Bücher</title><link rel=search href=/os.xml
    type=application/opensearchdescription+xml><p>Wir haben die Bücher, die Sie schon immer lesen
    wollten, und das ist noch nicht alles.<form method=post action=/suche><label>Titel <input name=t
    required></label><select name=fach multiple><option>Kunst<option selected value="a;=1">Recht
    </select><button>Suchen</button></form>""",
}


@pytest.fixture(scope="module", autouse=True)
def german_site(clustered):
    [clustered.german] = clustered.post([GERMAN])
    yield
    clustered.call("DELETE", "/v1/sites/buecher.example")


@pytest.fixture
def both(clustered, monkeypatch):
    """Run a command on the daemon and on its store, and give the output, which must be the same."""
    monkeypatch.setattr(paging, "_ROWS_PER_PART", 23)

    def run(*words):
        places = ("--url", clustered.url), ("--data", clustered.data)
        asked, read = (CliRunner().invoke(main, [*map(str, (*words, *p))]) for p in places)
        assert (asked.exit_code, read.exit_code) == (0, 0), asked.output + read.output
        assert asked.stdout == read.stdout
        return asked.stdout

    return run


def lines(text):
    return [json.loads(line) for line in text.splitlines()]


@pytest.mark.parametrize(
    ("name", "written", "value"),
    [
        ("kind", "Structured", "structured"),
        ("access", "POST", "post"),
        ("language", "DE-at", "de"),
        ("site", "https://WWW.Buecher.example/x", "buecher.example"),
    ],
)
def test_a_filter_means_the_same_everywhere(both, clustered, name, written, value):
    everything = clustered.get("/v1/sources", limit=1000)["sources"]
    wanted = [source for source in everything if source[name] == value]
    assert 0 < len(wanted) < len(everything)
    answer = clustered.get("/v1/sources", limit=1000, **{name: written})
    assert answer["sources"] == wanted
    assert json.loads(both("sources", f"--{name}", written, "--json")) == answer
    assert lines(both("export", "--sources", f"--{name}", written)) == wanted
    ids = [source["id"] for source in wanted]
    table = both("sources", f"--{name}", written).splitlines()
    assert [int(row.split()[0]) for row in table[1:]] == ids
    pages = clustered.get("/v1/assignments", limit=1000)["assignments"]
    assert lines(both("export", f"--{name}", written)) == [p for p in pages if p["source"] in ids]
    domain = clustered.get("/v1/domains")["domains"][0]["id"]
    members = clustered.get(f"/v1/domains/{domain}/sources", **{name: written})["sources"]
    assert members == [source for source in wanted if source["domain"] == domain]


def test_a_merged_domain_s_id_gives_its_successor(clustered):
    first, second, *_ = clustered.get("/v1/domains")["domains"]
    clustered.call("PUT", f"/v1/domains/{first['id']}/merge", {"into": second["id"]})
    found = clustered.get("/v1/sources", domain=first["id"], limit=1000)["sources"]
    clustered.call("DELETE", f"/v1/domains/{first['id']}/merge")
    assert [source["domain"] for source in found] == [second["id"]] * (
        first["size"] + second["size"]
    )


@pytest.mark.parametrize(
    ("name", "value", "status", "cause"),
    [
        ("access", "ftp", 400, "not one of url, post, session, script"),
        ("language", "german", 400, "ISO 639-1"),
        ("since", "01/02/2025", 400, "ambiguous"),
        ("domain", 999, 404, "no domain 999"),
    ],
)
def test_a_bad_filter_is_refused_with_its_cause(clustered, name, value, status, cause):
    for path in "/v1/sources", "/v1/assignments":
        refused, _, answer = clustered.request("GET", path, **{name: value})
        assert refused == status and cause in answer["error"]
    done = CliRunner().invoke(
        main, ["export", f"--{name}={value}", "--format=csv", "--url", clustered.url]
    )
    assert done.exit_code and not done.stdout and str(value) in done.stderr


def test_fields_are_added_after_the_other_columns_and_keep_their_values(both, clustered):
    detail = clustered.get(f"/v1/sources/{clustered.german['source']}")
    flags = "export", "--sources", "--language", "de"
    [row] = lines(both(*flags, "--fields"))
    assert row == {
        key: detail[key]
        for key in detail.keys() - {"pages", "generation", "nearest_domains", "curl"}
    }
    [plain], [full] = (
        csv.DictReader(both(*flags, "--format=csv", *more).splitlines())
        for more in ([], ["--fields"])
    )
    assert list(full) == [
        *[*plain][:-8],
        "method",
        "enctype",
        "charset",
        "opensearch",
        "fields",
        *[*plain][-8:],
    ]
    assert json.loads(full["fields"]) == detail["fields"] and ";=" not in full["fields"]


def test_the_settings_of_other_commands_leave_an_export_as_it_was(
    both, clustered, closed_url, tmp_path
):
    config = tmp_path / "formgrove.toml"
    config.write_text(f'fields = "url=link"\ndata = "{clustered.data}"')
    variables = {"FORMGROVE_URL": closed_url, "FORMGROVE_FIELDS": "url=link"}
    done = CliRunner().invoke(main, ["export", "--sources", "--config", config], env=variables)
    assert done.stdout == both("export", "--sources")


@pytest.mark.parametrize("flags", [[], ["--sources"]])
def test_a_paused_export_holds_no_snapshot(tmp_path, monkeypatch, flags):
    busy = []

    def print_slowly(rows):
        for number, _ in enumerate(rows):
            write(db, page("https://a.example/0", f"Fetch {number}", box("/0/find")))
            busy.append(other.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0])

    monkeypatch.setattr(export, "print_json_lines", print_slowly)
    monkeypatch.setattr(paging, "_ROWS_PER_PART", 2)
    with (
        open_for_writing(tmp_path) as db,
        closing(sqlite3.connect(tmp_path / "formgrove.db", timeout=0)) as other,
    ):
        write(db, *(page(f"https://a.example/{n}", form=box(f"/{n}/find")) for n in range(3)))
        CliRunner().invoke(main, ["export", "--data", tmp_path, *flags])
    assert busy == [0, 0, 0]


def test_source_and_lookup_say_how_to_query_it(both, clustered):
    text = both("source", clustered.german["source"])
    for fact in "a POST will do", "x-www-form-urlencoded", "text, required", "multiple", "a;=1":
        assert fact in text
    assert "https://buecher.example/os.xml" in text
    assert "https://buecher.example/os.xml" in both("lookup", GERMAN["url"])


def test_classify_reads_any_format_and_stores_nothing(both, clustered, tmp_path):
    known = next(record for record in sample_crawl() if record["url"].endswith("/find"))
    copies = [(f"https://copy{n}.example/", known["html"]) for n in range(5)]
    (tmp_path / "a.warc.gz").write_bytes(writers.wget_warc(copies))
    (tmp_path / "b.jsonl").write_bytes(json_lines([known, {"url": "ftp://x", "html": "x"}]))
    before = clustered.get("/v1/status")
    *new, stored, rejected = json.loads(both("classify", tmp_path, "--json"))["results"]
    assert stored == clustered.get("/v1/pages", url=known["url"]) | {"status": "unchanged"}
    assert [(r["source"], r["domain"]) for r in new] == [(None, stored["domain"])] * 5
    assert rejected["position"].endswith("b.jsonl, line 2")
    table = CliRunner().invoke(main, ["classify", str(tmp_path), "--url", clustered.url]).stdout
    assert table.splitlines()[1].split()[:4] == [
        copies[0][0],
        "new",
        "domain",
        str(stored["domain"]),
    ]
    assert clustered.get("/v1/status") == before


def test_changes_follows_sources(both, clustered):
    done = CliRunner().invoke(main, ["changes", "--sources", "--url", clustered.url])
    held = {c["id"]: c["url_template"] for c in lines(done.stdout) if not c["removed"]}
    assert held == {s["id"]: s["url_template"] for s in lines(both("export", "--sources"))}
