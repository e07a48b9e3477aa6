"""A whole domain rebuild in a real daemon: reading the store, clustering and publishing.

The generated sources are posted as HTML. One page is posted over and over meanwhile, and its
longest wait bounds the rebuild's longest transaction.
"""

import argparse
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import islice

import psutil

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
    records = (_as_record(source) for source, _ in islice(GeneratedCrawl(), size))
    with tempfile.TemporaryDirectory() as store, served(store, "--no-auto-rebuild") as daemon:
        while batch := list(islice(records, _PAGES_IN_A_POST)):
            daemon.ask("/v1/pages", batch)
        print_table(
            f"Domain rebuild in the daemon: {size:,} generated sources",
            ["Rebuild", "Wall s", "CPU s", "Peak GB", "Daemon's GB", "Longest wait, s", "Found"],
            ([name, *_rebuild(daemon)] for name in ("First", "Second")),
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
    return [f"{seconds:.0f}", f"{cpu:.0f}", peak, peak_gb(daemon.pid), longest, found]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(f"python -m {__spec__.name}", description=__doc__)
    parser.add_argument("sources", type=int, nargs="?", default=100_000)
    main(parser.parse_args().sources)
