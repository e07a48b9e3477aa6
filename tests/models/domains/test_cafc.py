import pytest

from formgrove.models.domains import CAFC
from formgrove.models.source import Source
from tests.models.domains.examples import (
    BOOKS,
    FLIGHTS,
    JOBS,
    THREE_GROUPS,
    groups,
    source,
    three_topics,
)

EVERY_METHOD = pytest.mark.parametrize(
    "options",
    [
        {"method": method, "paper": paper}
        for method in ("cafc-ch", "cafc-c", "hac")
        for paper in (False, True)
    ],
    ids=str,
)
AWKWARD = {
    "one": [source("flights")],
    "two": [source("flights"), source("books")],
    "identical": [source("flights", "airline")] * 5,
    "wordless": [Source("https://example.org/")] * 5,
    "mixed": [source("flights"), source("flights"), source(), source("books"), source()],
}


@pytest.mark.parametrize("n_domains", [None, 3])
@pytest.mark.parametrize("text", ["both", "form", "page"])
def test_topics_are_found_with_no_hubs(n_domains, text):
    cafc = CAFC(n_domains=n_domains, text=text).fit(iter(three_topics()))
    assert groups(cafc.labels_) == THREE_GROUPS


@pytest.mark.parametrize("paper", [False, True])
def test_hac_finds_the_topics(paper):
    cafc = CAFC(n_domains=3, method="hac", paper=paper).fit(three_topics())
    assert groups(cafc.labels_) == THREE_GROUPS


@pytest.mark.parametrize("seed", range(5))
def test_the_papers_cafc_ch_starts_from_the_pure_hubs(seed):
    hubs = [range(8), range(10, 18), range(20, 28), range(0, 30, 3)]
    cafc = CAFC(n_domains=3, paper=True, random_state=seed).fit(three_topics(), hubs=hubs)
    assert groups(cafc.labels_) == THREE_GROUPS


def test_hubs_that_cut_across_topics_do_no_harm():
    hubs = [range(start, 30, 3) for start in range(3)]
    assert groups(CAFC().fit(three_topics(), hubs=hubs).labels_) == THREE_GROUPS


@pytest.mark.parametrize("stray", [source("volcano lava privacy", "search"), source()])
def test_a_stray_is_left_out_unless_the_number_is_given(stray):
    sources = [*three_topics(), stray]
    assert CAFC().fit(sources).labels_[-1] == -1
    assert groups(CAFC(n_domains=3).fit(sources).labels_[:-1]) == THREE_GROUPS
    assert CAFC(n_domains=3).fit(sources).labels_[-1] >= 0


@EVERY_METHOD
@pytest.mark.parametrize("n_domains", [None, 3])
def test_fit_predict_and_a_second_fit_agree(options, n_domains):
    sources = [*three_topics(), source("volcano")]
    cafc = CAFC(n_domains=n_domains, **options).fit(sources)
    labels = cafc.labels_.tolist()
    assert cafc.predict(sources).tolist()[:-1] == labels[:-1]
    assert [-1 if match.domain is None else match.domain for match in cafc.matches_] == labels
    assert CAFC(n_domains=n_domains, **options).fit(sources).matches_ == cafc.matches_


@EVERY_METHOD
@pytest.mark.parametrize("sources", AWKWARD.values(), ids=AWKWARD)
def test_any_number_of_domains_is_met_exactly(options, sources):
    for n_domains in range(1, len(sources) + 1):
        cafc = CAFC(n_domains=n_domains, **options).fit(sources)
        assert set(cafc.labels_) == set(range(n_domains))
        assert len({domain.label for domain in cafc.domains_}) == n_domains


@EVERY_METHOD
@pytest.mark.parametrize("sources", AWKWARD.values(), ids=AWKWARD)
def test_awkward_crawls_give_a_model_with_no_empty_domain(options, sources):
    cafc = CAFC(**options).fit(sources)
    assert set(cafc.labels_) - {-1} == set(range(len(cafc.domains_)))
    assert all(0 <= match.score <= 1 for match in cafc.matches_)


@pytest.mark.parametrize(
    ("name", "expected"), [("one", []), ("two", []), ("identical", [[0, 1, 2, 3, 4]])]
)
def test_tiny_crawls(name, expected):
    assert groups(CAFC().fit(AWKWARD[name]).labels_) == expected


def test_domains_are_described_in_their_own_unstemmed_words():
    cafc = CAFC().fit(three_topics())
    for members, words in zip(THREE_GROUPS, [FLIGHTS, BOOKS, JOBS], strict=True):
        domain = cafc.domains_[cafc.labels_[members[0]]]
        assert set(domain.terms[:5]) == set(words.split())
        assert len(set(domain.label.split(", ")) & set(words.split())) == 3
        assert len(domain.typical) == 5
        assert set(domain.typical) <= set(members)
        assert set(domain.field_labels) == {"search", *words.split()}


@pytest.mark.parametrize(
    ("options", "n_sources", "hubs", "message"),
    [
        ({"n_domains": 3}, 2, [], "3 domains from 2 sources"),
        ({"n_domains": 0}, 2, [], "at least 1"),
        ({"method": "dbscan"}, 2, [], "method must be"),
        ({"text": "title"}, 2, [], "text must be"),
        ({}, 0, [], "no sources"),
        ({}, 2, [[0, 2]], "outside"),
    ],
)
def test_mistakes_are_named(options, n_sources, hubs, message):
    with pytest.raises(ValueError, match=message):
        CAFC(**options).fit(three_topics()[:n_sources], hubs=hubs)
