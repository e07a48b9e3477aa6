"""The tree of topics on wide, the set that is nearest to a real crawl, beside BERTopic."""

import json
import random
import subprocess
import tempfile
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import fmean
from typing import Any

import numpy as np

from formgrove.daemon.rebuild.domains import read_domain_snapshot
from formgrove.daemon.store.file.opening import open_snapshot
from formgrove.models import CAFC, f_measure, hierarchical_f
from formgrove.models.domains.grouping import scores_in_groups
from formgrove.models.domains.sample import unpack_source
from formgrove.models.meaning.vectors import unpack
from ops.benchmarks.daemons import FORMGROVE
from ops.benchmarks.datasets import read_dataset
from ops.benchmarks.domains.through_commands import live_rows
from ops.benchmarks.tables import print_table

_SAMPLES = 5


def report(folder: Path) -> None:
    with tempfile.TemporaryDirectory() as store:
        print_table("wide", ("Measure", "Result"), _rows(folder, Path(store)))
    header = "Crawl", "F of the replies", "F after a rebuild"
    wide = {"wide": read_dataset(folder, "forms/wide")}
    print_table("Built on 60%, the rest posted one at a time", header, live_rows(wide, splits=1))


def _run(*arguments: object) -> str:
    command = [FORMGROVE, *map(str, arguments)]
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def _rows(folder: Path, store: Path) -> Iterator[Sequence[object]]:
    file, started = folder / "forms/wide.jsonl.gz", time.monotonic()
    _run("cluster", file, "--data", store)
    yield "Seconds for `cluster`", time.monotonic() - started
    scores = json.loads(_run("evaluate", file, "--data", store, "--json"))
    yield from ((key, scores[key]) for key in ("f", "tree_f", "topics", "unassigned"))
    broad = sorted({each["label"].split("/")[0] for each in scores["classes"]})
    for name, half in ("chosen on", broad[1::2]), ("not chosen on", broad[::2]):
        own = [each for each in scores["classes"] if each["label"].split("/")[0] in half]
        mean = fmean([each["f"] for each in own], [each["answers"] for each in own])
        yield f"F of the classes that settings were {name}", mean
    yield from _with_stored_meanings(folder, store)


def _with_stored_meanings(folder: Path, store: Path) -> Iterator[Sequence[object]]:
    """These use the library on the store's own sources, which spares encoding them again."""
    with open_snapshot(store) as db:
        snapshot = read_domain_snapshot(db, by_meaning=True)
    sources, sites = [*map(unpack_source, snapshot.sources)], snapshot.sites
    pages = [*map(json.loads, _run("export", "--data", store).splitlines())]
    hosts = {
        r["url"].split("/")[2].removeprefix("www."): r for r in read_dataset(folder, "forms/wide")
    }
    main = {page["source"]: hosts.get(page["site"], {}).get("label") for page in pages}
    known = [main.get(source_id) for source_id in snapshot.source_ids]
    rows = [at for at, label in enumerate(known) if label]

    whole = CAFC().fit(sources, sites=sites)
    classes = np.unique([known[at] for at in rows], return_inverse=True)[1]
    vectors = np.array([whole.model_.space.vector(sources[at]) for at in rows])
    nearest = scores_in_groups(vectors, classes).argmax(axis=1)
    yield "Nearest true centroid, leaving one out", float(np.mean(nearest == classes))
    for seed in range(_SAMPLES):
        kept = set(random.Random(seed).sample(sorted(set(sites)), round(0.9 * len(set(sites)))))
        some = [at for at, site in enumerate(sites) if site in kept]
        labels = CAFC().fit([sources[at] for at in some], sites=[sites[at] for at in some]).labels_
        pairs = [pair for pair in zip(whole.labels_[some], labels, strict=True) if pair[0] >= 0]
        yield f"90% sample {seed}: F against the whole", f_measure(*zip(*pairs, strict=True))

    texts = [" ".join([s.title, *s.link_texts, *s.page.get("heading", ())]) for s in sources]
    topics = _bertopic(texts, unpack([source.meaning for source in sources]))
    labels, found = [known[at] for at in rows], [topics[at] for at in rows]
    yield "BERTopic on the same meanings: F", f_measure(labels, found)
    paths = (str(label).split("/") for label in labels)
    yield "Its tree F", hierarchical_f(paths, ([topic] for topic in found), smallest=10)
    yield "Its topics", len(Counter(topics))


def _bertopic(texts: list[str], meanings: Any) -> list[int]:
    """Its defaults, with a fixed seed, and its outliers reassigned."""
    from bertopic import BERTopic
    from bertopic.backend import BaseEmbedder
    from umap import UMAP

    reducer = UMAP(n_neighbors=15, n_components=5, min_dist=0, metric="cosine", random_state=0)
    model = BERTopic(embedding_model=BaseEmbedder(), umap_model=reducer)
    topics, _ = model.fit_transform(texts, meanings)
    return [
        *map(int, model.reduce_outliers(texts, topics, strategy="embeddings", embeddings=meanings))
    ]
