"""`formgrove.Client`, on the daemon that the commands' tests share."""

import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from typing import is_typeddict

import pytest

import formgrove
from formgrove.daemon.answers import assignments, attributes, changes, domains, sources
from formgrove.daemon.client import paging, rows
from tests.daemon.store.test_source_unions import form


@pytest.fixture
def client(clustered, monkeypatch):
    monkeypatch.setattr(paging, "_ROWS_PER_PART", 23)
    return formgrove.Client(clustered.url)


def test_each_row_s_type_has_the_keys_of_its_answer():
    modules = assignments, attributes, changes, domains, sources
    answers = {name: value for module in modules for name, value in vars(module).items()}
    for name, row in vars(rows).items():
        if is_typeddict(row) and not name.startswith("_"):
            assert row.__annotations__.keys() == set(answers[name].__struct_fields__), name


def test_its_rows_are_the_routes_json_however_many_parts_they_come_in(client, clustered):
    everything = clustered.get("/v1/sources", limit=1000)["sources"]
    assert list(client.sources()) == everything and len(everything) > 2 * 23
    [domain, *_] = listed = client.domains()
    assert listed == clustered.get("/v1/domains")["domains"]
    [source, *_] = members = list(client.sources(domain=domain["id"], fields=True, site=None))
    assert len(members) == domain["size"]
    assert source.items() < client.source(source["id"]).items() and source["fields"]
    assert client.lookup(source["url"]) in client.pages(site=source["site"])
    assert client.search(source["url"])[0]["id"] == source["id"]


def test_it_classifies_posts_and_follows(client, clustered):
    new_pages, new_sources = (
        f("now", follow=True) for f in (client.changes, client.source_changes)
    )
    records = [{"url": f"https://client.example/{n}", "html": form()} for n in range(6)]
    records[1] = formgrove.CrawlRecord(url=records[1]["url"], html=form().encode())
    records[4] = formgrove.BadRecord(reason="unreadable", position="line 5", raw=b"")
    statuses = ["unchanged"] * 4 + ["rejected", "unchanged"]
    assert [(r["status"], r["source"]) for r in client.classify(records)] == [
        (s, None) for s in statuses
    ]
    assert not list(client.pages(site="client.example"))
    [first, *_, last] = client.post(iter(records))
    assert (last["status"], last["source"]) == ("stored", first["source"])
    assert any(change["url"] == last["url"] for change in new_pages)
    change = next(change for change in new_sources if change["site"] == "client.example")
    assert change["url_template"] == "https://client.example/find?q={searchTerms}"
    clustered.call("DELETE", "/v1/sites/client.example")
    later = client.source_changes(change["cursor"])
    assert [(each["id"], each["removed"]) for each in later] == [(change["id"], True)]


def test_a_mistake_raises_with_its_cause(client, closed_url):
    for ask, status, cause in [
        (lambda: client.source(10**6), 404, "no source 1000000"),
        (lambda: list(client.sources(access="ftp")), 400, "not one of url, post"),
        (formgrove.Client(closed_url).domains, 0, "no daemon answers"),
    ]:
        with pytest.raises(formgrove.ClientError, match=cause) as caught:
            ask()
        assert caught.value.http_status == status
    with pytest.raises(TypeError, match="no filter 'lang'"):
        client.sources(lang="de")
    with pytest.raises(TypeError, match="list of records"):
        client.post({"url": "https://client.example/", "html": ""})


def test_it_waits_out_429_when_reading_too_and_sends_its_token():
    statuses, tokens = [429, 429, 200], set()

    class Busy(BaseHTTPRequestHandler):
        def do_GET(self):
            tokens.add(self.headers["Authorization"])
            self.send_response(statuses.pop(0))
            self.send_header("Retry-After", "0")
            self.end_headers()
            self.wfile.write(json.dumps({"domains": [], "unassigned": 0, "generation": 0}).encode())

    with HTTPServer(("127.0.0.1", 0), Busy) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        assert formgrove.Client(f"127.0.0.1:{server.server_port}", "secret\n").domains() == []
        server.shutdown()
    assert (statuses, tokens) == ([], {"Bearer secret"})
