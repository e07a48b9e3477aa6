"""Requests that are really sent, to a site on loopback that says what it understood."""

import json
import secrets
import subprocess
import threading
import urllib.request
from email import message_from_bytes
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl

import pytest

import formgrove
from tests.daemon_process import OPENER, Daemon

AUTHOR = "Толстой & 'сын' $(id) 100%"
BOXES = '<input name="author" title="Author"><input name="title" title="Title">'
BY = '<select name="by"><option value="t">Title<option value="a">Author</select>'
FORMS = {
    "get": ("", BOXES),
    "post": ('method="post"', BOXES),
    "multipart": ('method="post" enctype="multipart/form-data"', BOXES),
    "legacy": ('method="post"', BOXES),
    "legacy-multipart": ('method="post" enctype="multipart/form-data"', BOXES),
    "session": ('method="post"', BOXES + '<input type="hidden" name="csrf_token" value="TOKEN">'),
    "box": ("", '<input name="q">'),
    "menu": ("", '<input name="q">' + BY),
}


class Site(BaseHTTPRequestHandler):
    token = ""

    def do_GET(self):
        if self.path.endswith("/page"):
            Site.token = secrets.token_hex(16)
            name = self.path.split("/")[1]
            form = '<title>Books</title><form action="find" {}>{}<button>Search</button></form>'
            self.reply(form.format(*FORMS[name]).replace("TOKEN", Site.token))
        else:
            self.reply(json.dumps(dict(parse_qsl(self.path.partition("?")[2]))))

    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        charset, kind = charset_of(self.path), self.headers["Content-Type"]
        if "multipart" in self.path:
            parts = message_from_bytes(
                f"Content-Type: {kind}\r\n\r\n".encode() + body
            ).get_payload()
            names = (part.get_param("name", header="Content-Disposition") for part in parts)
            values = (part.get_payload(decode=True).decode(charset) for part in parts)
            got = {name: value for name, value in zip(names, values, strict=True) if value}
        else:
            got = dict(parse_qsl(body.decode(), encoding=charset))
        self.reply(json.dumps(got if got.pop("csrf_token", Site.token) == Site.token else "stale"))

    def reply(self, text):
        self.send_response(200)
        self.end_headers()
        self.wfile.write(text.encode())

    def log_message(self, *_):
        pass


def charset_of(path):
    return "windows-1251" if "legacy" in path else "utf-8"


def load(url):
    return OPENER.open(url).read().decode()


def send(request):
    body = request["body"] and request["body"].encode(request["charset"])
    made = urllib.request.Request(
        request["url"], body, request["headers"], method=request["method"]
    )
    return json.loads(load(made))


@pytest.fixture(scope="module")
def ask(tmp_path_factory):
    site = ThreadingHTTPServer(("127.0.0.1", 0), Site)
    threading.Thread(target=site.serve_forever).start()
    urls = [f"http://127.0.0.1:{site.server_port}/{name}/page" for name in FORMS]
    with Daemon(tmp_path_factory.mktemp("sending") / "store", "--domains", 1) as daemon:
        for url in urls:
            kind = f"text/html; charset={charset_of(url)}"
            daemon.post([{"url": url, "html": load(url), "content_type": kind}])
        daemon.rebuild()
        client = formgrove.Client(daemon.url)
        yield lambda **values: {r["page"].split("/")[3]: r for r in client.requests(1, values)}
    site.shutdown()
    site.server_close()


@pytest.mark.parametrize("name", ["get", "post", "multipart", "legacy", "legacy-multipart"])
def test_the_site_gets_the_value_from_the_request_and_from_its_curl_line(ask, name):
    request = ask(author=AUTHOR)[name]
    assert send(request) == {"author": AUTHOR}
    done = subprocess.run(f"{request['curl']} --noproxy '*'", shell=True, capture_output=True)
    assert json.loads(done.stdout) == {"author": AUTHOR}


def test_a_session_request_is_completed_from_its_page(ask):
    request = ask(author=AUTHOR)["session"]
    html = load(request["page"])
    assert send(request) == "stale"
    assert send(formgrove.complete_request(request, html)) == {"author": AUTHOR}
    with pytest.raises(ValueError, match="no longer has the form"):
        formgrove.complete_request(request, "<p>Closed")


def test_an_author_reaches_a_keyword_box_and_free_text_every_box_for_words(ask):
    requests = ask(author="Austen")
    assert (send(requests["box"]), requests["box"]["exact"]) == ({"q": "Austen"}, False)
    assert (send(requests["menu"]), requests["menu"]["exact"]) == ({"q": "Austen", "by": "a"}, True)
    requests = ask(keywords="emma")
    assert requests.keys() == FORMS.keys()
    assert (requests["box"]["exact"], requests["get"]["exact"]) == (True, False)
