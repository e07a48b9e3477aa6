import numpy as np
import pytest

from formgrove.models.domains import Match
from formgrove.models.domains.guidance.hysteresis import hold_close_calls, keep_standing
from formgrove.models.domains.vectors.corpus import read_corpus
from formgrove.models.domains.vectors.weighting import Weighting
from tests.models.domains.examples import THREE_GROUPS, groups, three_topics

VECTORS = read_corpus(three_topics(), Weighting()).vectors


def test_a_topic_that_one_fit_missed_is_put_back():
    labels = keep_standing(VECTORS, np.repeat([0, 1], [20, 10]), np.repeat([0, 1, 2], 10), ())
    assert groups(labels) == THREE_GROUPS


def test_half_of_a_topic_is_not_put_back():
    previous = np.repeat([0, 3, 1, 2], [6, 4, 10, 10])
    assert groups(keep_standing(VECTORS, np.repeat([0, 1, 2], 10), previous, ())) == THREE_GROUPS


@pytest.mark.parametrize(
    ("runner_up_score", "carried", "domain"),
    [(0.45, {0: 7, 1: 8}, 1), (0.3, {0: 7, 1: 8}, 0), (0.45, {1: 8}, 0), (0.45, {0: 8, 1: 7}, 0)],
)
def test_a_source_stays_only_in_a_close_call_between_old_domains(runner_up_score, carried, domain):
    match = Match(0, 0, 0.5, 1, runner_up_score, [])
    assert hold_close_calls([match], np.array([8]), carried)[0].domain == domain
