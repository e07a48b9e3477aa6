"""The default method's results, measured through the commands and routes that users run."""

import json
import random
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeAlias
from urllib.parse import urlencode

import psutil

from formgrove.models import entropy, f_measure
from ops.benchmarks.daemons import FORMGROVE, Served, served
from ops.benchmarks.datasets import read_dataset
from ops.benchmarks.tables import print_table

Record: TypeAlias = dict[str, Any]
Rows: TypeAlias = Iterator[Sequence[object]]

WORLD_TOPICS = {
    "recipes": ("Cooking recipes", "Kochrezepte"),
    "news": ("News", "Noticias"),
    "computing": ("Software and computers", "Программы и компьютеры"),
    "education": ("Universities and education", "Universités et éducation"),
    "fashion": ("Clothes and fashion", "Abbigliamento e moda"),
    "motors": ("Cars and motorcycles", "Autos und Motorräder"),
    "classifieds": ("Classified ads", "Petites annonces"),
}
_FEWEST_PAGES_SEARCHED = 15
_BATCH = 20


def report(folder: Path) -> None:
    world, tel8, topics = (read_dataset(folder, f"forms/{n}") for n in ("world", "tel8", "topics"))
    crawls = {"world": world, "world and tel8": world + tel8, "tel8": tel8, "topics": topics}
    crawls["tel8 and topics"] = tel8 + topics
    header = "Crawl", "F", "Entropy", "Domains", "F with --model none"
    print_table("Domains, by `formgrove cluster`", header, _domains(crawls))
    header = "Crawl", "F of the replies", "F after a rebuild"
    live = live_rows({"world": world, "tel8": tel8})
    print_table("Built on 60%, the rest posted one at a time", header, live)
    print_table("world, with a taxonomy of its topics' names", ("Pages", "Share"), _named(world))
    print_table("world, by a daemon", ("Measure", "Result"), _by_daemon(world))


def _domains(crawls: dict[str, list[Record]]) -> Rows:
    cases = [(name, records, ()) for name, records in crawls.items()]
    cases.append(("tel8, --domains 8", crawls["tel8"], ("--domains", 8)))
    for name, records, flags in cases:
        found = _cluster(records, *flags)
        by_words = _score(records, _cluster(records, *flags, "--model", "none"))
        n_domains = len({page["domain"] for page in found} - {None})
        yield name, _score(records, found), _score(records, found, entropy), n_domains, by_words


def live_rows(crawls: dict[str, list[Record]], splits: int = 1) -> Rows:
    for name, records in crawls.items():
        for seed in range(splits):
            early, late = _split(records, 0.6, seed)
            with _fed(early, "--no-auto-rebuild") as daemon:
                replies = [daemon.ask("/v1/pages", [record])["results"][0] for record in late]
                daemon.ask("/v1/rebuild?wait=true", {})
                yield f"{name}, {seed}", _score(late, replies), _score(late, _look_up(daemon, late))


def _named(world: list[Record]) -> Rows:
    names = {label: english for label, (english, _) in WORLD_TOPICS.items()}
    with tempfile.NamedTemporaryFile("w", suffix=".txt") as file:
        print(*names.values(), sep="\n", file=file, flush=True)
        pairs = list(zip(world, _cluster(world, "--taxonomy", file.name), strict=True))
    right = [page["domain_label"] == names[r["label"]] for r, page in pairs if r["label"]]
    spared = [page["domain_label"] not in names.values() for r, page in pairs if not r["label"]]
    yield "Labelled, and given their own topic", sum(right) / len(right)
    yield "Unlabelled, and given no topic", sum(spared) / len(spared)


def _by_daemon(world: list[Record]) -> Rows:
    """In a search, an unlabelled page counts as wrong."""
    with _fed(world) as daemon:
        pages = _look_up(daemon, world)
        yield "F", _score(world, pages)
        process = psutil.Process(daemon.pid)
        [encoder] = [c for c in process.children() if "meaning.encoding" in " ".join(c.cmdline())]
        seconds = sum(encoder.cpu_times()[:2]) / daemon.metric("formgrove_encoded_sources_total")
        yield "The encoder's CPU seconds a source, with its start and the labels", seconds
        yield "The encoder's MiB resident", encoder.memory_info().rss >> 20
        everything = (each.memory_info().rss for each in (process, *process.children()))
        yield "MiB resident in all of the daemon's processes", sum(everything) >> 20
        labels = {page["url"]: record["label"] for record, page in zip(world, pages, strict=True)}
        for label, names in WORLD_TOPICS.items():
            for name in names if [*labels.values()].count(label) >= _FEWEST_PAGES_SEARCHED else ():
                query = urlencode({"q": name, "by": "meaning", "limit": 10})
                found = daemon.ask(f"/v1/search?{query}")["sources"]
                yield (
                    f"Right of the first 10 for {name}",
                    sum(labels[s["url"]] == label for s in found),
                )


def _cluster(records: list[Record], *flags: object) -> list[Record]:
    """Return each record's assignment."""
    with tempfile.TemporaryDirectory() as store:
        command = [FORMGROVE, "cluster", "--data", store, *map(str, flags)]
        lines = "\n".join(map(json.dumps, records))
        subprocess.run(command, input=lines, text=True, check=True, capture_output=True)
        with served(store, "--no-auto-rebuild", "--model", "none", "--workers", 1) as daemon:
            return _look_up(daemon, records)


@contextmanager
def _fed(records: list[Record], *flags: object) -> Iterator[Served]:
    with tempfile.TemporaryDirectory() as store, served(store, *flags) as daemon:
        for start in range(0, len(records), _BATCH):
            daemon.ask("/v1/pages", records[start : start + _BATCH])
        daemon.ask("/v1/rebuild?wait=true", {})
        yield daemon


def _look_up(daemon: Served, records: list[Record]) -> list[Record]:
    return [daemon.ask(f"/v1/pages?{urlencode({'url': record['url']})}") for record in records]


def _score(records: list[Record], pages: list[Record], measure: Any = f_measure) -> float:
    pairs = [
        (r["label"], page["domain"]) for r, page in zip(records, pages, strict=True) if r["label"]
    ]
    return float(measure(*zip(*pairs, strict=True)))


def _split(records: list[Record], share: float, seed: int) -> tuple[list[Record], list[Record]]:
    shuffled = random.Random(seed).sample(records, len(records))
    size = round(share * len(records))
    return shuffled[:size], shuffled[size:]
