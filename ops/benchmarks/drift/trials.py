"""One replay under each detector, and a long crawl in which nothing changes."""

import random
from collections import Counter
from dataclasses import dataclass

import msgspec

from formgrove.models.drift import Arrival, DriftDetector
from formgrove.models.drift.detector import SETTLING
from ops.benchmarks.domains.crawls import Crawl
from ops.benchmarks.drift import detectors
from ops.benchmarks.drift.replays import Order, Step, assign, rebuild

DETECTORS = {
    "Formgrove": detectors.formgrove,
    "river's ADWIN": detectors.adwin,
    "Jensen-Shannon over 0.1": detectors.jensen_shannon,
}


@dataclass(frozen=True)
class Trial:
    order: Order
    alarms: dict[str, int | None]
    created_at_alarm: bool = False
    created_by_rebuild: bool = False

    def delay(self, detector: str) -> int | None:
        """An alarm before the change is no detection."""
        alarm = self.alarms[detector]
        return alarm - self.order.change if alarm and alarm > self.order.change else None


def run_trial(crawl: Crawl, order: Order, *, grows: bool) -> Trial:
    arrived, steps = crawl.take(order.positions), list(assign(crawl, order, grows=grows))
    alarms = {name: detect(arrived.sources, steps) for name, detect in DETECTORS.items()}
    if not (order.withheld and order.withheld in crawl.topics and (alarm := alarms["Formgrove"])):
        return Trial(order, alarms)
    moments = alarm, alarm + SETTLING
    created = (_creates(arrived, steps[:seen], order.withheld) for seen in moments)
    return Trial(order, alarms, *created)


def _creates(arrived: Crawl, steps: list[Step], topic: str) -> bool:
    """Whether a rebuild makes a domain that is mostly of the topic, and holds most of it."""
    previous: list[int | None] = []
    for step in steps:
        previous = list(step.rebuilt or [*previous, step.domain])
    labels = list(rebuild(arrived.sources[: len(steps)], previous).labels_)
    homes = Counter(d for d, t in zip(labels, arrived.topics, strict=False) if t == topic)
    return any(d >= 0 and 2 * n > max(homes.total(), labels.count(d)) for d, n in homes.items())


def alarms_in_a_long_crawl(crawl: Crawl, seed: int, length: int) -> int:
    """A model is built on half the crawl. The rest is drawn from, each draw as a new site."""
    built_on, rest = (crawl.take(part).sources for part in crawl.split(0.5, seed))
    matches = map(rebuild(built_on).model_.match, rest)
    pool = [Arrival.of(0, s, m.domain, m.score) for s, m in zip(rest, matches, strict=True)]
    detector, alarms = DriftDetector(), 0
    for at, arrival in enumerate(random.Random(seed).choices(pool, k=length)):
        detector.update(msgspec.structs.replace(arrival, id=at, site=str(at)))
        alarms += detector.alarm_at == detector.counted
    return alarms
