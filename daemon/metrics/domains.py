"""The sizes of the largest domains, in a number of series that is bounded over time too.

A size is keyed by the domain's lasting id, and the name has a series of its own, so a new label
doesn't cut a domain's history in two. Prometheus keeps every series that it has ever seen, so new
pairs of id and name are also rationed.
"""

import threading
import time
from collections.abc import Callable, Iterator, Sequence

from prometheus_client.core import GaugeMetricFamily
from prometheus_client.registry import Collector

from formgrove.daemon.answers.domains import DomainSummary

LARGEST = 12
NEW_NAMES_AN_HOUR = 24
_LONGEST_NAME = 60


class DomainMetrics(Collector):
    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self._clock = clock
        self._lock = threading.Lock()  # Two scrapes may refresh at once.
        self._admitted_at: dict[tuple[int, str], float] = {}
        self._names: dict[int, str] = {}
        self._rows: list[tuple[str, str, int]] = []
        self.refresh([])

    def refresh(self, largest_first: Sequence[DomainSummary]) -> None:
        with self._lock:
            now = self._clock()
            self._admitted_at = {
                pair: at for pair, at in self._admitted_at.items() if now - at < 3600
            }
            self._names = {
                domain.id: name
                for domain in largest_first[:LARGEST]
                if (name := self._name_to_show(domain, now)) is not None
            }
            shown = [
                (str(d.id), self._names[d.id], d.size) for d in largest_first if d.id in self._names
            ]
            rest = sum(d.size for d in largest_first if d.id not in self._names)
            self._rows = [*shown, ("other", "all other domains", rest)]

    def collect(self) -> Iterator[GaugeMetricFamily]:
        sizes = GaugeMetricFamily(
            "formgrove_domain_sources",
            f"Sources in each of the {LARGEST} largest domains, by id, and in all the others.",
            labels=["domain"],
        )
        names = GaugeMetricFamily(
            "formgrove_domain_info",
            "Always 1. Gives the name or label of each of those domains.",
            labels=["domain", "name"],
        )
        for domain, name, size in self._rows:
            sizes.add_metric([domain], size)
            names.add_metric([domain, name], 1)
        yield from (sizes, names)

    def _name_to_show(self, domain: DomainSummary, now: float) -> str | None:
        """Return the name for a domain's series.

        Past the hourly limit on new names, a domain keeps its old one, or has none and is not
        shown.
        """
        name = "".join(c if c.isprintable() else " " for c in domain.label[:_LONGEST_NAME])
        shown = self._names.get(domain.id)
        if name != shown and (domain.id, name) not in self._admitted_at:
            if len(self._admitted_at) >= NEW_NAMES_AN_HOUR:
                return shown
            self._admitted_at[domain.id, name] = now
        return name
