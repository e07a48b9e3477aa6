import math

import pytest

from formgrove.models.domains.sample import PackedSources, Sample
from formgrove.models.domains.weighting import Weighting
from formgrove.models.source import Source
from tests.models.domains.examples import source

FLIGHTS = Source(
    "https://example.org/",
    page={"title": {"flights": 1}, "body": {"flight": 2}},
    form={"state": 1},
    option_lists=[{"ohio": 1, "utah": 1, "iowa": 1, "idaho": 1}, {"coach": 1}],
)


def similarities(sources, **options):
    rows = [*range(len(sources))]
    vectors = Sample.of(PackedSources(sources), rows, rows, Weighting(**options)).terms
    return (vectors @ vectors.T).toarray()


def weights_of(passages):
    return {(word, weight) for words, weight in passages for word in words}


def test_titles_weigh_more_and_long_option_lists_less():
    page, form = map(weights_of, Weighting().passages(FLIGHTS))
    assert page == {("flights", 3), ("flight", 1)}
    assert form >= {("state", 1), ("coach", 1), ("ohio", 0.5)}


def test_uniform_weights_ignore_location():
    page, form = map(weights_of, Weighting(uniform=True).passages(FLIGHTS))
    assert {weight for _, weight in page | form} == {1}


def test_the_papers_similarity_is_the_mean_of_two_cosines():
    sources = [source("jazz vinyl", "artist"), source("jazz", "artist"), source("tea", "blend")]
    jazz, vinyl = math.log(3 / 2), math.log(3)
    page_cosine = jazz / math.hypot(jazz, vinyl)
    assert similarities(sources, paper=True)[0, 1] == pytest.approx((page_cosine + 1) / 2)
    assert similarities(sources, paper=True, text="page")[0, 1] == pytest.approx(page_cosine)
    assert similarities(sources, paper=True, text="form")[0, 1] == pytest.approx(1)


def test_a_bare_search_box_counts_for_little():
    sources = [source("jazz vinyl band", "search"), source("tea leaf pot", "search"), source("map")]
    assert similarities(sources, paper=True)[0, 1] == pytest.approx(0.5)
    assert similarities(sources)[0, 1] < 0.2
