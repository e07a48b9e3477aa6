"""What pins do to the other sources of tel8, and whether unpinning undoes them.

uv run python -m ops.benchmarks.pins DATA
"""

import argparse
import random
from collections import Counter
from collections.abc import Iterator
from copy import deepcopy
from pathlib import Path

from ops.benchmarks.domains.crawls import Crawl, read_crawl, read_crawl_with_meaning
from ops.benchmarks.steering import Rebuilds
from ops.benchmarks.tables import print_table

_RIGHT_PINS, _WRONG_PINS = 20, 12


def report(folder: Path) -> None:
    crawls = {
        "meaning": read_crawl_with_meaning(folder, "tel8"),
        "words": read_crawl(folder, "tel8"),
    }
    print_table(
        "Pins on tel8, with a rebuild after each",
        ("By", "Pins", "F before", "Lowest F", "F after", "Right sources moved", "Return unpinned"),
        ((name, *row) for name, crawl in crawls.items() for row in _rows(crawl)),
    )


def _rows(crawl: Crawl) -> Iterator[tuple[object, ...]]:
    built, everything = Rebuilds(crawl), list(range(len(crawl.sources)))
    built.arrive(everything)
    before = built.rebuild()
    pairs = Counter(zip(crawl.topics, before.values(), strict=True))
    homes = {topic: home for (topic, home), _ in reversed(pairs.most_common()) if home is not None}
    is_right = [before[at] == homes[crawl.topics[at]] for at in everything]
    drawn = random.Random(0).sample(everything, len(everything))
    films = [at for at in drawn if crawl.topics[at] == "movies" and is_right[at]]
    trials = {
        "right, of any sources": drawn[:_RIGHT_PINS],
        "right, of the misplaced first": sorted(drawn, key=is_right.__getitem__)[:_RIGHT_PINS],
    }
    steps = {
        name: [{at: homes[crawl.topics[at]] for at in some[:n]} for n in range(1, len(some) + 1)]
        for name, some in trials.items()
    }
    steps["12 films to music"] = [dict.fromkeys(films[:_WRONG_PINS], homes["musicrecords"])]
    for name, pin_sets in steps.items():
        pinned, scores = deepcopy(built), []
        for pins in pin_sets:
            pinned.domains |= {at: before[at] for at in pins}  # The store keeps these apart.
            after = pinned.rebuild(pins)
            scores.append(pinned.score())
        moved = sum(
            is_right[at] and at not in pins and after[at] != before[at] for at in everything
        )
        free = (pinned.cafc.matches_[at].without_pin for at in pins)
        returned = sum(
            (None if home is None else pinned.cafc.ids_[home]) == before[at]
            for at, home in zip(pins, free, strict=True)
        )
        yield name, built.score(), min(scores), scores[-1], moved, f"{returned} of {len(pins)}"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    report(parser.parse_args().data)
