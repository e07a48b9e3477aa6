"""The drift detector: it remembers recent sources, and starts and ends alarms."""

from collections import Counter
from collections.abc import Mapping
from functools import cached_property
from itertools import chain

from msgspec import Struct

from formgrove.models.drift.arrival import Arrival
from formgrove.models.drift.measures import SPANS, count_marks, take_reading
from formgrove.models.drift.results import Reading

_MEMORY = 1000
_TEST_EVERY = 5
_EVIDENCE_TO_TEST_EACH = 0.7
SETTLING = 20
"""An alarm lasts this many sources, as at its start a new topic often has too few for a domain."""
_BURST, _BEFORE_BURST = 15, 60


class DriftDetector(Struct, dict=True):
    """Raise an alarm when new sources differ from earlier ones.

    Give it each new source with `update`. It is plain data, which msgspec can store.

    An alarm lasts for 20 sources. Those, the run that raised it, and an earlier run then all count
    as normal. So one change raises one alarm, and a return to the old mix raises none.
    """

    arrivals: list[Arrival] = []
    counted: int = 0
    alarm_at: int | None = None
    settled: list[list[int]] = []
    """The ids in each run that counts as normal."""
    near_alarm: bool = False

    @property
    def drifting(self) -> bool:
        return self.alarm_at is not None

    @cached_property
    def _term_totals(self) -> Counter[int | str]:
        return count_marks(arrival.terms for arrival in self.arrivals)

    def is_counted(self, site: str) -> bool:
        """Whether a new source of `site` would count. A site counts once among recent sources."""
        return all(arrival.site != site for arrival in self.arrivals[-SPANS[-1] :])

    def update(self, arrival: Arrival) -> Reading | None:
        """Add a new source, and return a reading if one is due.

        Once there is a model, one is due after every fifth source, or after each near an alarm.
        """
        if not self.is_counted(arrival.site):
            return None
        self._term_totals.update(arrival.terms.keys())
        self.arrivals = [*self.arrivals, arrival]
        self._keep_last(_MEMORY)
        self.counted += 1
        if self.alarm_at is not None and self.counted - self.alarm_at > SETTLING:
            self.settle()
        if arrival.score is None or (self.counted % _TEST_EVERY and not self.near_alarm):
            return None
        reading = self.read()
        if reading.evidence >= 1 and self.alarm_at is None:
            self.alarm_at = self.counted
        self.near_alarm = not self.drifting and reading.evidence >= _EVIDENCE_TO_TEST_EACH
        return reading

    def relabel(self, domains: Mapping[int, int | None]) -> None:
        """Set each remembered source's domain after a rebuild, so that shares stay comparable."""
        for arrival in self.arrivals:
            arrival.domain = domains.get(arrival.id)

    def replace_meanings(self, meanings: Mapping[int, bytes]) -> None:
        """Set each remembered source's meaning, after the encoder was added or changed."""
        for arrival in self.arrivals:
            arrival.meaning = meanings.get(arrival.id, b"")

    def settle(self) -> None:
        """End the alarm."""
        if self.alarm_at is not None:
            ids = [arrival.id for arrival in self.arrivals]
            alarm = len(ids) - SETTLING
            sizes = 3 * _BURST + _BEFORE_BURST, 3 * _BURST, _BURST
            cuts = [max(alarm - size, 0) for size in sizes]
            runs = ids[cuts[0] : cuts[1]], ids[cuts[2] : alarm], ids[alarm:]
            remembered = [run for run in self.settled if run and run[0] in ids]
            self.settled, self.alarm_at = [*remembered, *runs], None

    def read(self) -> Reading:
        return take_reading(self.arrivals, self._term_totals, self.settled)

    def _keep_last(self, count: int) -> None:
        totals = self._term_totals
        for term in chain.from_iterable(arrival.terms for arrival in self.arrivals[:-count]):
            totals[term] -= 1
            if not totals[term]:
                del totals[term]
        self.arrivals = self.arrivals[-count:]
