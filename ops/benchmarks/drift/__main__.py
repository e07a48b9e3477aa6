"""Calibrate the drift detector by replaying tel8 in seeded orders."""

import argparse
from concurrent.futures import Executor, ProcessPoolExecutor
from functools import partial
from pathlib import Path
from statistics import median

from ops.benchmarks.drift.through_daemon import first_alarm
from ops.benchmarks.drift.trials import DETECTORS, Trial, alarms_in_a_long_crawl, run_trial
from ops.benchmarks.tables import print_table

_LONG_CRAWLS, _LONG_CRAWL_SOURCES = 4, 25_000


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m ops.benchmarks.drift", description=__doc__)
    parser.add_argument("data", type=Path, help="a folder with forms/tel8.jsonl.gz")
    parser.add_argument("--replays", type=int, default=64, help="of each kind (default: 64)")
    options = parser.parse_args()
    with ProcessPoolExecutor(2) as pool:
        _report(pool, options.data, range(options.replays))  # Tuning used seeds from 1000.


def _report(pool: Executor, folder: Path, seeds: range) -> None:
    for title, grows in ("A rebuild at every 10% growth", True), ("Only one rebuild", False):
        steady, drifting = (
            list(pool.map(partial(run_trial, folder, drifts=drifts, grows=grows), seeds))
            for drifts in (False, True)
        )
        print_table(
            title,
            ["Detector", "False alarms", "Found in time", "Median delay"],
            (
                [name, _count([bool(t.alarms[name]) for t in steady]), *_detections(drifting, name)]
                for name in DETECTORS
            ),
        )
        print_table(
            f"{title}, by withheld domain",
            ["Domain", "Found in time", "Median delay", "Created at the alarm", "By its rebuild"],
            (
                _by_topic(drifting, t)
                for t in [*sorted({t.order.withheld or "" for t in drifting}), ""]
            ),
        )
    print_table(
        "Only one rebuild: the source that raised the first alarm",
        ["Withheld", "Change after", "Benchmark", "Daemon"],
        (
            [t.order.withheld, t.order.change, t.alarms["Formgrove"], first_alarm(folder, t.order)]
            for t in (*drifting[:6], *steady[:1])
        ),
    )
    long_crawl = partial(alarms_in_a_long_crawl, folder, length=_LONG_CRAWL_SOURCES)
    alarms = sum(pool.map(long_crawl, range(_LONG_CRAWLS)))
    print(f"\nFalse alarms in {_LONG_CRAWLS * _LONG_CRAWL_SOURCES:,} simulated sources: {alarms}")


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
