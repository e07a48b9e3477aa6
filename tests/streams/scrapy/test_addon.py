"""Real Scrapy crawls of a generated site on loopback."""

import gzip
import json
import re
import subprocess
import sys
import threading
import time
from collections import Counter
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from formgrove.streams import CrawlRecord
from formgrove.streams.scrapy.sender import Batching, Sender
from tests.daemon_process import Daemon, environment, wait_for

pytestmark = pytest.mark.slow

PAGES = 80
TOKEN = "a-token-made-for-this-test"
SPIDER = """
import scrapy

class Site(scrapy.Spider):
    name = "site"

    async def start(self):
        yield scrapy.Request(self.home)

    def parse(self, response):
        if b"href" in response.body:
            yield from response.follow_all(css="a")
"""


@contextmanager
def serving(answer):
    """`answer(path, body)` gives a status, headers and a body."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            sent = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            status, headers, body = answer(self.path, sent)
            self.send_response(status)
            for name, value in {"Content-Length": len(body), **headers}.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(body)

        do_POST = do_GET

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


@pytest.fixture
def site():
    fetched = []

    def answer(path, _):
        fetched.append(path)
        html = {"Content-Type": "text/html; charset=windows-1252"}
        if path == "/":
            links = [*(f"p{n}" for n in range(PAGES)), "moved", "gone", "missing", "logo.png"]
            return 200, html, "".join(f'<a href="/{link}">{link}</a>' for link in links).encode()
        if path.startswith("/p"):
            page = f"<title>Café {path}</title>".encode("cp1252")
            return 200, html | {"Content-Encoding": "gzip"}, gzip.compress(page)
        return {
            "/moved": (301, {"Location": "/p1"}, b""),
            "/gone": (410, html, b"gone"),
            "/logo.png": (200, {"Content-Type": "image/png"}, b"\x89PNG"),
        }.get(path, (404, html, b"missing"))

    with serving(answer) as url:
        yield url, fetched


@contextmanager
def crawling(folder, home, **settings):
    (folder / "spider.py").write_text(SPIDER)
    settings |= {
        "ADDONS": json.dumps({"formgrove.streams.scrapy.Formgrove": 0}),
        "TELNETCONSOLE_ENABLED": 0,
        "REMOTE_CONTROL_ENABLED": 0,
        "HTTPPROXY_ENABLED": 0,
        "CONCURRENT_REQUESTS": 4,
        "LOG_FILE": folder / "scrapy.log",
    }
    command = [sys.executable, "-m", "scrapy", "runspider", "spider.py", "-a", f"home={home}"]
    command += [f"--set={name}={value}" for name, value in settings.items()]
    (folder / "scrapy.log").touch()
    with subprocess.Popen(command, cwd=folder, env=environment()) as process:
        try:
            yield process, (folder / "scrapy.log").read_text
        finally:
            process.kill()


def stats(log):
    return Counter({name: int(n) for name, n in re.findall(r"'formgrove/(\w+)': (\d+)", log)})


def all_stored(body):
    return 200, {}, json.dumps({"results": [{"status": "stored"}] * body.count(b"\n")}).encode()


def test_a_crawl_waits_for_a_daemon_that_is_down_and_loses_nothing(tmp_path, site):
    home, fetched = site
    flags = ("--no-auto-rebuild", "--workers", 1)
    with Daemon(tmp_path / "store", *flags, env={"FORMGROVE_TOKEN": TOKEN}) as daemon:
        daemon.headers["Authorization"] = f"Bearer {TOKEN}"
        daemon.post([{"url": f"{home}/{path}", "html": "<p>old"} for path in ("gone", "missing")])
        daemon.stop()
        daemon.flags += ["--port", daemon.url.rpartition(":")[2]]
        settings = {"FORMGROVE_URL": daemon.url, "FORMGROVE_TOKEN": TOKEN}
        with crawling(tmp_path, home + "/", FORMGROVE_BATCH_PAGES=5, **settings) as (scrapy, log):
            wait_for(lambda: "no daemon answers" in log() and len(fetched) >= 20)
            time.sleep(0.7)
            assert len(fetched) < 30
            daemon.start()
            assert scrapy.wait(60) == 0
        counts = stats(log())
        assert (counts["stored"], counts["skipped"], counts["undelivered"]) == (PAGES + 1, 3, 0)
        assert counts["retries"] and counts["held_back"]
        assert TOKEN not in log()
        assert daemon.get("/v1/status")["pages"] == PAGES + 1
        assert daemon.get("/v1/pages", url=f"{home}/moved")["url"] == f"{home}/p1"
        assert daemon.request("GET", "/v1/pages", url=f"{home}/gone")[0] == 404


def test_what_is_sent_and_what_could_not_be_is_reported(tmp_path, site):
    home, _ = site
    offered = []

    def refuse(_, body):
        offered[:] = map(json.loads, body.splitlines())
        return 503, {}, b'{"error": "the disk is full"}'

    with serving(refuse) as url:
        settings = {"FORMGROVE_BATCH_SECONDS": 60, "FORMGROVE_CLOSE_TIMEOUT": 0.5}
        with crawling(tmp_path, home + "/", FORMGROVE_URL=url, **settings) as (scrapy, log):
            scrapy.wait(60)
    records = {record["url"].removeprefix(home): record for record in offered}
    assert records["/p7"]["html"] == "<title>Café /p7</title>"
    assert records["/p7"]["backlinks"] == [f"{home}/"]
    assert (records["/moved"]["status"], records["/moved"]["location"]) == (301, "/p1")
    assert (records["/gone"]["status"], records["/missing"]["status"]) == (410, 404)
    assert stats(log())["undelivered"] == len(offered) == PAGES + 4
    assert re.search(f"ERROR: {PAGES + 4} pages were not delivered: .* the disk is full", log())
    assert f"not delivered: {home}/p7\n" in log()


def send(answer, batching, sizes):
    counts = Counter()
    with serving(lambda _, body: answer(body)) as url:
        sender = Sender(url, None, batching, lambda name, n: counts.update({name: n}))
        for n, size in enumerate(sizes):
            sender.put(CrawlRecord(url=f"https://a.example/{n}", html=b"x" * size))
        wait_for(lambda: not len(sender))
        sender.stop()
    return counts


@pytest.mark.parametrize(
    ("batching", "expected"),
    [(Batching(3, 10**6, 600), [3, 3]), (Batching(99, 2500, 0.3), [2, 2, 2])],
)
def test_batches_leave_by_count_size_and_time(batching, expected):
    batches = []
    send(lambda body: batches.append(body.count(b"\n")) or all_stored(body), batching, [1000] * 6)
    assert batches == expected


def test_retry_after_is_honoured():
    times = []

    def busy_once(body):
        times.append(time.monotonic())
        return all_stored(body) if times[1:] else (429, {"Retry-After": "1"}, b"")

    counts = send(busy_once, Batching(1, 100, 1), [1])
    assert times[1] - times[0] >= 1
    assert (counts["throttled"], counts["stored"]) == (1, 1)


def test_a_request_that_is_too_large_costs_only_its_largest_page():
    def limited(body):
        return (413, {}, b"") if len(body) > 1000 else all_stored(body)

    counts = send(limited, Batching(5, 10**6, 600), [1, 1, 2000, 1, 1])
    assert (counts["stored"], counts["undelivered"]) == (4, 1)


def test_importing_it_leaves_the_models_and_the_daemon_out():
    code = "import sys, formgrove.streams.scrapy; print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"formgrove.models", "formgrove.daemon", "numpy", "faust"} & set(modules)


def test_a_target_leads_to_the_form_first_and_names_the_crawl(tmp_path, daemon):
    fetched = []

    def answer(path, _):
        fetched.append(path)
        names = [*(f"story-{n}" for n in range(20)), "search", *(f"tale-{n}" for n in range(20))]
        links = "".join(f'<a href="/{name}">{name}</a>' for name in names) * (path == "/")
        return 200, {"Content-Type": "text/html"}, f"<title>Kites</title>{links}".encode()

    settings = {"FORMGROVE_URL": daemon.url, "FORMGROVE_TARGET": "kites"}
    with serving(answer) as home, crawling(tmp_path, home, **settings) as (process, log):
        assert process.wait() == 0
    assert "/search" in fetched[:6], log()
    assert [(c["name"], c["target"]) for c in daemon.get("/v1/crawls")["crawls"]] == [
        ("site", "kites")
    ]


def test_a_crawl_goes_on_unsteered_and_with_a_job_folder_a_kill_loses_no_page(
    tmp_path, site, daemon
):
    home, _ = site
    with serving(lambda *_: (503, {}, b"")) as down:
        settings = {"FORMGROVE_URL": down, "FORMGROVE_TARGET": "kites", "JOBDIR": "job"}
        with crawling(tmp_path, home, **settings):
            wait_for(lambda: len([*tmp_path.glob("job/formgrove/*.json")]) == PAGES + 4)
    with crawling(tmp_path, f"{home}/logo.png", FORMGROVE_URL=daemon.url, JOBDIR="job") as (
        process,
        _,
    ):
        assert process.wait() == 0
    assert daemon.get("/v1/status")["pages"] == PAGES + 1
    assert not [*tmp_path.glob("job/formgrove/*")]
