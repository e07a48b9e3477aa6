import subprocess
import sys

import pytest

from formgrove.models.domains import CAFC, DomainModel
from tests.models.domains.examples import FLIGHTS, source, three_topics, topic


@pytest.fixture(scope="module")
def cafc():
    return CAFC().fit(three_topics())


def test_a_match_gives_the_runner_up_and_the_deciding_words(cafc):
    match = cafc.model_.match(source("flight airlines author privacy", "flight airlines"))
    assert (match.domain, match.runner_up) == (cafc.labels_[0], cafc.labels_[10])
    assert 0 < match.runner_up_score < match.score < 1
    assert set(match.terms[:2]) == {"flights", "airline"}
    assert "author" not in match.terms


def test_one_familiar_word_among_many_new_ones_is_no_fit(cafc):
    match = cafc.model_.match(source("cabin log timber roof porch stove lake pine rent", "search"))
    assert (match.domain, match.nearest) == (None, cafc.labels_[0])


def test_a_lone_domain_has_no_runner_up():
    match = CAFC(n_domains=1).fit(topic(FLIGHTS)).model_.match(source("flights"))
    assert (match.nearest, match.runner_up, match.runner_up_score) == (0, None, None)


def test_live_scores_are_those_of_the_fit(cafc):
    live = [cafc.model_.match(each).score for each in three_topics()]
    assert live == pytest.approx([match.score for match in cafc.matches_], abs=1e-5)


def test_a_stored_model_gives_the_same_matches(cafc):
    restored = DomainModel.from_bytes(cafc.model_.to_bytes())
    sources = [*three_topics(), source("volcano"), source()]
    assert list(map(restored.match, sources)) == list(map(cafc.model_.match, sources))


def test_other_bytes_are_refused(cafc):
    record = cafc.model_.to_bytes()
    for other in b"", b"\xff" + record[1:], record[:-9]:
        with pytest.raises(ValueError, match="domain model"):
            DomainModel.from_bytes(other)


def test_live_assignment_loads_neither_scipy_nor_scikit_learn():
    script = "import sys, formgrove.models.domains; print({'scipy', 'sklearn'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "set()"
