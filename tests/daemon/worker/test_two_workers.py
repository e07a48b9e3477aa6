"""Two real workers and a daemon, against one daemon that reads the crawl topic itself."""

import json
import signal
from contextlib import ExitStack
from itertools import count

from formgrove.daemon.store.file.opening import open_snapshot
from tests.daemon.store.soundness import sound_urls
from tests.daemon_process import Daemon, wait_for
from tests.worker_process import Worker

PARTITIONS = 4
CONTENT = {
    "pages": """SELECT url, title, fetched_at, digest, searchable, normaliser_version,
        extractor_version, features FROM pages JOIN page_contents ON page_id = id""",
    "sources": """SELECT key, key_version, sources.kind, url, rank, action FROM sources
        JOIN source_pages ON source_id = sources.id JOIN pages ON pages.id = page_id""",
    "outside links": "SELECT url, targets FROM outside_links JOIN pages ON id = page_id",
    "tombstones": "SELECT * FROM tombstones",
    "backlinks": "SELECT * FROM backlinks",
    "dead letters": "SELECT position, url, reason, fetched_at FROM dead_letters",
}


def url(number):
    return f"https://site{number % 40}.example/{number}"


def page(number, **fields):
    links = "".join(f'<p><a href="{url(number + n)}">shelf {n} of books</a>' for n in range(40))
    form = '<form action="/find"><label>Author <input name="author"></label><button>Search</button>'
    html = f"<title>Books {number}</title>{form}</form>{links}"
    return json.dumps({"at": url(number), "text": html, "searchable": True, **fields}).encode()


ODD_ONES = [
    page(0, status=404),
    page(1, status=301, location="/moved"),
    page(2, text="<title>Recrawled</title>", backlinks=["https://hub.example/"]),
    page(3, redirected_from=[url(4)]),
    page(5, status=500),
    page(6, content_type="image/png"),
    page(-1, fetched_at="2001-01-01T00:00:00Z"),
    page(-2, at="ftp://a.example/"),
    page(-3, at=None, text=None, error="no such host"),
    page(-4) + b"\n" + page(-5),
    b"{not json",
]


def content(folder):
    with open_snapshot(folder) as db:
        return {name: set(db.execute(sql)) for name, sql in CONTENT.items()}


def pages_with_html(folder):
    with open_snapshot(folder) as db:
        return db.execute("SELECT count(html) FROM page_contents").fetchone()[0]


def test_the_store_equals_a_single_daemons_though_a_worker_is_killed(kafka_broker, tmp_path):
    crawl, features = "shared-crawl", "shared-features"
    kafka_broker.create_topic(crawl, PARTITIONS)
    kafka_broker.create_topic(features, 2)
    numbers = count()

    def produce(each):
        for partition in range(PARTITIONS):
            pages = [page(next(numbers)) for _ in range(each)]
            kafka_broker.produce(crawl, pages, partition=partition)

    def lag(topic, group):
        return kafka_broker.count_messages(topic) - kafka_broker.count_committed(group)

    reading = ["--kafka", kafka_broker.address, "--topic", crawl, "--fields", "url=at,html=text"]
    parsed = ["--kafka", kafka_broker.address, "--features-topic", features]
    serving = ["--no-auto-rebuild", "--workers", 1, "--retain", "1y"]
    with ExitStack() as stack:
        victim, survivor, fed, single = map(
            stack.enter_context,
            [
                Worker(tmp_path / "victim", *reading, *parsed),
                Worker(tmp_path / "survivor", *reading, *parsed),
                Daemon(tmp_path / "fed", *parsed, *serving, "--group", "fed"),
                Daemon(tmp_path / "single", *reading, *serving, "--group", "single"),
            ],
        )
        wait_for(lambda: produce(2) or (victim.published() and survivor.published()))
        wait_for(lambda: not lag(crawl, "formgrove-workers"))

        before = victim.published()
        victim.process.send_signal(signal.SIGSTOP)  # So that it wakes to a backlog.
        try:
            produce(300)
            kafka_broker.produce(crawl, ODD_ONES)
            kafka_broker.produce(crawl, [None], key=url(7).encode())
        finally:
            victim.process.send_signal(signal.SIGCONT)
        wait_for(lambda: victim.published() > before)
        victim.process.kill()
        assert lag(crawl, "formgrove-workers")

        wait_for(lambda: not lag(crawl, "formgrove-workers"))
        wait_for(lambda: not lag(features, "fed-features") and not lag(crawl, "single"))
        assert survivor.get("/readyz")["ok"] and fed.get("/readyz")["ok"]
        assert 'inlet="features",status="stored"} 0.0' not in fed.get("/metrics")
        assert survivor.stop() == 0

    expected = content(single.data)
    assert all(expected.values())
    assert content(fed.data) == expected
    urls = {url(number) for number in [-5, -4, *range(next(numbers))]}
    assert sound_urls(fed.data) == urls - {url(0), url(1), url(4), url(7)}
    assert (pages_with_html(fed.data), pages_with_html(single.data)) == (0, len(urls) - 4)
    assert "Traceback" not in survivor.log + fed.log
