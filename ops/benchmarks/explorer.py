"""How long each of the explorer's views takes, on a small generated store and on a large one.

python -m ops.benchmarks.explorer [FOLDER]

1,800 generated sources are clustered into 300 domains. Their rows are then copied, each to a
site of its own, until there are 100,000. A FOLDER keeps the large store, for looking at.
"""

import json
import random
import shutil
import sqlite3
import subprocess
import sys
import tempfile
import time
import timeit
from collections.abc import Iterator
from contextlib import closing
from functools import partial
from pathlib import Path
from statistics import median

from playwright.sync_api import Page, sync_playwright

from ops.benchmarks.daemons import FORMGROVE, served
from ops.benchmarks.tables import print_table

DOMAINS, FAMILIES, CLUSTERED, SOURCES = 300, 12, 1800, 100_000
VIEWS = "/ /domains /domains/1 /sources/900 /sites /sites/site-5.example /unassigned /search?q=find"
ROUTES = "/v1/search?by=meaning&q=cheap+flights /v1/sources/900/similar"

# Copies are skewed towards the first domains, and one in a hundred fits none.
_COPY = f"""
CREATE TEMP TABLE copies AS
    WITH RECURSIVE ids(n) AS
        (SELECT {CLUSTERED} + 1 UNION ALL SELECT n + 1 FROM ids WHERE n < {SOURCES})
    SELECT n, 1 + n % (1 + n * 7919 % 9973 % {CLUSTERED}) AS original,
        'site-' || n || '.example' AS host
    FROM ids;
INSERT INTO sites (id, name) SELECT n, host FROM copies;
INSERT INTO pages (id, url, match_key, site_id, title, fetched_at, digest, normaliser_version,
        extractor_version)
    SELECT n, 'https://' || host || '/', host, n, title, fetched_at, n, normaliser_version,
        extractor_version FROM copies JOIN pages ON id = original;
INSERT INTO page_contents (page_id, features)
    SELECT n, features FROM copies JOIN page_contents ON page_id = original;
INSERT INTO sources (id, key, key_version, site_id, kind, first_seen)
    SELECT n, host, key_version, n, kind, first_seen FROM copies JOIN sources ON id = original;
INSERT INTO source_pages (source_id, url_hash, page_id, rank, action)
    SELECT n, n, n, 0, 'https://' || host || '/search' FROM copies;
INSERT INTO source_words (rowid, site, title, labels)
    SELECT n, host, title, labels FROM copies JOIN source_words ON source_words.rowid = original;
INSERT INTO assignments (domain_set, source_id, domain_id, pinned, found, score, terms, live,
        topic_id)
    SELECT domain_set, n, iif(n % 100, domain_id, NULL), 0, iif(n % 100, found, NULL),
        score, terms, 0, iif(n % 100, topic_id, NULL)
    FROM copies JOIN assignments ON source_id = original;
INSERT INTO meanings (source_id, digest, meaning)
    SELECT n, digest, meaning FROM copies JOIN meanings ON source_id = original;
DELETE FROM meaning_backlog;
"""
_SHOW = """async (view) => {
    location.hash = view;
    await new Promise((shown) => addEventListener("viewshown", shown, { once: true }));
    for (const _ of [1, 2, 3]) await new Promise(requestAnimationFrame);
}"""


def crawl() -> Iterator[dict[str, object]]:
    """Each topic has words of its own, and shares some with its family."""
    chance = random.Random(0)

    def words(count: int) -> list[str]:
        syllables = [start + vowel for start in "bdfgklmnprtvz" for vowel in "aiou"]
        return ["".join(chance.choices(syllables, k=chance.randint(3, 4))) for _ in range(count)]

    families = [words(6) for _ in range(FAMILIES)]
    topics = [words(8) + families[at % FAMILIES] for at in range(DOMAINS)]
    for at in range(CLUSTERED):
        topic = topics[at % DOMAINS]
        fields = "".join(f"<label>{word} <input name={word}></label>" for word in topic[:4])
        form = f"<form action=/search>{fields}<button>Search</button></form>"
        html = f"<title>Find {topic[0]}</title><p>{' '.join(chance.choices(topic, k=40))}</p>{form}"
        yield {"url": f"https://site-{at}.example/", "html": html, "searchable": True}


def seconds_to_show(page: Page, view: str) -> float:
    """From the change of address until the view has been painted."""
    page.evaluate(_SHOW, "/search")
    started = time.perf_counter()
    page.evaluate(_SHOW, view)
    seconds = time.perf_counter() - started
    assert not page.get_by_role("button", name="Try again").count(), page.inner_text("main")
    return seconds


def measure(store: Path) -> dict[str, float]:
    with served(store, "--no-auto-rebuild") as daemon, sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.goto(daemon.url, wait_until="networkidle")
        views = {v: median(seconds_to_show(page, v) for _ in range(5)) for v in VIEWS.split()}
        return views | {
            route: median(timeit.repeat(partial(daemon.ask, route), number=1, repeat=21))
            for route in ROUTES.split()
        }


def main(folder: Path) -> None:
    folder.mkdir(exist_ok=True)
    pages, store = folder / "crawl.jsonl", folder / "store"
    pages.write_text("".join(json.dumps(record) + "\n" for record in crawl()))
    command = [FORMGROVE, "cluster", str(pages), "--data", str(store), "--domains", str(DOMAINS)]
    subprocess.run([*command, "--domain-method", "hac"], check=True, stdout=subprocess.DEVNULL)
    small = measure(store)
    with closing(sqlite3.connect(store / "formgrove.db")) as db:
        db.executescript(f"BEGIN; {_COPY} COMMIT;")
    rows = [(view, small[view], s, s / small[view]) for view, s in measure(store).items()]
    header = "View", f"{CLUSTERED:,} sources", f"{SOURCES:,} sources", "Ratio"
    print_table("Seconds to show a view, or to answer a route", header, rows)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(sys.argv[1] if sys.argv[1:] else scratch))
