"""Run the guide's commands and Python examples on generated pages.

The first crawl starts the daemon that the other pages then use. It has the real model, and a free
port that replaces the default address in each command. Other daemons and `cluster` run with no
model, to save time. The input files that the guide names are made here.
"""

import gzip
import re
import shlex
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path
from urllib.parse import urlsplit

import pytest

from formgrove.daemon.demo import sample_crawl, translated_crawl
from tests.daemon_process import FORMGROVE, WITH_MODEL, Daemon, environment, json_lines, wait_for
from tests.docs.manual import GUIDE, blocks
from tests.streams import writers

pytestmark = pytest.mark.slow

DEFAULT_URL = "http://127.0.0.1:8420"
FIRST_CRAWL = GUIDE / "first-crawl.md"
PAGES = [FIRST_CRAWL, *sorted(set(GUIDE.glob("*.md")) - {FIRST_CRAWL})]

CANNOT_RUN = {
    "^wget ": "It fetches a real site.",
    "^(ache|docker) ": "The crawler is not installed, and fetches a real site.",
    " --kafka ": "It needs a broker.",
    " --follow": "It never ends.",
}


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """The working folder, with what the reader or a crawler would have put there."""
    pages = [(record["url"], record["html"]) for record in [*sample_crawl(), *translated_crawl()]]
    url, html = next(page for page in pages if urlsplit(page[0]).hostname == "dogear.example")
    warc = writers.wget_warc([(url, html)])
    files = {
        "crawl.warc.gz": writers.wget_warc(pages),
        "mirror/https/dogear.example/index.html": html.encode(),
        "crawls/collections/books/books.wacz": writers.zipped({"archive/a.warc.gz": warc}),
        "output/default/data_pages/a.deflate": writers.ache_files([(url, html)]),
        "crawl-output/a.warc.gz": warc,
        "more-output/a.warc": gzip.decompress(warc),
        "items.jsonl": json_lines(
            [{"address": url, "page": {"markup": html}, "visits": [{"time": writers.DATE}]}]
        ),
        "topics.txt": blocks(GUIDE / "steer.md", "text")[0].encode(),
        "answers.csv": blocks(GUIDE / "evaluate.md", "csv")[0].encode(),
    }
    for name, content in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_bytes(content)
    monkeypatch.chdir(tmp_path)
    return tmp_path


def commands(page):
    """The page's commands that can run. An indented line continues the one before."""
    for block in blocks(page, "sh"):
        for command in re.split(r"\n(?=\S)", block.strip()):
            if not any(re.search(pattern, command) for pattern in CANNOT_RUN):
                yield command


def serve(command, data, env=None):
    """The daemon of a `formgrove serve` command, on a free port and a store in `data`."""
    words = shlex.split(command, comments=True)
    assert words[:4] == ["formgrove", "serve", "--data", "store"]
    return Daemon(data, *words[4:], "--workers", 1, env=env)


def run(command, daemon):
    command = command.replace(DEFAULT_URL, daemon.url)
    assert ":8420" not in command.replace(daemon.url, "")
    command = re.sub("^curl ", "curl --fail --noproxy '*' ", command)
    env = environment(FORMGROVE_URL=daemon.url)
    env["PATH"] = f"{Path(FORMGROVE).parent}:{env['PATH']}"
    done = subprocess.run(["sh", "-ec", command], capture_output=True, text=True, env=env)
    assert done.returncode == 0, f"{command}\n{done.stderr}"


def test_the_commands_succeed(folder):
    start, *rest = [command for page in PAGES for command in commands(page)]
    with serve(start, folder / "store", WITH_MODEL) as daemon:
        for command in rest:
            if not command.startswith("formgrove serve"):
                run(command, daemon)
        assert daemon.get("/v1/pages", url="https://fly.example/")["searchable"]
        assert "Used cars" in [domain["label"] for domain in daemon.get("/v1/domains")["domains"]]


def test_the_other_daemons_become_ready(folder):
    later = [command for page in PAGES[1:] for command in commands(page)]
    starts = [command for command in later if command.startswith("formgrove serve")]
    assert starts
    for number, command in enumerate(starts):
        with serve(command, folder / f"store-{number}") as daemon:
            wait_for(lambda: daemon.request("GET", "/readyz")[0] == 200)
            if "--watch" in command:
                wait_for(lambda: daemon.get("/v1/status")["pages"])


@pytest.mark.parametrize("page", [p for p in PAGES if blocks(p, "python")], ids=lambda p: p.name)
def test_the_python_examples_run(page, folder):
    script = "\n".join(blocks(page, "python"))
    with ExitStack() as stack:
        if DEFAULT_URL in script:
            daemon = stack.enter_context(serve("formgrove serve --data store", folder / "store"))
            script = script.replace(DEFAULT_URL, daemon.url)
        assert "Client()" not in script  # It would ask the default address.
        done = subprocess.run(
            [sys.executable, "-c", script], capture_output=True, text=True, env=environment()
        )
    assert done.returncode == 0, done.stderr
