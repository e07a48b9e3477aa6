import random

import msgspec
import numpy as np
import pytest
from scipy.stats import hypergeom, mannwhitneyu

from formgrove.models.domains import CAFC
from formgrove.models.domains.guidance import Guidance
from formgrove.models.drift import Arrival, DriftDetector
from formgrove.models.drift.evidence import surprise_of_fall, surprise_of_rise
from formgrove.models.meaning.vectors import pack
from formgrove.models.source import Source


def arrivals(start, count, **changes):
    chance = random.Random(start)
    for at in range(start, start + count):
        terms = {f"w{n}": f"w{n}" for n in chance.sample(range(200), 15)}
        score = chance.uniform(0.3, 0.6)
        usual = Arrival(at, f"http://{at}.test/", str(at), terms, chance.randint(1, 5), score, True)
        yield msgspec.structs.replace(usual, **changes)


def alarms(detector, stream):
    readings = ((detector.update(arrival), detector.alarm_at) for arrival in stream)
    return [reading for reading, at in readings if reading and at == detector.counted]


@pytest.fixture
def detector():
    detector = DriftDetector()
    assert not alarms(detector, arrivals(0, 300))
    return detector


@pytest.mark.parametrize("counts", [(20, 60, 0, 200), (15, 60, 20, 200), (30, 30, 29, 30)])
def test_the_surprise_of_a_rise_is_close_to_fishers_and_never_more(counts):
    recent, n_recent, earlier, n_earlier = counts
    exact = hypergeom.sf(recent - 1, n_recent + n_earlier, recent + earlier, n_recent)
    assert exact * 0.999 <= 10 ** -surprise_of_rise(*counts) <= exact * 1.1


def test_the_surprise_of_a_fall_is_mann_whitneys():
    recent, earlier = [n + 0.5 for n in range(20)], list(range(5, 60))
    test = mannwhitneyu(recent, earlier, False, "less", method="asymptotic")
    assert 10 ** -surprise_of_fall(recent, earlier) == pytest.approx(test.pvalue)
    assert surprise_of_fall(earlier, recent) == 0


@pytest.mark.parametrize(
    ("measure", "change"),
    [
        ("share_shift", {"domain": 2}),
        ("unassigned_share", {"domain": None, "fitted": False}),
        ("similarity_fall", {"score": 0.1}),
        ("rising_terms", {"terms": {"ferri": "ferries"}}),
    ],
)
def test_a_lasting_change_raises_one_alarm_by_its_own_measure(detector, measure, change):
    [reading] = alarms(detector, arrivals(300, 400, **change))
    assert [name for name, found in reading.findings.items() if found.evidence >= 1] == [measure]
    assert reading.values[measure] > 0
    assert reading.findings[measure].examples[0] >= "http://300.test/"
    assert not detector.drifting


def test_a_domain_is_named_only_if_it_grew_by_sources_that_fit_it(detector):
    copy = msgspec.json.decode(msgspec.json.encode(detector), type=DriftDetector)
    for each, score, named in (detector, 0.45, [2]), (copy, 0.3, []):
        alarms(each, arrivals(300, 30, domain=2, score=score))
        found = each.read().findings["share_shift"]
        assert found.evidence > 1 and [rise.what for rise in found.rises] == named


def on_topics(stream, topics):
    """Give each arrival a meaning near the axis of one of `topics`."""
    for arrival in stream:
        chance = np.random.default_rng(arrival.id)
        meaning = np.eye(64)[chance.choice(topics)] + chance.normal(0, 0.1, 64)
        yield msgspec.structs.replace(arrival, meaning=pack(meaning))


def test_new_words_on_known_topics_raise_no_alarm_and_a_new_topic_needs_none():
    detector, known = DriftDetector(), range(5)
    assert not alarms(detector, on_topics(arrivals(0, 200), known))
    german = arrivals(200, 100, terms={"such": "suchen"}, language="de", score=0.2)
    assert not alarms(detector, on_topics(german, known))
    [reading] = alarms(detector, on_topics(arrivals(300, 60), [*known, 9, 9, 9]))
    found = reading.findings["rising_terms"]
    assert found.by_meaning and found.evidence >= 1 and found.before < 0.05 < 0.2 < found.recent


def test_identical_meanings_raise_no_alarm():
    assert not alarms(DriftDetector(), arrivals(0, 100, meaning=pack(np.ones(8))))


def test_scores_are_compared_only_with_those_on_their_scale(detector):
    assert not alarms(detector, arrivals(300, 100, score=0.1, fitted=False, scale="other"))
    assert alarms(detector, arrivals(400, 60, score=0.01, fitted=False, scale="other"))


def test_an_arrival_that_was_stored_before_there_were_meanings_decodes():
    fields = [7, "http://a.test/", "a.test", {"ferri": "ferries"}, 2, 0.5, True]
    assert msgspec.msgpack.decode(msgspec.msgpack.encode(fields), type=Arrival) == Arrival(*fields)


def test_a_burst_from_one_site_raises_none(detector):
    assert not alarms(detector, arrivals(300, 500, site="one", terms={"x": "x"}, score=0.0))
    assert detector.counted == 301


def test_a_rebuild_that_renumbers_the_domains_raises_none(detector):
    detector.relabel({a.id: a.domain + 10 for a in detector.arrivals})
    renumbered = (msgspec.structs.replace(a, domain=a.domain + 10) for a in arrivals(300, 100))
    assert not alarms(detector, renumbered)


def test_a_few_sources_show_no_shift():
    values = DriftDetector(list(arrivals(0, 20))).read().values
    assert (values["share_shift"], values["similarity_fall"]) == (0, 0)


def test_members_are_no_yardstick_for_new_arrivals():
    detector = DriftDetector()
    assert not alarms(detector, arrivals(0, 300, score=None, fitted=False))
    assert not alarms(detector, arrivals(300, 100, score=0.2, domain=None, fitted=False))


def test_memory_is_bounded_and_a_stored_detector_reads_the_same(detector):
    assert not alarms(detector, arrivals(300, 900))
    assert len(detector.arrivals) == 1000
    stored = msgspec.json.decode(msgspec.json.encode(detector), type=DriftDetector)
    assert stored.read() == detector.read()


def test_only_a_centroid_whose_words_changed_has_moved():
    topics = "author isbn", "sedan mileage", "sedan tractor"
    words = [dict.fromkeys(topic.split(), 1) for topic in topics for _ in range(6)]
    sources = [Source(f"http://{at}.test/", form=form) for at, form in enumerate(words)]
    guidance = Guidance([[1]] * 6 + [[2]] * 6 + [[]] * 6, {1, 2})
    moved = CAFC(n_domains=2).fit(sources, guidance=guidance).movements_
    assert moved[1] == pytest.approx(0, abs=0.001) and 0.1 < moved[2] < 0.3


def test_a_return_to_the_old_mix_is_no_drift_and_each_new_topic_is(detector):
    assert len(alarms(detector, arrivals(300, 200, domain=6))) == 1
    assert not alarms(detector, arrivals(500, 100))
    for at, word in enumerate(("ferry", "hotel")):
        [reading] = alarms(detector, arrivals(600 + 40 * at, 40, terms={word: word}))
        assert reading.findings["rising_terms"].rises[0].what == word


def test_more_of_a_crawls_target_is_no_drift(detector):
    assert not alarms(detector, arrivals(300, 100, domain=2, terms={"a": "a"}, is_sought=True))
