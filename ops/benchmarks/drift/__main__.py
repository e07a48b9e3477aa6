"""Calibrate the drift detector by replaying tel8, world and wide in seeded orders, with meaning."""

import argparse
from pathlib import Path
from statistics import median

from ops.benchmarks.domains.crawls import Crawl
from ops.benchmarks.drift.replays import (
    encoded_crawl,
    new_language_order,
    new_topic_order,
    steady_order,
)
from ops.benchmarks.drift.through_daemon import first_alarm
from ops.benchmarks.drift.trials import DETECTORS, Trial, alarms_in_a_long_crawl, run_trial
from ops.benchmarks.tables import print_table

_LONG_CRAWLS, _LONG_CRAWL_SOURCES = 2, 10_000
_DAEMON_REPLAYS = 2
# A replay with a rebuild at each 10% of growth takes ten times as long, so there are fewer.
_FEWER_ON_GROWTH = 4


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m ops.benchmarks.drift", description=__doc__)
    parser.add_argument("data", type=Path, help="a folder with those three under forms/")
    parser.add_argument(
        "--replays",
        type=int,
        default=64,
        help="of each kind on tel8 with one rebuild; other cases get fewer (default: 64)",
    )
    options = parser.parse_args()
    seeds = range(options.replays)  # Tuning used seeds from 1000.
    tel8, world = (encoded_crawl(options.data, name) for name in ("tel8", "world"))
    drifting = _replay("tel8, one rebuild", tel8, seeds, grows=False)
    _replay("wide, one rebuild", encoded_crawl(options.data, "wide"), seeds[:16], grows=False)
    _replay_languages("world, one rebuild", world, range(-(-len(seeds) // 2)))
    _replay("tel8, rebuilt on growth", tel8, range(-(-len(seeds) // _FEWER_ON_GROWTH)), grows=True)
    print_table(
        "tel8, one rebuild: the source that raised the first alarm",
        ["Withheld", "Change after", "Benchmark", "Daemon"],
        (
            [
                t.order.withheld,
                t.order.change,
                t.alarms["Formgrove"],
                first_alarm(options.data, t.order),
            ]
            for t in drifting[:_DAEMON_REPLAYS]
        ),
    )
    alarms = sum(alarms_in_a_long_crawl(tel8, s, _LONG_CRAWL_SOURCES) for s in range(_LONG_CRAWLS))
    print(f"\nFalse alarms in {_LONG_CRAWLS * _LONG_CRAWL_SOURCES:,} simulated sources: {alarms}")


def _replay(title: str, crawl: Crawl, seeds: range, *, grows: bool) -> list[Trial]:
    """Print how steady replays and those with a new topic went, and return the latter."""
    steady, drifting = (
        [run_trial(crawl, order(crawl, seed), grows=grows) for seed in seeds]
        for order in (steady_order, new_topic_order)
    )
    print_table(
        title,
        ["Detector", "False alarms", "Found in time", "Median delay"],
        ([name, _alarms(steady, name), *_detections(drifting, name)] for name in DETECTORS),
    )
    print_table(
        f"{title}, by withheld domain",
        ["Domain", "Found in time", "Median delay", "Created at the alarm", "By its rebuild"],
        (_by_topic(drifting, t) for t in [*sorted({t.order.withheld or "" for t in drifting}), ""]),
    )
    return drifting


def _replay_languages(title: str, crawl: Crawl, seeds: range) -> None:
    _replay(title, crawl, seeds, grows=False)
    trials = [run_trial(crawl, new_language_order(crawl, seed), grows=False) for seed in seeds]
    print_table(
        f"{title}, a new language on known topics",
        ["Detector", "False alarms"],
        ([name, _alarms(trials, name)] for name in DETECTORS),
    )


def _alarms(trials: list[Trial], detector: str) -> str:
    return _count([bool(trial.alarms[detector]) for trial in trials])


def _by_topic(trials: list[Trial], topic: str) -> list[object]:
    trials = [trial for trial in trials if topic in ("", trial.order.withheld)]
    found = [trial for trial in trials if trial.delay("Formgrove")]
    return [
        topic or "all",
        *_detections(trials, "Formgrove"),
        _count([trial.created_at_alarm for trial in found]),
        _count([trial.created_by_rebuild for trial in found]),
    ]


def _detections(trials: list[Trial], detector: str) -> tuple[str, str]:
    delays = [trial.delay(detector) for trial in trials]
    found = [delay for delay in delays if delay]
    return _count([bool(delay) for delay in delays]), f"{median(found):.0f}" if found else ""


def _count(outcomes: list[bool]) -> str:
    return f"{sum(outcomes)} of {len(outcomes)}"


if __name__ == "__main__":
    main()
