"""How like real sources the generated ones are."""

import math
from collections import Counter
from itertools import islice
from pathlib import Path

import numpy as np

from formgrove.models.domains.sample import PackedSources, Sample
from formgrove.models.domains.weighting import Weighting
from formgrove.models.source import Source
from ops.benchmarks.domains.crawls import Crawl, read_crawl
from ops.benchmarks.speed.generated_sources import GeneratedCrawl
from ops.benchmarks.tables import print_table


def report(data: Path) -> None:
    """Each generated sample has as many sources and domains as the real set beside it."""
    tel8, topics = read_crawl(data, "tel8"), read_crawl(data, "topics")
    columns = {
        "tel8": _statistics(tel8),
        "Generated, thin": _statistics(_generated_like(tel8, whole_pages=False)),
        "topics": _statistics(topics),
        "Generated, whole pages": _statistics(_generated_like(topics, whole_pages=True)),
    }
    rows = ([name, *(column[name] for column in columns.values())] for name in columns["tel8"])
    print_table("Real and generated sources", ["Measure", *columns], rows)


def _generated_like(real: Crawl, *, whole_pages: bool) -> Crawl:
    sizes = [size for _, size in Counter(real.topics).most_common()]
    wanted = Counter(dict(enumerate(sizes)))
    crawl = Crawl([], [])
    for source, domain in GeneratedCrawl():
        if wanted[domain] and ("margin" in source.page) == whole_pages:
            wanted[domain] -= 1
            crawl.sources.append(source)
            crawl.topics.append(str(domain))
        if not wanted.total():
            break
    return crawl


def _statistics(crawl: Crawl) -> dict[str, object]:
    words = [_words(crawl.sources[at]) for at in crawl.shuffled(0)]
    in_all, in_quarter = (len(set().union(*islice(words, len(words) // n))) for n in (1, 4))
    rows = [*range(len(crawl.sources))]
    vectors = Sample.of(PackedSources(crawl.sources), rows, rows, Weighting()).terms
    similarities = (vectors @ vectors.T).toarray().astype(float)
    np.fill_diagonal(similarities, np.nan)
    topics = np.array(crawl.topics)
    same = topics[:, None] == topics
    return {
        "Distinct words in a source, median": round(np.median([*map(len, words)])),
        "The same, mean": round(np.mean([*map(len, words)])),
        "Distinct words in all": in_all,
        "Heaps' exponent": math.log(in_all / in_quarter, 4),
        "Mean similarity within a domain": np.nanmean(similarities[same]),
        "The same, between domains": similarities[~same].mean(),
        "Nearest neighbour is of the same domain": np.mean(
            topics[np.nanargmax(similarities, axis=1)] == topics
        ),
    }


def _words(source: Source) -> set[str]:
    return set(source.form).union(*source.page.values())
