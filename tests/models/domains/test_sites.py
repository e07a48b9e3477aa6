import pytest

from formgrove.models.domains import CAFC
from tests.models.domains.examples import THREE_GROUPS, groups, source, three_topics, topic

SITES = list(range(30))


def test_one_site_cannot_make_a_domain():
    recipes = topic("recipes cuisine ingredients oven dessert") * 5
    assert len(CAFC().fit(three_topics() + recipes).domains_) == 4
    cafc = CAFC().fit(three_topics() + recipes, sites=SITES + ["kitchen"] * 50)
    assert groups(cafc.labels_) == THREE_GROUPS


def test_one_site_cannot_break_a_domain():
    text = "flights departure airline books author publisher"
    flood = [source(f"{text} page{chr(97 + n % 26)}", text) for n in range(500)]
    cafc = CAFC().fit(three_topics() + flood, sites=SITES + ["portal"] * 500)
    assert groups(cafc.labels_[:30]) == THREE_GROUPS
    assert len(cafc.domains_) == 3


def test_a_sites_other_forms_join_the_domains_that_they_fit():
    cafc = CAFC().fit(three_topics() * 2, sites=SITES + ["portal"] * 30)
    assert cafc.labels_[30:].tolist() == cafc.labels_[:30].tolist()


def test_a_number_of_domains_is_met_even_by_one_site():
    cafc = CAFC(n_domains=5).fit(three_topics(), sites=["library"] * 30)
    assert set(cafc.labels_) == set(range(5))


def test_sites_for_other_sources_are_refused():
    with pytest.raises(ValueError, match="2 entries for 30 sources"):
        CAFC().fit(three_topics(), sites="ab")
