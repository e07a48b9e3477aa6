import pytest
from numpy import array

from formgrove.models.scores import entropy, f_measure


def test_a_perfect_clustering_scores_best_whatever_its_numbering():
    assert entropy("aabbc", [7, 7, 0, 0, 3]) == 0
    assert f_measure("aabbc", [7, 7, 0, 0, 3]) == 1


def test_entropy_is_in_bits_and_weighted_by_cluster_size():
    assert entropy("abcdeeee", [0, 0, 0, 0, 1, 1, 1, 1]) == pytest.approx((4 * 2 + 4 * 0) / 8)


def test_f_takes_each_class_at_its_best_cluster():
    assert f_measure("aaab", [0, 0, 1, 1]) == pytest.approx((3 * 4 / 5 + 1 * 2 / 3) / 4)


@pytest.mark.parametrize("clusters", [[0, 0, -1, None], array([0, 0, -1, -1])])
def test_the_unassigned_are_one_cluster_for_entropy_and_none_for_f(clusters):
    assert entropy("aabc", clusters) == 0.5
    assert f_measure("aabc", clusters) == 0.5


@pytest.mark.parametrize("score", [entropy, f_measure])
@pytest.mark.parametrize(("classes", "clusters"), [("", []), ("ab", [0])])
def test_missing_answers_are_refused(score, classes, clusters):
    with pytest.raises(ValueError, match="cannot score"):
        score(classes, clusters)
