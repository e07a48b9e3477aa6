"""Whether the crawl is drifting, as the store has it."""

from typing import get_args

from sqlite_utils import Database

from formgrove.daemon.drift_answers import Drift, DriftMeasure, Measure


def drift_report(db: Database) -> Drift:
    measures = [DriftMeasure(name, 0, 0) for name in get_args(Measure)]
    return Drift(drifting=False, summary="Drift is not measured yet.", measures=measures)
