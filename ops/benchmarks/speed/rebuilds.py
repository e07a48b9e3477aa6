"""Clustering generated sources into domains, beside scikit-learn's KMeans. Linux only.

Each side runs in a fresh process with one thread, as a rebuild does in the daemon. Both are timed
from compressed sources in memory to labels. Imports and generating the sources are left out.
"""

import argparse
import re
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import partial
from itertools import islice
from multiprocessing import get_context
from pathlib import Path

import msgspec
import numpy as np
import zstandard
from sklearn.cluster import KMeans
from sklearn.feature_extraction import DictVectorizer
from sklearn.feature_extraction.text import TfidfTransformer
from threadpoolctl import threadpool_limits

from formgrove.models.domains import CAFC
from formgrove.models.meaning.vectors import pack
from formgrove.models.scores import f_measure
from formgrove.models.source import Source
from ops.benchmarks.speed import source_statistics
from ops.benchmarks.speed.generated_sources import N_DOMAINS, GeneratedCrawl
from ops.benchmarks.tables import print_table

# Formgrove's own limit. With every word, KMeans's dense centres would slow it further.
_MOST_WORDS = 1 << 17
_STARTS = 10
_DIMENSIONS = 384
# Two sources of a domain then have a cosine of about 0.25, as real ones of a topic do.
_NOISE = 1.7

Clusterer = Callable[[Iterator[Source]], tuple[np.ndarray, float | None]]
"""Returns the labels, and the CPU seconds of its last step if that is shown apart."""


@dataclass(frozen=True)
class _Run:
    seconds: float
    cpu_seconds: float
    last_step_seconds: float | None
    peak_gb: float
    n_domains: int
    f: float


def report(data: Path, quick: bool, large_starts: int = 1) -> None:
    """At the larger size KMeans is given one start, as all ten would take too long."""
    source_statistics.report(data)
    sizes = small, large = (1_000, 10_000) if quick else (10_000, 100_000)
    starts = {small: _STARTS, large: large_starts}

    def rows(crawl: Path) -> Iterator[list[object]]:
        for size in sizes:
            for with_meaning, name in (True, "with simulated meanings"), (False, "by words"):
                _write_crawl(crawl, size, with_meaning)
                ours = _in_own_process(_formgrove, crawl)
                yield [f"{size:,}", f"Formgrove, {name}", *_cells(ours)]
            theirs = _in_own_process(partial(_k_means, starts[size]), crawl)
            name = f"TF-IDF and KMeans, true k, {starts[size]} start(s)"
            yield [f"{size:,}", name, *_cells(theirs)]

    with tempfile.TemporaryDirectory() as folder:
        print_table(
            f"Domain rebuild: generated sources in {N_DOMAINS} domains, one thread",
            ["Sources", "Method", "Wall s", "CPU s", "Of it, KMeans.fit", "Peak GB", "Found", "F"],
            rows(Path(folder, "crawl")),
        )


def _cells(run: _Run) -> list[object]:
    times = run.seconds, run.cpu_seconds, run.last_step_seconds
    shown = ("" if seconds is None else f"{seconds:.1f}" for seconds in times)
    return [*shown, f"{run.peak_gb:.2f}", run.n_domains, run.f]


def _write_crawl(path: Path, size: int, with_meaning: bool) -> None:
    """A simulated meaning is its domain's random direction plus noise, and shows only the cost."""
    random = np.random.default_rng(0)
    directions, records = random.normal(size=(N_DOMAINS, _DIMENSIONS)), []
    for source, domain in islice(GeneratedCrawl(), size):
        if with_meaning:
            source.meaning = pack(directions[domain] + random.normal(0, _NOISE, _DIMENSIONS))
        records.append((zstandard.compress(msgspec.msgpack.encode(source), 1), domain))
    path.write_bytes(msgspec.msgpack.encode(records))


def _in_own_process(cluster: Clusterer, crawl: Path) -> _Run:
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(_measure, cluster, crawl).result()


def _measure(cluster: Clusterer, crawl: Path) -> _Run:
    records, truth = zip(*msgspec.msgpack.decode(crawl.read_bytes()), strict=True)
    sources = (msgspec.msgpack.decode(zstandard.decompress(r), type=Source) for r in records)
    with threadpool_limits(1):
        started, cpu_started = time.perf_counter(), time.process_time()
        labels, last_step = cluster(sources)
        seconds, cpu_seconds = time.perf_counter() - started, time.process_time() - cpu_started
    scores = int(labels.max()) + 1, f_measure(truth, labels.tolist())
    return _Run(seconds, cpu_seconds, last_step, peak_gb("self"), *scores)


def peak_gb(process: int | str) -> float:
    """Unlike `ru_maxrss`, this leaves out what the parent held when it forked."""
    status = Path(f"/proc/{process}/status").read_text()
    return sum(map(int, re.findall(r"VmHWM:\s*(\d+)", status))) * 1024 / 1e9


def _formgrove(sources: Iterator[Source]) -> tuple[np.ndarray, None]:
    """Includes stemming, the live model, each source's deciding words, and domains' labels."""
    return CAFC().fit(sources).labels_, None


def _k_means(starts: int, sources: Iterator[Source]) -> tuple[np.ndarray, float]:
    counts = DictVectorizer(dtype=np.float32, sort=False).fit_transform(map(_words, sources))
    commonest = np.argsort(-np.bincount(counts.indices), kind="stable")[:_MOST_WORDS]
    vectors = TfidfTransformer(sublinear_tf=True).fit_transform(counts[:, commonest])
    started = time.process_time()
    labels = KMeans(N_DOMAINS, n_init=starts, random_state=0).fit(vectors).labels_
    return labels, time.process_time() - started


def _words(source: Source) -> Counter[str]:
    """The page's text includes the form's."""
    words: Counter[str] = Counter()
    for counts in source.page.values():
        words.update(counts)
    return words


if __name__ == "__main__":
    parser = argparse.ArgumentParser("python -m ops.benchmarks.speed.rebuilds", description=__doc__)
    parser.add_argument("data", type=Path, help="a folder with forms/tel8 and forms/topics")
    parser.add_argument("--quick", action="store_true", help="a tenth of the sources")
    parser.add_argument("--starts", type=int, default=1, help="KMeans's, at the larger size")
    arguments = parser.parse_args()
    report(arguments.data, arguments.quick, arguments.starts)
