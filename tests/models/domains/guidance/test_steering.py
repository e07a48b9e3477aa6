import random

import pytest

from formgrove.models.domains import CAFC
from tests.models.domains.examples import BOOKS, FLIGHTS, JOBS, source, three_topics, topic

EARLIER = [7] * 10 + [8] * 10 + [9] * 10
RECIPES = "recipes cuisine ingredients oven dessert"


def ids_of(cafc):
    """Each source's id, with new domains numbered past every id in these tests."""
    unused = max([100, *filter(None, cafc.ids_)]) + 1
    ids = [unused + at if old is None else old for at, old in enumerate(cafc.ids_)]
    return [None if match.domain is None else ids[match.domain] for match in cafc.matches_]


def test_a_first_fit_carries_no_id():
    assert CAFC().fit(three_topics()).ids_ == [None] * 3


def test_ids_follow_their_domains_and_a_new_topic_is_born():
    cafc = CAFC().fit(topic(RECIPES) + three_topics(), previous=[7] * 2 + [None] * 8 + EARLIER)
    assert ids_of(cafc)[10:] == EARLIER
    assert {cafc.ids_[label] for label in cafc.labels_[:10]} == {None}


def test_a_poor_earlier_fit_is_not_locked_in():
    cafc = CAFC().fit(three_topics(), previous=[1, 2, 3, 4, 5] * 6)
    assert [len(set(cafc.labels_[at : at + 10])) for at in (0, 10, 20)] == [1, 1, 1]
    assert len(cafc.ids_) == 3


@pytest.mark.parametrize("n_domains", [None, 3])
def test_an_odd_pin_moves_one_source(n_domains):
    cafc = CAFC(n_domains=n_domains).fit(three_topics(), previous=EARLIER, pins={0: 8})
    assert ids_of(cafc) == [8, *EARLIER[1:]]


def test_a_pin_where_the_source_is_already_changes_nothing():
    plain = CAFC().fit(three_topics(), previous=EARLIER)
    pinned = CAFC().fit(three_topics(), previous=EARLIER, pins={0: 7})
    assert pinned.model_.to_bytes() == plain.model_.to_bytes()


def test_it_takes_two_pins_to_draw_a_source_that_fits_its_domain():
    twin = source(form=f"{FLIGHTS} charter helicopter")
    sources, previous = [*three_topics(), twin, twin, twin], [*EARLIER, 7, 7, 7]
    one, two = (
        CAFC().fit(sources, previous=previous, pins=pins) for pins in ({30: 8}, {30: 8, 31: 8})
    )
    assert ids_of(one) == [*EARLIER, 8, 7, 7]
    assert ids_of(two) == [*EARLIER, 8, 8, 8]
    assert two.ids_[two.matches_[30].without_pin] == 7


def test_similar_sources_follow_a_pin_even_into_a_large_domain():
    atlas, globe = source(form="atlas maps globe"), source(form="atlas maps")
    sources = [*topic(FLIGHTS) * 20, *topic(BOOKS) * 20, atlas, globe]
    previous = [7] * 200 + [8] * 200 + [None, None]
    assert ids_of(CAFC().fit(sources, previous=previous))[-2:] == [None, None]
    cafc = CAFC().fit(sources, previous=previous, pins={400: 8})
    assert ids_of(cafc) == [7] * 200 + [8] * 202
    assert cafc.ids_[cafc.model_.match(source(form="maps globe")).domain] == 8


def test_declaring_a_whole_cluster_leaves_no_rival():
    cafc = CAFC().fit(three_topics(), previous=EARLIER, pins={0: 5, 4: 5, 9: 5})
    assert ids_of(cafc) == [5] * 10 + EARLIER[10:]


@pytest.mark.parametrize("start", [0, 10, 20])
def test_declaring_part_of_a_cluster_draws_only_that_topic(start):
    pins = dict.fromkeys([start, start + 4, start + 9], 5)
    ids = ids_of(CAFC(n_domains=1).fit(three_topics(), previous=[7] * 30, pins=pins))
    assert ids == [5 if start <= at < start + 10 else 7 for at in range(30)]


def test_declaring_a_rare_topic_draws_the_unassigned_that_belong():
    sources = [*three_topics(), *topic(RECIPES)[:3], source(form="telescope")]
    cafc = CAFC().fit(sources, previous=EARLIER + [None] * 4, pins={30: 5, 31: 5})
    assert ids_of(cafc) == [*EARLIER, 5, 5, 5, None]


def test_kept_domains_outlast_too_small_a_number():
    cafc = CAFC(n_domains=1).fit(three_topics(), previous=EARLIER, kept={7, 8, 9, 44})
    assert ids_of(cafc) == EARLIER


def test_a_kept_id_wins_when_two_domains_join():
    previous = [7, 7, 7, 6, 7, 7, 6, 7, 7, 6, *EARLIER[10:]]
    assert ids_of(CAFC().fit(three_topics(), previous=previous)) == EARLIER
    assert ids_of(CAFC().fit(three_topics(), previous=previous, kept={6}))[:10] == [6] * 10


@pytest.mark.parametrize("seed", range(40))
def test_any_guidance_is_obeyed_and_a_refit_moves_nothing(seed):
    chance = random.Random(seed)
    pool = [*three_topics(), *topic(f"{FLIGHTS} {JOBS}")[::9], source(), source()]
    sources = chance.choices(pool, k=chance.randint(4, 45))
    previous = chance.choices([None, 1, 2, 3, 4], k=len(sources))
    pins = {chance.randrange(len(sources)): chance.randint(1, 6) for _ in range(seed % 5)}
    kept = {old for at, old in enumerate(previous) if at not in pins} & {seed % 3, seed % 7}
    cafc = CAFC(n_domains=chance.choice([None, None, 1, 3]))
    ids = ids_of(cafc.fit(sources, previous=previous, pins=pins, kept=kept))
    assert {at: ids[at] for at in pins} == pins
    assert kept <= set(ids)
    assert len(cafc.domains_) == len(cafc.ids_) == len(set(ids) - {None})
    assert cafc.n_domains is None or (None not in ids and len(cafc.ids_) >= cafc.n_domains)
    assert ids_of(cafc.fit(sources, previous=ids, pins=pins, kept=kept)) == ids


@pytest.mark.parametrize(
    ("guidance", "message"),
    [
        ({"previous": [1]}, "1 entries for 30 sources"),
        ({"pins": {30: 1}}, "source 30"),
        ({"pins": {-1: 1}}, "source -1"),
    ],
)
def test_guidance_for_other_sources_is_refused(guidance, message):
    with pytest.raises(ValueError, match=message):
        CAFC().fit(three_topics(), **guidance)


@pytest.mark.parametrize("seed", range(40))
def test_a_named_id_stays_with_its_members_or_ends(seed):
    chance = random.Random(seed)
    sources = chance.choices([*three_topics(), *topic(RECIPES)], k=60)
    mixed = chance.random()
    previous = [
        chance.choice([None, 1, 2, 3]) if chance.random() < mixed else 1 + ("isbn" in each.form)
        for each in sources
    ]
    ids = ids_of(CAFC().fit(sources, previous=previous, named={1, 2, 3}))
    for named in {1, 2, 3}.intersection(ids):
        went_to = [new for old, new in zip(previous, ids, strict=True) if old == named]
        assert 2 * went_to.count(named) > len(went_to)


def test_a_named_id_wins_when_two_domains_join():
    previous = [7, 7, 7, 6, 7, 7, 6, 7, 7, 6, *EARLIER[10:]]
    assert ids_of(CAFC().fit(three_topics(), previous=previous, named={6}))[:10] == [6] * 10
