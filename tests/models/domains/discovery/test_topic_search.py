from formgrove.models.domains import CAFC, tuning
from tests.models.domains.examples import (
    BOOKS,
    FLIGHTS,
    JOBS,
    THREE_GROUPS,
    groups,
    source,
    three_topics,
    topic,
)

VOLCANO = source("volcano lava crater", "eruption")


def test_later_samples_find_what_the_first_one_missed(monkeypatch):
    monkeypatch.setattr(tuning, "TOPIC_SAMPLE_SIZE", 30)
    large = topic(f"{FLIGHTS} fare seat gate") + topic(f"{BOOKS} novel poetry shelf")
    labels = CAFC().fit(large + topic(JOBS)[:6]).labels_
    assert groups(labels) == [list(range(56)), list(range(56, 112)), list(range(112, 118))]


def test_copies_of_a_source_stay_in_its_domain():
    sources = three_topics()
    labels = CAFC().fit(sources + [sources[0]] * 8).labels_
    assert groups(labels) == [[*range(10), *range(30, 38)], *THREE_GROUPS[1:]]


def test_enough_strays_alike_become_a_domain():
    assert groups(CAFC().fit(three_topics() + [VOLCANO] * 2).labels_) == THREE_GROUPS
    labels = CAFC().fit(three_topics() + [VOLCANO] * 5).labels_
    assert groups(labels) == [*THREE_GROUPS, list(range(30, 35))]


def test_asking_for_fewer_domains_joins_the_closest_topics():
    cruises = topic("cruises departure ship passengers cabin")
    labels = CAFC(n_domains=2).fit(topic(FLIGHTS) + cruises + topic(BOOKS)).labels_
    assert groups(labels) == [list(range(20)), list(range(20, 30))]


def test_asking_for_more_domains_splits_a_topic_and_mixes_none():
    found = groups(CAFC(n_domains=4).fit(three_topics()).labels_)
    assert len(found) == 4
    assert all(group[0] // 10 == group[-1] // 10 for group in found)
