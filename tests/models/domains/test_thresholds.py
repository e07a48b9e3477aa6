import random
from itertools import product

from formgrove.models.domains import CAFC, DomainModel
from tests.models.domains.examples import THREE_GROUPS, groups, source, three_topics, topic

GENERIC = ["home", "contact", "about", "help", "login", "news", "terms", "sitemap"]
MADE_UP = ["".join(letters) for letters in product("bdfgkmpt", "aou", "bdgkmpt", "aou", "kpx")]


def unrelated(n_sources):
    """Each has words of its own, and a few that any page has."""
    chance, words = random.Random(0), iter(MADE_UP)
    return [
        source(" ".join([next(words) for _ in range(25)] + chance.sample(GENERIC, 5)), "search")
        for _ in range(n_sources)
    ]


def test_sources_that_share_only_generic_words_make_no_domain():
    labels = CAFC().fit(three_topics() + unrelated(30)).labels_
    assert groups(labels) == THREE_GROUPS


def test_a_crawl_with_no_common_topic_has_no_domain():
    sources = unrelated(20)
    cafc = CAFC().fit(sources[:10])
    assert (cafc.domains_, cafc.ids_, set(cafc.labels_)) == ([], [], {-1})
    assert set(cafc.predict(sources[10:])) == {-1}
    assert DomainModel.from_bytes(cafc.model_.to_bytes()).match(sources[0]).domain is None


def test_sources_that_fit_nothing_live_become_a_domain_at_the_next_fit():
    arrivals = topic("recipes ingredient cuisine course diet")
    assert set(CAFC().fit(three_topics()).predict(arrivals)) == {-1}
    labels = CAFC().fit(three_topics() + arrivals).labels_
    assert groups(labels) == [*THREE_GROUPS, list(range(30, 40))]


def test_a_few_of_a_tight_domains_words_among_new_ones_are_no_fit():
    text = "departure ship port deck"
    match = CAFC().fit(three_topics()).model_.match(source(text, text))
    assert (match.nearest, match.terms) == (0, ["departure"])
    assert match.domain is None
