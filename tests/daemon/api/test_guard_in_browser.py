"""A page of another origin, in a real browser, against a daemon with no token."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from tests.daemon.api.access import TOKEN, bearer

PAGE = {"url": "https://from-a-browser.example/", "html": "<p>Sent by a page"}
POST = {"method": "POST", "body": json.dumps(PAGE)}
FETCH = "([url, options]) => fetch(url, options).then(answer => answer.status, () => 'blocked')"


class BlankPage(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(200)
        self.send_header("Content-Type", "text/html")
        self.end_headers()


@pytest.fixture(scope="module")
def other_port():
    with ThreadingHTTPServer(("127.0.0.1", 0), BlankPage) as server:
        threading.Thread(target=server.serve_forever, args=(0.05,)).start()
        yield server.server_port
        server.shutdown()


@pytest.fixture
def page(browser):
    # With the daemon's own policy in force, its JSON pages could not stand in for one that fetches.
    with browser.new_context(bypass_csp=True) as context:
        yield context.new_page()


@pytest.mark.parametrize("host", ["127.0.0.1", "elsewhere.test"])
def test_another_origin_can_neither_read_nor_write(served, page, other_port, host):
    page.goto(f"http://{host}:{other_port}/")
    assert page.evaluate(FETCH, ["/", {}]) == 200
    assert page.evaluate(FETCH, [f"{served.url}/v1/domains", {}]) == "blocked"
    page.evaluate(FETCH, [f"{served.url}/v1/pages", POST | {"mode": "no-cors"}])

    with page.expect_event("framenavigated") as framed:
        page.set_content(f'<iframe src="{served.url}/healthz"></iframe>')
    assert framed.value.url.startswith("chrome-error:")

    # As plain text, this form's one field is a valid record.
    name = json.dumps(PAGE | {"padding": ""}).removesuffix('"}')
    page.set_content(
        f'<form method=post enctype=text/plain action="{served.url}/v1/pages">'
        f"<input name='{name}' value='\"}}'><button>Send</button></form>"
    )
    with page.expect_navigation() as sent:
        page.click("button")
    assert sent.value.status == 403
    assert served.request("GET", "/v1/pages", url=PAGE["url"])[0] == 404


def test_a_name_that_was_pointed_at_the_daemon_gets_nothing(served, page):
    assert page.goto(served.url.replace("127.0.0.1", "rebound.test") + "/healthz").status == 403
    assert page.evaluate(FETCH, ["/v1/domains", {}]) == 403
    assert page.evaluate(FETCH, ["/v1/pages", POST]) == 403


def test_a_link_leads_to_an_open_route_whose_page_can_then_use_a_token(guarded, page, other_port):
    page.goto(f"http://localhost:{other_port}/")
    page.set_content(f'<a href="{guarded.url}/healthz">Formgrove</a>')
    with page.expect_navigation() as followed:
        page.click("a")
    assert followed.value.status == 200
    assert page.evaluate(FETCH, ["/v1/pages", POST]) == 401
    assert page.evaluate(FETCH, ["/v1/pages", POST | {"headers": bearer(TOKEN)}]) == 200
