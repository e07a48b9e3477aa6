"""Three detectors. Each gives the number of sources seen at its first alarm, or None."""

from collections import Counter
from collections.abc import Sequence

from river.drift import ADWIN
from scipy.spatial.distance import jensenshannon

from formgrove.models.drift import Arrival, DriftDetector
from formgrove.models.source import Source
from ops.benchmarks.drift.replays import Step

_WINDOW = 60


def formgrove(sources: Sequence[Source], steps: Sequence[Step]) -> int | None:
    detector = DriftDetector()
    for at, (source, step) in enumerate(zip(sources, steps, strict=True)):
        detector.update(Arrival.of(at, source, step.domain, step.score))
        if detector.drifting:
            return at + 1
        if step.rebuilt:
            detector.relabel(dict(enumerate(step.rebuilt)))
    return None


def adwin(_: Sequence[Source], steps: Sequence[Step]) -> int | None:
    """One watches the scores, and one whether sources are left unassigned."""
    scores, misses = ADWIN(), ADWIN()
    for seen, step in enumerate(steps, 1):
        if step.score is not None:
            scores.update(step.score)
            misses.update(step.domain is None)
            if scores.drift_detected or misses.drift_detected:
                return seen
    return None


def jensen_shannon(_: Sequence[Source], steps: Sequence[Step]) -> int | None:
    """The divergence in bits between recent and earlier shares, with the unassigned as one more."""
    domains: list[int | None] = []
    for seen, step in enumerate(steps, 1):
        domains = list(step.rebuilt or [*domains, step.domain])
        if seen >= 2 * _WINDOW and step.score is not None:
            counts = Counter(domains[:-_WINDOW]), Counter(domains[-_WINDOW:])
            shares = ([count[domain] for domain in set(domains)] for count in counts)
            if jensenshannon(*shares, base=2) ** 2 > 0.1:
                return seen
    return None
