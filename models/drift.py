"""Whether the sources that arrive now differ from those that came before.

Each measure is tested over several spans of recent sources, against the earlier ones. The
tests only ask whether the order of arrival could be random, so they need no training.
"""

import heapq
import math
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from itertools import chain
from statistics import fmean
from typing import Literal, Self, TypeAlias

from msgspec import Struct

from formgrove.models.domains import Source
from formgrove.models.drift_evidence import surprise_of_fall, surprise_of_rise
from formgrove.models.pages.features import Location
from formgrove.models.pages.languages import stemmer_of

__all__ = ["Arrival", "DriftDetector", "Finding", "Measure", "Reading", "Rise"]

Measure: TypeAlias = Literal["share_shift", "unassigned_share", "similarity_fall", "rising_terms"]

_MEMORY = 1000
_SPANS = 20, 30, 45, 60, 120
_SHOWN_SPAN = 60
_FEWEST_EARLIER = 30
_TEST_EVERY = 5
_SETTLING = 60
_ALARM_SURPRISE = 5.0
# With a long memory even a trifle is significant, so a change must also be large.
_LEAST_RISE = 0.12
_LEAST_FALL = 0.25
_TERMS_PER_SOURCE = 20
_LOCATIONS: dict[Location, float] = {"title": 10, "summary": 2, "heading": 2, "margin": 0.5}
_FORM_WEIGHT = 10
_CAUSES_SHOWN = 5


class Arrival(Struct, array_like=True):
    """One new source. `score` and `fitted` are from its live assignment, if there was a model.

    A member's score won't do: it helped to make its centroid, and so scores higher.
    """

    id: int
    url: str
    site: str
    terms: dict[str, str]
    """Its main stems, each with a spelling."""
    domain: int | None = None
    score: float | None = None
    fitted: bool = False

    @classmethod
    def of(
        cls, id: int, source: Source, domain: int | None = None, score: float | None = None
    ) -> Self:
        site = source.host.removeprefix("www.")
        return cls(id, source.url, site, _main_terms(source), domain, score, domain is not None)


class Rise(Struct):
    """The share of the earlier sources, and of the recent ones, with some domain or word."""

    what: int | str
    before: float
    recent: float


class Finding(Struct):
    """One measure, over the span that gives most evidence. Evidence of 1 raises an alarm."""

    evidence: float = 0
    span: int = 0
    before: float = 0
    recent: float = 0
    rises: list[Rise] = []
    examples: list[str] = []


class Reading(Struct):
    """`values` are over the last 60 sources, from 0 to 1."""

    values: dict[Measure, float]
    findings: dict[Measure, Finding]

    @property
    def evidence(self) -> float:
        return max(finding.evidence for finding in self.findings.values())


class DriftDetector(Struct, dict=True):
    """Give it each new source with `update`. It is plain data, which msgspec can store.

    An alarm lasts for 60 sources, or until `settle`. What came before it is then
    forgotten, so that one change raises one alarm.
    """

    arrivals: list[Arrival] = []
    counted: int = 0
    alarm_at: int | None = None

    @property
    def drifting(self) -> bool:
        return self.alarm_at is not None

    @cached_property
    def _term_totals(self) -> Counter[int | str]:
        return _totals(arrival.terms for arrival in self.arrivals)

    def is_counted(self, site: str) -> bool:
        """A site has one say among the recent sources, however many it brings."""
        return all(arrival.site != site for arrival in self.arrivals[-_SPANS[-1] :])

    def update(self, arrival: Arrival) -> Reading | None:
        """Return a reading for every fifth source that counts, once there is a model."""
        if not self.is_counted(arrival.site):
            return None
        self._term_totals.update(arrival.terms.keys())
        self.arrivals = [*self.arrivals, arrival]
        self._keep_last(_MEMORY)
        self.counted += 1
        if self.alarm_at is not None and self.counted - self.alarm_at > _SETTLING:
            self.settle()
        if self.counted % _TEST_EVERY or arrival.score is None:
            return None
        reading = self.read()
        if reading.evidence >= 1 and self.alarm_at is None:
            self.alarm_at = self.counted
        return reading

    def relabel(self, domains: Mapping[int, int | None]) -> None:
        """Give each arrival's domain after a rebuild, so that shares compare like with like."""
        for arrival in self.arrivals:
            arrival.domain = domains.get(arrival.id)

    def settle(self) -> None:
        """End the alarm, and take the sources since it began as normal."""
        if self.alarm_at is not None:
            self._keep_last(self.counted - self.alarm_at + 1)
            self.alarm_at = None

    def read(self) -> Reading:
        assigned = [arrival for arrival in self.arrivals if arrival.domain is not None]
        live = [arrival for arrival in self.arrivals if arrival.score is not None]
        terms = _rising_terms(self.arrivals, self._term_totals)
        return Reading(
            {
                "share_shift": _total_variation(*_halves(assigned)),
                "unassigned_share": fmean([not a.fitted for a in live[-_SHOWN_SPAN:]] or [0]),
                "similarity_fall": _fall(*map(_scores, _halves(live))),
                "rising_terms": max((r.recent - r.before for r in terms.rises), default=0),
            },
            {
                "share_shift": _share_shift(assigned),
                "unassigned_share": _unassigned_share(live),
                "similarity_fall": _similarity_fall(live),
                "rising_terms": terms,
            },
        )

    def _keep_last(self, count: int) -> None:
        totals = self._term_totals
        for term in chain.from_iterable(arrival.terms for arrival in self.arrivals[:-count]):
            totals[term] -= 1
            if not totals[term]:
                del totals[term]
        self.arrivals = self.arrivals[-count:]


def _share_shift(assigned: Sequence[Arrival]) -> Finding:
    marks = [[a.domain or 0] for a in assigned]
    return _plainest_rise(assigned, marks, _totals(marks))


def _unassigned_share(live: Sequence[Arrival]) -> Finding:
    marks = [[] if a.fitted else [0] for a in live]
    return _plainest_rise(live, marks, _totals(marks))


def _rising_terms(arrivals: Sequence[Arrival], totals: Counter[int | str]) -> Finding:
    finding = _plainest_rise(arrivals, [a.terms for a in arrivals], totals)
    for rise in finding.rises:
        words = Counter(a.terms.get(str(rise.what)) for a in arrivals[-finding.span :])
        rise.what = next(word for word, _ in words.most_common() if word)
    return finding


def _similarity_fall(live: Sequence[Arrival]) -> Finding:
    best, scores = Finding(), _scores(live)
    for span in _spans(live):
        earlier, recent = scores[:-span], scores[-span:]
        evidence = surprise_of_fall(recent, earlier) / _ALARM_SURPRISE
        evidence = min(evidence, evidence * _fall(earlier, recent) / _LEAST_FALL)
        if evidence > best.evidence:
            worst = heapq.nsmallest(_CAUSES_SHOWN, live[-span:], key=lambda a: a.score or 0)
            best = Finding(evidence, span, fmean(earlier), fmean(recent), [], _urls(worst))
    return best


def _plainest_rise(
    arrivals: Sequence[Arrival], marks: Sequence[Iterable[int | str]], totals: Counter[int | str]
) -> Finding:
    """Find which marks, such as words, the recent arrivals bear more often than the earlier."""
    best = Finding()
    for span in _spans(arrivals):
        n_earlier, least = len(arrivals) - span, _LEAST_RISE * span
        counts = _totals(marks[-span:])
        surprises = {
            mark: surprise_of_rise(count, span, totals[mark] - count, n_earlier)
            for mark, count in counts.items()
            if count >= least and count - (totals[mark] - count) * span / n_earlier >= least
        }
        if not surprises:
            continue
        # Among many marks some rise by chance. One that is too rare to rise is no trial.
        trials = sum(totals[mark] >= least for mark in counts)
        top = heapq.nlargest(_CAUSES_SHOWN, surprises, key=surprises.__getitem__)
        evidence = (surprises[top[0]] - math.log10(trials)) / _ALARM_SURPRISE
        if evidence > best.evidence:
            top = [mark for mark in top if surprises[mark] >= surprises[top[0]] / 2]
            rises = [Rise(m, (totals[m] - counts[m]) / n_earlier, counts[m] / span) for m in top]
            borne = {at: len(set(top).intersection(marks[at])) for at in range(-1, -span - 1, -1)}
            plain = heapq.nlargest(_CAUSES_SHOWN, borne, key=borne.__getitem__)
            examples = _urls(arrivals[at] for at in plain if borne[at])
            best = Finding(evidence, span, rises[0].before, rises[0].recent, rises, examples)
    return best


def _totals(marks: Iterable[Iterable[int | str]]) -> Counter[int | str]:
    return Counter(chain.from_iterable(marks))


def _spans(arrivals: Sequence[Arrival]) -> list[int]:
    return [span for span in _SPANS if len(arrivals) - span >= _FEWEST_EARLIER]


def _halves(arrivals: Sequence[Arrival]) -> tuple[Sequence[Arrival], Sequence[Arrival]]:
    cut = len(arrivals) - min(_SHOWN_SPAN, len(arrivals) // 2)
    return arrivals[:cut], arrivals[cut:]


def _total_variation(earlier: Sequence[Arrival], recent: Sequence[Arrival]) -> float:
    before, now = Counter(a.domain for a in earlier), Counter(a.domain for a in recent)
    return sum(max(0, n / len(recent) - before[d] / len(earlier)) for d, n in now.items())


def _fall(earlier: Sequence[float], recent: Sequence[float]) -> float:
    return max(0, 1 - fmean(recent) / fmean(earlier)) if recent and any(earlier) else 0


def _scores(live: Iterable[Arrival]) -> list[float]:
    return [arrival.score or 0 for arrival in live]


def _urls(arrivals: Iterable[Arrival]) -> list[str]:
    return [arrival.url for arrival in arrivals]


def _main_terms(source: Source) -> dict[str, str]:
    """These depend on no model, so no rebuild can hide a new topic from them."""
    stem_of = stemmer_of(source.language)
    weights: dict[str, float] = {}
    spellings: dict[str, str] = {}
    passages = [(w, _LOCATIONS.get(at, 1)) for at, w in source.page.items() if at != "option"]
    for words, weight in (source.form, _FORM_WEIGHT), *passages:
        for word, count in words.items():
            stem = stem_of(word)
            weights[stem] = weights.get(stem, 0) + weight * count
            spellings.setdefault(stem, word)
    main = heapq.nlargest(_TERMS_PER_SOURCE, weights, key=weights.__getitem__)
    return {stem: spellings[stem] for stem in main}
