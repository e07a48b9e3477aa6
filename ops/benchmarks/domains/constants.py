"""What each constant of the default method is worth: F when it is set to do nothing, or doubled."""

from collections.abc import Iterator, Sequence
from contextlib import nullcontext
from pathlib import Path
from unittest.mock import patch

from msgspec.structs import replace

from formgrove.models import CAFC
from formgrove.models.domains import tuning
from ops.benchmarks.domains.crawls import Crawl, read_crawl_with_meaning
from ops.benchmarks.tables import print_table

_CHANGES = {
    "LOCATION_WEIGHTS": {},
    "WORDS_FOR_HALF_WEIGHT": 0,
    "MEANING_SHARE": 0.999,
    "SOURCES_FOR_OWN_CENTRE": 1e6,
    "NEIGHBOURS_POWER": 1 / 6,
    "SMOOTHING_ROUNDS": 0,
    "CO_CITATION_WEIGHT": 0,
    "JOINING_SIMILARITY": 0.4,
    "JOINING_SIMILARITY_BY_WORDS": 0.5,
    "FIT_SHARE": 1.2,
    "LEAST_MEMBER_SCORE": 0.5,
}


def report(folder: Path) -> None:
    crawls = {n: read_crawl_with_meaning(folder, n) for n in ("wide", "world", "tel8", "topics")}
    tel8 = crawls["tel8"]
    crawls["tel8 by words"] = Crawl([replace(s, meaning=b"") for s in tel8.sources], tel8.topics)
    header = "Constant", "Set to", *crawls, "tel8 by words, simulated hubs"
    print_table("F with one constant changed", header, _rows(crawls))


def _rows(crawls: dict[str, Crawl]) -> Iterator[Sequence[object]]:
    by_words = crawls["tel8 by words"]
    cases = [(crawl, []) for crawl in crawls.values()]
    cases.append((by_words, by_words.simulate_hubs(0.69, 0)))
    for name, value in [("", ""), *_CHANGES.items()]:
        with patch.object(tuning, name, value) if name else nullcontext():
            fits = ((crawl, CAFC().fit(crawl.sources, hubs=hubs)) for crawl, hubs in cases)
            yield name or "None", value, *(crawl.score(fit.labels_.tolist()) for crawl, fit in fits)
