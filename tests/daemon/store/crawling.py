"""Small made-up crawls, written to a real store without the parsing processes."""

import time

from formgrove.daemon.assign.live import LiveAssigner
from formgrove.daemon.demo import layout, sample_crawl
from formgrove.daemon.ingest.parser import ParseRequest, parse
from formgrove.daemon.ingest.triage import triage
from formgrove.daemon.ingest.writing import store_arrivals
from formgrove.daemon.queries.pages.exports import list_assignments
from formgrove.daemon.store.file.opening import STORE_FILE, open_for_writing
from formgrove.daemon.store.search_index import index_changes
from formgrove.streams import CrawlRecord


def page(url, text="Some words", form="", **fields):
    html = layout.page(text, f"<p>{text}</p>{form}")
    return CrawlRecord(url=url, html=html.encode(), **fields)


def box(action="/search", name="q", hidden=""):
    return (
        f'<form action="{action}"><input type="search" name="{name}" placeholder="Search books">'
        f'<input type="hidden" name="token" value="{hidden}"><button>Search</button></form>'
    )


def gone(url, status=404, **fields):
    return CrawlRecord(url=url, status=status, **fields)


def redirect(url, location, **fields):
    return CrawlRecord(url=url, status=301, location=location, **fields)


def sample_records():
    return [
        CrawlRecord(url=r["url"], html=r["html"].encode(), backlinks=tuple(r.get("backlinks", ())))
        for r in sample_crawl()
    ]


def arrivals_of(records):
    now = time.time()
    arrivals = [triage(record, now + at * 1e-6) for at, record in enumerate(records)]
    for arrival in arrivals:
        if arrival.needs_parsing:
            record, fetch = arrival.record, arrival.fetch
            fetch.page = parse(ParseRequest(fetch.url, record.html, record.searchable, True))
    return arrivals


def write(db, *records):
    with db.atomic():
        results, _ = store_arrivals(db, LiveAssigner(), arrivals_of(records))
        index_changes(db)
        return results


def column(db, sql):
    return [value for (value,) in db.execute(sql)]


def make_damaged_store(folder, table):
    with open_for_writing(folder) as db:
        [root] = column(db, f"SELECT rootpage FROM sqlite_schema WHERE name = '{table}'")
        [size] = column(db, "PRAGMA page_size")
    with (folder / STORE_FILE).open("r+b") as file:
        file.seek((root - 1) * size)
        file.write(b"\xff" * size)


def all_assignments(db):
    return list_assignments(db, limit=1_000_000).assignments
