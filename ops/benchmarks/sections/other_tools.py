"""Baselines, given the links and words that Formgrove extracts."""

import random
from collections import Counter
from collections.abc import Callable
from functools import cache
from unittest.mock import patch

import igraph
import numpy as np
from sklearn.cluster import DBSCAN
from sklearn.feature_extraction import DictVectorizer
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.metrics.pairwise import cosine_similarity

from formgrove.models import HSClus
from formgrove.models.urls import match_key, path_of
from ops.benchmarks.sections.crawls import Crawl
from ops.benchmarks.sections.measures import Paths

_FEWEST_TO_SPLIT = 20
_LEAST_MODULARITY = 0.1
_MEDOID_STARTS = 10
_MEDOID_ROUNDS = 20


@cache
def leiden(crawl: Crawl) -> Paths:
    return _recursively(crawl, lambda graph: graph.community_leiden("modularity", n_iterations=10))


def dbscan(crawl: Crawl) -> Paths:
    """HSClus, with scikit-learn's DBSCAN in place of its own SCAN."""

    def scan(sigma: np.ndarray, epsilon: float, mu: int) -> np.ndarray:
        distances = ((sigma < epsilon) & ~np.eye(len(sigma), dtype=bool)).astype(np.float32)
        return DBSCAN(min_samples=mu, metric="precomputed").fit_predict(distances)

    with patch("formgrove.models.sections.paper.steps.scan", scan):
        found = HSClus(method="scan").fit(crawl.pages)
    return [found.path_to(section) for section in found.labels_]


def fast_modularity(crawl: Crawl) -> Paths:
    """Clauset, Newman and Moore's greedy merging."""
    return _recursively(crawl, lambda graph: graph.community_fastgreedy().as_clustering())


def k_medoids(crawl: Crawl) -> Paths:
    """One level, on the cosine of TF-IDF text, told the number of top sections."""
    bags = [sum(map(Counter, page.words.values()), Counter[str]()) for page in crawl.pages]
    vectors = TfidfTransformer(sublinear_tf=True).fit_transform(
        DictVectorizer().fit_transform(bags)
    )
    alike = cosine_similarity(vectors)
    count = len({path[0] for path in crawl.paths if path})
    results = []
    for seed in range(_MEDOID_STARTS):
        medoids = np.random.default_rng(seed).choice(len(alike), count, replace=False)
        for _ in range(_MEDOID_ROUNDS):
            members = alike[medoids].argmax(axis=0) == np.arange(count)[:, None]
            medoids = ((members @ alike) * members).argmax(axis=1)
        results.append(alike[medoids])
    best = max(results, key=lambda nearness: nearness.max(axis=0).sum())
    return [[medoid] for medoid in best.argmax(axis=0).tolist()]


def url_folders(crawl: Crawl) -> Paths:
    """The folders below those that all pages share."""
    paths = [path_of(page.url).split("/")[:-1] for page in crawl.pages]
    while all(paths) and len({path[0] for path in paths}) == 1:
        paths = [path[1:] for path in paths]
    return paths


def _recursively(crawl: Crawl, cluster: Callable[[igraph.Graph], igraph.VertexClustering]) -> Paths:
    """Split the undirected graph of links, and again each part that is large and modular."""
    igraph.set_random_number_generator(random.Random(0))
    number = {match_key(page.url): at for at, page in enumerate(crawl.pages)}
    edges = [
        (at, number[key])
        for at, page in enumerate(crawl.pages)
        for link in page.links
        if (key := match_key(link.url)) in number
    ]
    pages = list(range(len(crawl.pages)))
    waiting = [igraph.Graph(len(pages), edges, vertex_attrs={"page": pages}).simplify()]
    paths: list[list[int]] = [[] for _ in pages]
    while waiting:
        parts = cluster(graph := waiting.pop())
        is_top = graph.vcount() == len(pages)
        if len(parts) > 1 and (is_top or parts.modularity >= _LEAST_MODULARITY):
            for page, part in zip(graph.vs["page"], parts.membership, strict=True):
                paths[page].append(part)
            waiting += [part for part in parts.subgraphs() if part.vcount() >= _FEWEST_TO_SPLIT]
    return paths
