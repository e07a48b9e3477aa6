"""The four measures of drift. Each compares a *span* of the latest sources with those before."""

import heapq
import math
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import chain, compress
from statistics import fmean
from typing import TypeAlias

from formgrove.models.drift.arrival import Arrival
from formgrove.models.drift.evidence import surprise_of_fall, surprise_of_rise
from formgrove.models.drift.neighbourhoods import neighbourhoods
from formgrove.models.drift.results import Finding, Reading, Rise

Runs: TypeAlias = Sequence[Sequence[int]]
Marks: TypeAlias = Iterable[int | str]
Totals: TypeAlias = Counter[int | str]

SPANS = 20, 30, 45, 60, 120
_SHOWN_SPAN = 60
_FEWEST_EARLIER = 30
_ALARM_SURPRISE, _SURPRISE_AFTER_SETTLING = 4.25, 2.5
_FEWEST_IN_A_RUN = 5
# With a long memory even a trifle is significant, so a change must also be large.
_LEAST_RISE = 0.12
_LEAST_FALL = 0.25
_FALL_OF_STRANGERS = 0.1
_CAUSES_SHOWN = 5


def take_reading(arrivals: Sequence[Arrival], term_totals: Totals, settled: Runs = ()) -> Reading:
    """A change counts only if it is also one from each `settled` run of sources."""
    assigned = [arrival for arrival in arrivals if arrival.domain is not None]
    scored = [arrival for arrival in arrivals if arrival.score is not None]
    live = [arrival for arrival in scored if arrival.scale == scored[-1].scale]
    comparable = _in_main_language(live) if live and live[-1].meaning else live
    # A crawl's target may be what no domain fits yet.
    comparable = [arrival for arrival in comparable if not arrival.is_sought]
    terms = _rising_terms(arrivals, term_totals, settled)
    return Reading(
        {
            "share_shift": _total_variation(*_halves(assigned)),
            "unassigned_share": fmean([not a.fitted for a in live[-_SHOWN_SPAN:]] or [0]),
            "similarity_fall": _fall(*map(_scores, _halves(comparable))),
            "rising_terms": terms.recent - terms.before,
        },
        {
            "share_shift": _share_shift(assigned, settled),
            "unassigned_share": _unassigned_share(live, settled),
            "similarity_fall": _similarity_fall(comparable, settled),
            "rising_terms": terms,
        },
    )


def _in_main_language(live: Sequence[Arrival]) -> list[Arrival]:
    """Keep the arrivals in the commonest language.

    Words give part of a score, so a language that the domains lack scores less on any topic.
    """
    [(main, _)] = Counter(arrival.language for arrival in live).most_common(1)
    return [arrival for arrival in live if arrival.language == main]


def _share_shift(assigned: Sequence[Arrival], settled: Runs) -> Finding:
    marks = [[a.domain or 0] for a in assigned]
    finding = _plainest_rise(assigned, marks, count_marks(marks), settled)
    finding.rises = [r for r in finding.rises if _grew_by_its_like(r.what, assigned, finding.span)]
    return finding


def _grew_by_its_like(domain: int | str, assigned: Sequence[Arrival], span: int) -> bool:
    """Whether a domain's recent members scored about as its earlier ones did on arrival.

    Lower scores mean that a new topic has spilled into the domain, which is then not the cause.
    """
    earlier, recent = (
        [a.score for a in part if a.domain == domain and a.score and a.scale == assigned[-1].scale]
        for part in (assigned[:-span], assigned[-span:])
    )
    return _fall(earlier, recent) < _FALL_OF_STRANGERS


def _unassigned_share(live: Sequence[Arrival], settled: Runs) -> Finding:
    marks = [[] if a.fitted else [0] for a in live]
    return _plainest_rise(live, marks, count_marks(marks), settled)


def _rising_terms(arrivals: Sequence[Arrival], totals: Totals, settled: Runs) -> Finding:
    """Test for a new topic: by meaning if sources have one, else by words.

    Meaning is preferred because a new language brings new words on any topic.
    """
    by_meaning = bool(arrivals and arrivals[-1].meaning)
    alike = [arrival for arrival in arrivals if bool(arrival.meaning) == by_meaning]
    if len(alike) < len(arrivals):
        arrivals, totals = alike, count_marks(arrival.terms for arrival in alike)
    if by_meaning:
        finding = _rising_topic(arrivals, totals, settled)
    else:
        finding = _plainest_rise(arrivals, [a.terms for a in arrivals], totals, settled)
    for rise in finding.rises:
        words = Counter(a.terms.get(str(rise.what)) for a in arrivals[-finding.span :])
        rise.what = next(word for word, _ in words.most_common() if word)
    return finding


def _rising_topic(arrivals: Sequence[Arrival], totals: Totals, settled: Runs) -> Finding:
    """Find the recent source whose neighbours in meaning rose most significantly in share."""
    best, spans = Finding(), _spans(arrivals)
    if not spans:
        return best
    near = neighbourhoods([arrival.meaning for arrival in arrivals], spans[-1])
    runs = [(near[:, run].sum(axis=1).tolist(), len(run)) for run in _places(arrivals, settled)]
    is_stray = [not arrival.is_sought for arrival in arrivals]
    for span in spans:
        n_earlier, is_near = len(arrivals) - span, near[-span:, -span:] & is_stray[-span:]
        counts, earlier = is_near.sum(axis=1).tolist(), near[-span:, :-span].sum(axis=1).tolist()
        surprise, at = max(
            (surprise_of_rise(count, span, before, n_earlier), at)
            if count / span - before / n_earlier >= _LEAST_RISE
            and _is_new(count, span, ((each[at - span], size) for each, size in runs))
            else (0, at)
            for at, (count, before) in enumerate(zip(counts, earlier, strict=True))
        )
        evidence = (surprise - math.log10(span)) / _ALARM_SURPRISE
        if evidence > best.evidence:
            members = list(compress(arrivals[-span:], is_near[at]))
            rises = _terms_that_name(members, arrivals, span, totals)
            members.sort(key=lambda a: -sum(rise.what in a.terms for rise in rises))
            shares, examples = (earlier[at] / n_earlier, counts[at] / span), members[:_CAUSES_SHOWN]
            best = Finding(
                evidence, span, *shares, rises, [a.url for a in examples], by_meaning=True
            )
    return best


def _terms_that_name(
    members: Sequence[Arrival], arrivals: Sequence[Arrival], span: int, totals: Totals
) -> list[Rise]:
    """Return the terms that best tell these recent sources from all others, and how each rose."""
    counts, n_others = count_marks(a.terms for a in members), len(arrivals) - len(members)
    top = heapq.nlargest(
        _CAUSES_SHOWN,
        counts,
        key=lambda t: surprise_of_rise(counts[t], len(members), totals[t] - counts[t], n_others),
    )
    recent = {term: sum(term in a.terms for a in arrivals[-span:]) for term in top}
    return [Rise(t, (totals[t] - n) / (len(arrivals) - span), n / span) for t, n in recent.items()]


def _similarity_fall(live: Sequence[Arrival], settled: Runs) -> Finding:
    best, scores = Finding(), _scores(live)
    runs = [[scores[at] for at in run] for run in _places(live, settled)]
    for span in _spans(live):
        earlier, recent = scores[:-span], scores[-span:]
        evidence = surprise_of_fall(recent, earlier) / _ALARM_SURPRISE
        evidence = min(evidence, evidence * _fall(earlier, recent) / _LEAST_FALL)
        is_new = all(surprise_of_fall(recent, run) >= _SURPRISE_AFTER_SETTLING for run in runs)
        if evidence > best.evidence and is_new:
            worst = heapq.nsmallest(_CAUSES_SHOWN, live[-span:], key=lambda a: a.score or 0)
            best = Finding(
                evidence, span, fmean(earlier), fmean(recent), [], [a.url for a in worst]
            )
    return best


def _plainest_rise(
    arrivals: Sequence[Arrival], marks: Sequence[Marks], totals: Totals, settled: Runs
) -> Finding:
    """Find the marks (words or domains) whose share of recent arrivals rose most significantly."""
    best = Finding()
    runs = [(count_marks(marks[at] for at in run), len(run)) for run in _places(arrivals, settled)]
    strays = [() if a.is_sought else own for a, own in zip(arrivals, marks, strict=True)]
    for span in _spans(arrivals):
        n_earlier, least = len(arrivals) - span, _LEAST_RISE * span
        counts = count_marks(strays[-span:])
        surprises = {
            mark: surprise_of_rise(count, span, totals[mark] - count, n_earlier)
            for mark, count in counts.items()
            if count >= least
            and count - (totals[mark] - count) * span / n_earlier >= least
            and _is_new(count, span, ((each[mark], size) for each, size in runs))
        }
        if not surprises:
            continue
        # Bonferroni correction, over the marks that are common enough to show the least rise.
        trials = sum(totals[mark] >= least for mark in counts)
        top = heapq.nlargest(_CAUSES_SHOWN, surprises, key=surprises.__getitem__)
        evidence = (surprises[top[0]] - math.log10(trials)) / _ALARM_SURPRISE
        if evidence > best.evidence:
            top = [mark for mark in top if surprises[mark] >= surprises[top[0]] / 2]
            rises = [Rise(m, (totals[m] - counts[m]) / n_earlier, counts[m] / span) for m in top]
            borne = {at: len(set(top).intersection(strays[at])) for at in range(-1, -span - 1, -1)}
            plain = heapq.nlargest(_CAUSES_SHOWN, borne, key=borne.__getitem__)
            examples = [arrivals[at].url for at in plain if borne[at]]
            best = Finding(evidence, span, rises[0].before, rises[0].recent, rises, examples)
    return best


def _places(arrivals: Sequence[Arrival], settled: Runs) -> list[list[int]]:
    """Return the positions of each run's sources, if enough of them are among these."""
    place = {arrival.id: at for at, arrival in enumerate(arrivals)} if settled else {}
    runs = ([place[id_] for id_ in run if id_ in place] for run in settled)
    return [run for run in runs if len(run) >= _FEWEST_IN_A_RUN]


def _is_new(count: int, span: int, runs: Iterable[tuple[int, int]]) -> bool:
    """Whether a recent count is also a rise from each run's count and size."""
    return all(surprise_of_rise(count, span, *run) >= _SURPRISE_AFTER_SETTLING for run in runs)


def count_marks(marks: Iterable[Marks]) -> Totals:
    return Counter(chain.from_iterable(marks))


def _spans(arrivals: Sequence[Arrival]) -> list[int]:
    return [span for span in SPANS if len(arrivals) - span >= _FEWEST_EARLIER]


def _halves(arrivals: Sequence[Arrival]) -> tuple[Sequence[Arrival], Sequence[Arrival]]:
    """Split arrivals into the earlier and the recent.

    None are recent until there are enough to test, since a few differ widely by chance.
    """
    if not _spans(arrivals):
        return arrivals, []
    cut = len(arrivals) - min(_SHOWN_SPAN, len(arrivals) // 2)
    return arrivals[:cut], arrivals[cut:]


def _total_variation(earlier: Sequence[Arrival], recent: Sequence[Arrival]) -> float:
    before, now = Counter(a.domain for a in earlier), Counter(a.domain for a in recent)
    return sum(max(0, n / len(recent) - before[d] / len(earlier)) for d, n in now.items())


def _fall(earlier: Sequence[float], recent: Sequence[float]) -> float:
    return max(0, 1 - fmean(recent) / fmean(earlier)) if recent and any(earlier) else 0


def _scores(live: Iterable[Arrival]) -> list[float]:
    return [arrival.score or 0 for arrival in live]
