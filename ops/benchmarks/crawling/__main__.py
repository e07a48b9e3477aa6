"""How well the daemon ranks links and steers Scrapy.

python -m ops.benchmarks.crawling DATA
"""

import argparse
import json
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import fmean

import psutil
from sklearn.metrics import average_precision_score

from ops.benchmarks.crawling.closed_web import ClosedWeb
from ops.benchmarks.daemons import FORMGROVE, Served, served
from ops.benchmarks.datasets import read_dataset
from ops.benchmarks.tables import print_table

_NAMES = {
    "computing": "Computers and software",
    "news": "News",
    "food": "Food and cooking",
    "finance": "Finance and investing",
    "society": "Society and politics",
    "science": "Science and environment",
    "education": "Education and universities",
    "government": "Government",
    "shopping": "Online shopping",
    "entertainment": "Entertainment",
    "sport": "Sports",
}
_CRAWLED = "food", "news", "computing", "education", "shopping"


def _ranking(folder: Path) -> Iterator[Sequence[object]]:
    links = read_dataset(folder, "forms/links")
    linked = {_site(link["url"]) for link in links}
    records = [r for r in read_dataset(folder, "forms/wide") if _site(r["url"]) not in linked]
    asked = [{key: link[key] for key in ("url", "text", "context", "from")} for link in links]
    with tempfile.TemporaryDirectory() as store:
        lines = "\n".join(map(json.dumps, records))
        command = [FORMGROVE, "cluster", "--data", store]
        subprocess.run(command, input=lines, text=True, check=True, capture_output=True)
        with served(store, "--no-auto-rebuild") as daemon:
            precisions = []
            for label, name in _NAMES.items():
                scored = daemon.ask("/v1/links/score", {"target": name, "links": asked})["links"]
                truth = [link["label"].startswith(label) for link in links]
                precisions.append(average_precision_score(truth, [s["score"] for s in scored]))
            yield (
                "Mean average precision, the six classes of 13 links or more",
                fmean(precisions[:6]),
            )
            yield "The same, the five next largest", fmean(precisions[6:])
            yield "Links for each CPU second", _rate(daemon, records)


def _rate(daemon: Served, records: list[dict[str, str]]) -> float:
    """Score 100 pages of 100 links, five of them to new hosts. Their texts are titles of wide."""
    titles = [source["title"] for source in daemon.ask("/v1/sources?limit=1000")["sources"]]
    chance, process = random.Random(0), psutil.Process(daemon.pid)

    def seconds() -> float:
        return float(sum(sum(p.cpu_times()[:2]) for p in (process, *process.children())))

    started = seconds()
    for page in records[:100]:
        hosts = [f"new{chance.randrange(10**6)}.example" for _ in range(5)] + [
            _site(page["url"])
        ] * 95
        links = [
            {"url": f"https://{host}/{at}", "text": chance.choice(titles)[:30], "from": page["url"]}
            | ({"context": chance.choice(titles)} if at < 5 else {})
            for at, host in enumerate(hosts)
        ]
        daemon.ask("/v1/links/score", {"target": "News", "links": links})
    return 100 * 100 / (seconds() - started)


def _crawls(folder: Path, seed: int) -> Iterator[Sequence[object]]:
    web = ClosedWeb(folder, 500, seed)
    plain, plain_rate = _crawl(web, add_on=True)
    for label in _CRAWLED:
        by_words, _ = _crawl(web, words=_NAMES[label])
        steered, rate = _crawl(web, add_on=True, target=_NAMES[label])
        on_target = {url for url, its in web.labels.items() if its.startswith(label)}
        found = (len(on_target.intersection(urls)) for urls in (plain, by_words, steered))
        yield _NAMES[label], len(on_target), *found, rate / plain_rate


def _crawl(
    web: ClosedWeb, words: str = "", add_on: bool = False, target: str = ""
) -> tuple[list[str], float]:
    """Return the first tenth of the web that Scrapy fetches, and its pages a second."""
    budget = len(web.pages) // 10
    with tempfile.TemporaryDirectory() as store, served(store) as daemon, web.serving() as proxy:
        while daemon.ask("/v1/status")["meaning"]["encoder"] == "starting":
            time.sleep(0.1)
        settings = {
            "CLOSESPIDER_PAGECOUNT": budget,
            "CONCURRENT_REQUESTS": 8,
            "SCHEDULER_MEMORY_QUEUE": "scrapy.squeues.FifoMemoryQueue",
            "SCHEDULER_PRIORITY_QUEUE": "scrapy.pqueues.ScrapyPriorityQueue",
            "LOG_LEVEL": "WARNING",
            "TELNETCONSOLE_ENABLED": 0,
            "REMOTE_CONTROL_ENABLED": 0,
            "ADDONS": json.dumps({"formgrove.streams.scrapy.Formgrove": 0} if add_on else {}),
            "FORMGROVE_URL": daemon.url,
            "FORMGROVE_TARGET": target,
        }
        arguments = {"proxy": proxy, "starts": " ".join(web.starts), "words": words}
        command = [
            sys.executable,
            "-m",
            "scrapy",
            "runspider",
            str(Path(__file__).with_name("spider.py")),
        ]
        command += [f"-a{name}={value}" for name, value in arguments.items()]
        subprocess.run(
            command + [f"--set={n}={value}" for n, value in settings.items()], check=True
        )
    urls, times = zip(*web.fetched[:budget], strict=True)
    return [*urls], len(urls) / (times[-1] - times[0])


def _site(url: str) -> str:
    return url.split("/")[2].removeprefix("www.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--only", choices=["links", "web"])
    parser.add_argument("--seed", type=int, default=0)
    given = parser.parse_args()
    if given.only != "web":
        print_table("Ranking links", ("Measure", "Result"), _ranking(given.data))
    if given.only != "links":
        header = "Target", "In the web", "Breadth first", "Best first", "Steered", "Its pace"
        print_table(
            "Sources on target after a tenth of a closed web",
            header,
            _crawls(given.data, given.seed),
        )
