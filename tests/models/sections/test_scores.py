import pytest

from formgrove.models.sections import hierarchical_f

TRUE = [["a", "x"]] * 5 + [["a", "y"]] * 5 + [["b"]] * 4


def test_names_and_small_sections_do_not_count():
    assert hierarchical_f(TRUE, [[1, 1]] * 5 + [[1, 2]] * 5 + [[]] * 4) == 1


def test_sections_count_at_every_depth_by_their_size():
    # "a" is found whole; "x" and "y" each have an F1 of 2/3 with it.
    expected = (10 * 1 + 5 * 2 / 3 + 5 * 2 / 3) / 20
    assert hierarchical_f(TRUE, [[1]] * 10 + [[2]] * 4) == pytest.approx(expected)


def test_nothing_found_or_nothing_to_find_scores_zero():
    assert hierarchical_f(TRUE, [[]] * 14) == hierarchical_f([], []) == 0
