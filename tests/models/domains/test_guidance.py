"""Ids and edits across fits, on made-up sources."""

import random

import pytest

from formgrove.models.domains import CAFC
from formgrove.models.domains.guidance import Guidance
from formgrove.models.source import Source
from tests.models.domains.examples import BOOKS, FLIGHTS, source, three_topics, topic

EARLIER = [7] * 10 + [8] * 10 + [9] * 10
RECIPES = "recipes cuisine ingredients oven dessert"


def fit(sources, previous=(), n_domains=None, topics=None, **edits):
    """`previous` has a domain's id, or None, for each source. Pinned domains are anchored."""
    for id_ in edits.get("pins", {}).values():
        members = [at for at, old in enumerate(previous) if old == id_]
        edits.setdefault("anchors", {}).setdefault(id_, members)
    domains = {*filter(None, previous), *edits.get("anchors", ())}
    guidance = Guidance([[old] if old else [] for old in previous], domains, **edits)
    return CAFC(n_domains=n_domains).fit(sources, topics=topics, guidance=guidance)


def ids_of(cafc):
    """Each source's id, with new domains numbered from 100."""
    ids = [old or 100 + at for at, old in enumerate(cafc.ids_)]
    return [None if match.domain is None else ids[match.domain] for match in cafc.matches_]


def test_a_first_fit_carries_no_id():
    assert fit(three_topics()).ids_ == [None] * 3


def test_ids_follow_their_domains_and_a_new_topic_is_born():
    cafc = fit(topic(RECIPES) + three_topics(), [7] * 2 + [None] * 8 + EARLIER)
    assert ids_of(cafc)[10:] == EARLIER
    assert {cafc.ids_[label] for label in cafc.labels_[:10]} == {None}


def test_a_poor_earlier_fit_is_not_locked_in():
    cafc = fit(three_topics(), [1, 2, 3, 4, 5] * 6)
    assert [len(set(cafc.labels_[at : at + 10])) for at in (0, 10, 20)] == [1, 1, 1]
    assert len(cafc.ids_) == 3


def test_an_id_does_not_pass_to_a_crowd_of_newcomers_on_another_subject():
    sources = topic(FLIGHTS) + topic(BOOKS) * 3
    assert 7 not in fit(sources, [7] * 10 + [None] * 30, n_domains=1).ids_
    assert fit(topic(FLIGHTS) * 4, [7] * 10 + [None] * 30, n_domains=1).ids_[0] == 7


def test_an_edited_domain_is_split_off_from_such_a_crowd():
    sources, anchors = topic(FLIGHTS) + topic(BOOKS) * 3, {7: [*range(8)]}
    ids = ids_of(fit(sources, [7] * 10 + [None] * 30, n_domains=1, anchors=anchors))
    assert ids == [7] * 10 + [100] * 30


def test_an_edited_id_returns_with_its_sources_and_wins_over_a_plain_one():
    assert ids_of(fit(three_topics(), [None] * 30, anchors={6: [*range(10)]}))[:10] == [6] * 10
    assert ids_of(fit(three_topics(), EARLIER, anchors={6: [3, 6, 9]})) == [6] * 10 + EARLIER[10:]


def test_an_edit_whose_sources_are_scattered_names_nothing():
    assert 6 not in fit(three_topics(), EARLIER, anchors={6: [*range(0, 30, 2)]}).ids_


def test_a_merged_domain_keeps_even_its_unlike_sources():
    cafc = fit(three_topics(), EARLIER, anchors={7: [*range(11)]}, merged={7})
    assert ids_of(cafc) == [7] * 11 + EARLIER[11:]


def test_a_pin_where_the_source_is_already_changes_nothing():
    plain, pinned = fit(three_topics(), EARLIER), fit(three_topics(), EARLIER, pins={0: 7})
    assert pinned.model_.to_bytes() == plain.model_.to_bytes()


def test_it_takes_two_pins_to_draw_a_source_that_fits_its_domain():
    twins = [
        source(form=f"{FLIGHTS} charter helicopter", url=f"https://{n}.example/") for n in "abc"
    ]
    sources, previous = [*three_topics(), *twins], [*EARLIER, 7, 7, 7]
    assert ids_of(fit(sources, previous, pins={30: 8}))[-1] == 7
    two = fit(sources, previous, pins={30: 8, 31: 8})
    assert ids_of(two)[:30] + ids_of(two)[-1:] == [*EARLIER, 8]
    assert two.ids_[two.matches_[-1].found] == 7


def test_one_pin_draws_a_source_that_has_no_domain():
    maps = [source(form="atlas maps globe", url=f"https://{n}.example/") for n in "ab"]
    sources, previous = [*three_topics(), *maps], [*EARLIER, None, None]
    assert ids_of(fit(sources, previous))[-1] is None
    assert ids_of(fit(sources, previous, pins={30: 8}))[-1] == 8


@pytest.mark.parametrize("start", [0, 10, 20])
def test_examples_draw_only_their_topic_and_leave_what_was_found_as_it_is(start):
    declared = {"topics": {5: Source("")}, "examples": {5: [start, start + 4, start + 9]}}
    cafc = fit(three_topics(), [7] * 30, n_domains=1, **declared)
    assert ids_of(cafc) == [5 if start <= at < start + 10 else 7 for at in range(30)]
    plain = fit(three_topics(), [7] * 30, n_domains=1)
    assert (cafc.model_.centroids[0] == plain.model_.centroids[0]).all()


@pytest.mark.parametrize("seed", range(20))
def test_a_named_id_stays_with_most_of_its_sources_or_with_none(seed):
    chance = random.Random(seed)
    sources, mixed = chance.choices([*three_topics(), *topic(RECIPES)], k=60), chance.random()
    previous = [
        chance.choice([None, 1, 2, 3]) if chance.random() < mixed else 1 + ("isbn" in each.form)
        for each in sources
    ]
    anchors = {id_: [at for at, old in enumerate(previous) if old == id_] for id_ in (1, 2, 3)}
    cafc = fit(sources, previous, anchors=anchors)
    for id_ in {1, 2, 3}.intersection(cafc.ids_):
        inside = [cafc.ids_.index(id_) in cafc.matches_[at].topics for at in anchors[id_]]
        assert 2 * sum(inside) >= len(inside)


def test_a_named_narrow_topic_that_is_not_found_again_takes_no_domain_s_id():
    previous = [[7, 6]] * 4 + [[old] for old in EARLIER[4:]]
    cafc = CAFC().fit(three_topics(), guidance=Guidance(previous, {7, 8, 9}, {6: [0, 1, 2, 3]}))
    assert ids_of(cafc) == EARLIER


def test_a_domain_that_has_a_pin_stays_a_domain_when_it_splits_evenly():
    ids = ids_of(fit(three_topics(), [7] * 20 + [9] * 10, pins={25: 7}))
    assert ids.count(7) == 10
