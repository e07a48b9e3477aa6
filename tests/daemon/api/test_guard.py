import json
import re
import socket
from types import SimpleNamespace
from urllib.parse import urlsplit

import pytest
from aiohttp.test_utils import make_mocked_request

from formgrove.daemon.api.app import routes
from formgrove.daemon.api.operations import get_readiness
from formgrove.daemon.settings import Settings
from tests.daemon.api.access import READ_TOKEN, TOKEN, bearer
from tests.daemon_process import json_lines

PAGE = {"url": "https://guarded.example/", "html": "<p>Guarded"}
LINK = {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Mode": "navigate", "Sec-Fetch-Dest": "document"}


def status_of(daemon, method, path, headers=None):
    body = None if method == "GET" else PAGE
    return daemon.request(method, re.sub(r"{\w+}", "1", path), body, headers)[0]


def test_every_route_but_the_health_checks_needs_a_token(guarded):
    for headers in ({}, bearer(TOKEN[:-1]), bearer(TOKEN + "é"), {"Authorization": TOKEN}):
        let_in = {r.path for r in routes if status_of(guarded, r.method, r.path, headers) != 401}
        assert let_in == {"/healthz", "/readyz"}
    status, headers, _ = guarded.request("GET", "/nowhere")
    assert (status, headers["WWW-Authenticate"]) == (401, "Bearer")
    assert status_of(guarded, "POST", "/v1/pages", {"Authorization": f"bearer {TOKEN}"}) == 200


def test_the_read_only_token_gets_and_classifies(guarded):
    for route in routes:
        status = status_of(guarded, route.method, route.path, bearer(READ_TOKEN))
        only_ask = "/v1/classify", "/v1/domains/{id}/queries", "/v1/links/score"
        reads = route.method == "GET" or route.path in only_ask
        assert status in ((200, 400, 404) if reads else (403,)), route.path


@pytest.mark.parametrize(("headers", "shown"), [({}, []), (bearer(READ_TOKEN), ["disk full"])])
def test_readiness_gives_its_causes_only_for_a_token(headers, shown, tmp_path):
    settings = Settings(data=tmp_path, token=TOKEN, read_token=READ_TOKEN)
    engine = SimpleNamespace(settings=settings, problems=lambda: ["disk full"])
    with pytest.raises(StopIteration) as done:
        get_readiness(engine, make_mocked_request("GET", "/readyz", headers)).send(None)
    response = done.value.value
    assert (response.status, json.loads(response.body)) == (503, {"ok": False, "problems": shown})


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Host": "LOCALHOST:9000"}, 200),
        ({"Host": "[::1]:8420"}, 200),
        ({"Host": "127.0.0.2"}, 200),
        ({"Host": "localhost:1", "Origin": "http://localhost:1"}, 200),
        ({"Sec-Fetch-Site": "none"}, 200),
        ({"Host": "rebound.example", "Sec-Fetch-Site": "same-origin"}, 403),
        ({"Host": "rebound.example", "X-Forwarded-Host": "localhost"}, 403),
        ({"Host": "127.0.0.1.rebound.example"}, 403),
        ({"Host": "localhost.rebound.example"}, 403),
        ({"Host": "0.0.0.0:8420"}, 403),
        ({"Host": "localhost:1", "Origin": "http://localhost:2"}, 403),
        ({"Origin": "null"}, 403),
        ({"Sec-Fetch-Site": "same-site"}, 403),
        (LINK, 403),
    ],
    ids=str,
)
def test_with_no_token_only_its_own_origin_is_let_in(served, headers, status):
    for method, path in (("GET", "/v1/status"), ("POST", "/v1/classify")):
        assert status_of(served, method, path, headers) == status


def test_only_a_link_leads_from_another_site_to_an_open_route(served):
    assert status_of(served, "GET", "/healthz", LINK) == 200
    assert status_of(served, "GET", "/healthz", LINK | {"Sec-Fetch-Dest": "iframe"}) == 403


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Host": "forms.example"}, 200),
        ({"Host": "forms.example", "Origin": "https://forms.example"}, 200),
        ({"X-Forwarded-Host": "forms.example", "Origin": "http://forms.example"}, 200),
        ({"Origin": "https://forms.example", "Sec-Fetch-Site": "same-origin"}, 200),
        ({"Host": "forms.example", "Origin": "https://other.example"}, 403),
    ],
    ids=str,
)
def test_with_a_token_a_proxy_may_have_any_name(guarded, headers, status):
    assert status_of(guarded, "POST", "/v1/pages", bearer(TOKEN) | headers) == status


def test_every_answer_forbids_sniffing_and_framing_and_none_allows_an_origin(served):
    preflight = {"Origin": "http://localhost:1", "Access-Control-Request-Method": "POST"}
    for request in (("GET", "/metrics"), ("GET", "/no"), ("OPTIONS", "/v1/pages", None, preflight)):
        headers = served.request(*request)[1]
        assert headers["X-Content-Type-Options"] == "nosniff"
        assert "frame-ancestors 'none'" in headers["Content-Security-Policy"]
        assert not any(name.lower().startswith("access-control") for name in headers)


def test_commands_send_the_token(guarded, tmp_path):
    lines = json_lines([PAGE])
    assert "needs a token" in guarded.run("status").stderr
    assert "sources" in guarded.run("status", env={"FORMGROVE_TOKEN": READ_TOKEN}).stdout
    assert "read-only" in guarded.run("feed", "--token", READ_TOKEN, stdin=lines).stderr
    (tmp_path / "token").write_text(TOKEN)
    weaker = {"FORMGROVE_TOKEN": READ_TOKEN}
    fed = guarded.run("feed", "--token-file", tmp_path / "token", stdin=lines, env=weaker)
    assert fed.returncode == 0, fed.stderr


def test_no_answer_repeats_the_password_of_a_crawled_url(guarded):
    urls = [
        "https://me:hunter2@secret.example/",
        "ftp://me:hunter2@secret.example/",
        "https://me:hunter2/x@secret.example/",
        "https://hunter2@bad host/",
        f"ftp://me:hunter2{'x' * 3000}@secret.example/",
        "me:hunter2@secret.example",
    ]
    records = [r for url in urls for r in (PAGE | {"url": url}, {"url": url})]
    records += [PAGE | {"status": 301, "location": urls[0]}]

    def ask(method, path, body=None, **query):
        return guarded.request(method, path, body, bearer(TOKEN), **query)[2]

    answers = [ask("POST", "/v1/pages", records), ask("GET", "/v1/dead-letters")]
    assert answers[0]["results"][0]["url"] == "https://secret.example/"
    assert answers[0]["results"][2]["url"] == "ftp://***@secret.example/"
    answers += [ask("GET", "/v1/pages", url=url + "absent") for url in urls]
    answers += [ask("GET", "/v1/sources", site=url) for url in urls]
    assert "hunter2" not in json.dumps(answers)


def test_a_malformed_request_s_token_stays_out_of_the_log(guarded):
    with socket.create_connection(("127.0.0.1", urlsplit(guarded.url).port)) as connection:
        connection.sendall(f"GET / HTTP/1.1\r\nAuthorization: Bearer {TOKEN}\0\r\n\r\n".encode())
        assert b" 400 " in connection.recv(100)
    assert TOKEN not in guarded.log
