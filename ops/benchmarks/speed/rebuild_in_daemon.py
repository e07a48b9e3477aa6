"""Domain rebuilds in a real daemon, from reading the store to publishing.

The generated sources are posted as HTML. One page is posted over and over meanwhile, and its
longest wait bounds the rebuild's longest transaction.
"""

import argparse
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import islice

import psutil

from formgrove import Client
from formgrove.models.scores import f_measure
from formgrove.models.source import Source
from ops.benchmarks.daemons import Served, served
from ops.benchmarks.speed.generated_sources import GeneratedCrawl
from ops.benchmarks.speed.rebuilds import peak_gb
from ops.benchmarks.tables import print_table

_PAGES_IN_A_POST = 100
_PAGE = """<title>{title}</title><meta name=description content="{summary}"><h1>{heading}</h1>
<p>{body}</p><a href=/more>{link}</a><form>{fields}<input type=submit></form>
<footer>{margin}</footer>"""


def main(size: int) -> None:
    crawl, truth = iter(GeneratedCrawl()), {}
    steps = [("First", size), ("After 1% more", size // 100)]
    flags = "--no-auto-rebuild", "--model", "none"  # Made-up words have no meaning.

    def rows(daemon: Served) -> Iterator[list[object]]:
        for name, new in steps:
            arriving = islice(crawl, new)
            while batch := list(islice(arriving, _PAGES_IN_A_POST)):
                daemon.ask("/v1/pages", [_as_record(source) for source, _ in batch])
                truth.update((source.url, domain) for source, domain in batch)
            costs = _rebuild(daemon)
            found = {row["url"]: row["domain"] or -1 for row in Client(daemon.url).sources()}
            yield [name, *costs, f_measure([*truth.values()], [found[url] for url in truth])]

    with tempfile.TemporaryDirectory() as store, served(store, *flags) as daemon:
        print_table(
            f"Domain rebuild in the daemon: {size:,} generated sources",
            ["Rebuild", "Wall s", "CPU s", "Peak GB", "Daemon's GB", "Longest wait", "Found", "F"],
            rows(daemon),
        )


def _as_record(source: Source) -> dict[str, object]:
    def text(words: dict[str, float]) -> list[str]:
        return [word for word, count in words.items() for _ in range(int(count))]

    fields = [
        f"<label>{label}<input name={at}></label>" for at, label in enumerate(source.field_labels)
    ]
    fields += [
        f"<select><option>{'<option>'.join(words)}</select>" for words in source.option_lists
    ]
    locations = "title", "summary", "heading", "body", "link", "margin"
    parts = {at: " ".join(text(source.page.get(at, {}))) for at in locations}
    html = _PAGE.format(fields="".join(fields) or "<input name=q>", **parts)
    return {"url": source.url, "html": html, "searchable": True}


def _rebuild(daemon: Served) -> list[object]:
    """CPU time is that of the rebuilding process, and so is the first peak."""
    process = psutil.Process(daemon.pid)
    peak = longest = 0.0
    cpu_before, started = sum(process.cpu_times()[2:4]), time.perf_counter()
    with ThreadPoolExecutor(1) as thread:
        rebuild = None
        while not (rebuild and rebuild.done()):
            asked = time.perf_counter()
            daemon.ask("/v1/pages", {"url": "https://probe.example/", "html": f"<p>{asked}"})
            longest = max(longest, time.perf_counter() - asked)
            rebuild = rebuild or thread.submit(daemon.ask, "/v1/rebuild?wait=true", {})
            for child in process.children():
                with suppress(OSError):  # It has just ended.
                    peak = max(peak, peak_gb(child.pid))
            time.sleep(0.1)
        rebuild.result()
    seconds, cpu = time.perf_counter() - started, sum(process.cpu_times()[2:4]) - cpu_before
    found = len(daemon.ask("/v1/domains")["domains"])
    return [f"{seconds:.1f}", f"{cpu:.1f}", peak, peak_gb(daemon.pid), longest, found]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(f"python -m {__spec__.name}", description=__doc__)
    parser.add_argument("sources", type=int, nargs="?", default=100_000)
    main(parser.parse_args().sources)
