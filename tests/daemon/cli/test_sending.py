import json
import threading
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from formgrove.daemon.cli.sending import send_overlapped
from formgrove.daemon.client import http as client
from formgrove.daemon.errors import UserError
from formgrove.streams import CrawlRecord


def batch(path, **fields):
    return [CrawlRecord(url=f"https://a.example/{path}", **fields)]


@pytest.mark.parametrize(
    ("second", "in_flight"),
    [
        (batch("b"), 2),
        (batch("a#top"), 1),
        (batch("b", status=301, location="a"), 1),
        (batch("b", redirected_from=("https://a.example/a",)), 1),
    ],
)
def test_two_batches_fly_together_unless_they_share_a_page(second, in_flight):
    batches = [batch("a"), second, batch("c")]
    started, may_answer = threading.Semaphore(0), threading.Event()

    def send(records):
        started.release()
        may_answer.wait()
        return [records[0].url]

    with ThreadPoolExecutor() as pool:
        sent = pool.submit(list, send_overlapped(batches, send))
        seen = [started.acquire(timeout=wait) for wait in [60] * in_flight + [0.1]]
        may_answer.set()
    assert seen == [True] * in_flight + [False]
    assert sent.result() == [(records, [records[0].url]) for records in batches]


def test_a_failure_to_read_or_to_send_reaches_the_caller():
    def fail(*_):
        raise UserError("no")

    for batches, send in (([batch("a")] * 5, fail), (map(fail, [1]), list)):
        with pytest.raises(UserError):
            list(send_overlapped(batches, send))


@pytest.fixture
def post(monkeypatch):
    """Post to a server that answers with these statuses in turn. Give the waits between."""
    waits, statuses = [], []
    monkeypatch.setattr(client, "time", type("Clock", (), {
        "sleep": waits.append, "monotonic": lambda: sum(waits)
    }))  # fmt: skip

    class Scripted(BaseHTTPRequestHandler):
        def do_POST(self):
            assert self.rfile.read(2) == b"{}"
            self.send_response(statuses.pop(0))
            self.send_header("Retry-After", "25")
            self.end_headers()
            self.wfile.write(json.dumps({"results": [], "error": "the cause"}).encode())

    def run(*given):
        statuses.extend(given)
        client.Client(f"127.0.0.1:{server.server_port}").post_pages(b"{}", print)
        return [int(wait) for wait in waits]

    with HTTPServer(("127.0.0.1", 0), Scripted) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield run
        server.shutdown()


def test_it_waits_as_told_for_as_long_as_the_daemon_is_busy(post):
    assert post(*[429] * 10, 503, 503, 200) == [25] * 12


@pytest.mark.parametrize("statuses", [[503] * 4, [413]])
def test_it_gives_up_with_the_cause(post, statuses):
    with pytest.raises(UserError, match="the cause"):
        post(*statuses, 200)
