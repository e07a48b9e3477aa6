"""The tree of topics, and sampling, on made-up sources."""

import random
from collections import Counter

import pytest

from formgrove.models.domains import CAFC, sample
from tests.models.domains.examples import FLIGHTS, THREE_GROUPS, groups, source, three_topics, topic
from tests.models.domains.test_thresholds import MADE_UP

COOKING = "recipes kitchen cooking ingredients servings dinner oven homemade"
KINDS = {
    "baking": "flour dough yeast sugar",
    "grill": "charcoal smoker ribs",
    "tofu": "vegan soy bean",
}


def recipe_sites(kinds, n_each=30):
    chance = random.Random(0)
    return [
        source(" ".join([COOKING, kind, KINDS.get(kind, ""), *chance.sample(MADE_UP, 3)]))
        for kind in kinds
        for _ in range(n_each)
    ]


def test_a_focused_crawl_shows_narrower_topics_and_a_new_source_gets_its_whole_path():
    cafc = CAFC(n_domains=1).fit(recipe_sites(KINDS))
    assert [(t.level, t.parent, t.size) for t in cafc.topics_] == [
        ("domain", None, 90),
        *[("narrow", 0, 30)] * 3,
    ]
    match = cafc.model_.match(source(f"{COOKING} dough yeast flour"))
    assert match.topics == cafc.matches_[0].topics == [0, match.found]
    assert "dough" in cafc.topics_[match.found].terms


def test_related_domains_lie_in_a_broad_topic():
    hotels = topic("hotels room lodging nights guests")
    trips = [
        source(" ".join([*s.page["body"], "travel trip holiday journey booking abroad"]))
        for s in topic(FLIGHTS) + hotels
    ]
    cafc = CAFC(n_domains=4).fit(trips + three_topics()[10:])
    [broad] = [at for at, t in enumerate(cafc.topics_) if t.level == "broad"]
    assert [broad in match.topics for match in cafc.matches_] == [True] * 20 + [False] * 20
    assert cafc.topics_[broad].size == 20


def test_sources_past_the_sample_are_assigned(monkeypatch):
    monkeypatch.setattr(sample, "MOST_CLUSTERED", 60)
    sources = [
        source(" ".join(s.page["body"]), " ".join(s.form), f"https://{n}-{at}.example/")
        for n in range(10)
        for at, s in enumerate(three_topics())
    ]
    assert groups(CAFC().fit(sources).labels_[-30:]) == THREE_GROUPS


@pytest.mark.parametrize("seed", range(3))
def test_a_small_domain_and_the_unassigned_get_their_share_of_the_sample(monkeypatch, seed):
    monkeypatch.setattr(sample, "MOST_CLUSTERED", 220)
    domains = [1] * 10_000 + [2] * 100 + [None] * 1000
    ranks = [random.Random(f"{seed} {at}").randbytes(8) for at in range(len(domains))]
    chosen = sample.choose_sample(ranks, range(len(domains)), domains, 1)
    assert Counter(domains[at] for at in chosen) == {1: 100, 2: 10, None: 110}
