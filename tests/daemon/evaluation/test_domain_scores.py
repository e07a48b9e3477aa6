from pytest import approx

from formgrove.daemon.answers.assignments import Assignment
from formgrove.daemon.evaluation.domain_scores import ClassScore, score_domains
from formgrove.daemon.evaluation.known_answers import KnownAnswer
from formgrove.daemon.evaluation.matching import AnsweredPage

MISSING = "missing"


def scores(labels, domains):
    return score_domains(
        [
            AnsweredPage(
                KnownAnswer(n, f"url {n}", label),
                None
                if domain == MISSING
                else Assignment(
                    url=f"url {n}", domain=domain, topics=[9, domain] if domain else []
                ),
            )
            for n, (label, domain) in enumerate(zip(labels, domains, strict=True))
        ],
        n_topics=2,
    )


def test_scores_worked_out_on_paper():
    found = scores("aaaabbbc", [1, 1, 1, 2, 2, 2, None, MISSING])
    assert (found.answers, found.matched, found.missing, found.unassigned) == (8, 7, 1, 1)
    assert found.classes == [
        ClassScore("a", 4, 1, None, precision=1, recall=3 / 4, f=6 / 7),
        ClassScore("b", 3, 2, None, precision=2 / 3, recall=2 / 3, f=2 / 3),
        ClassScore("c", 1),
    ]
    assert found.f == approx((4 * 6 / 7 + 3 * 2 / 3) / 8)
    assert found.entropy == approx((3 * 0.9183 + 2 * 1) / 8, abs=1e-4)


def test_a_missing_page_costs_recall():
    found = scores("aabb", [1, 1, 2, MISSING])
    assert (found.f, found.classes[1].recall) == (approx(5 / 6), 0.5)
    assert found.missing_urls == ["url 3"]


def test_the_tree_is_scored_at_every_level_of_the_labels():
    found = scores(["food/cakes"] * 10 + ["food > fish"] * 10, [1] * 10 + [2] * 5 + [3] * 5)
    assert found.tree_f == approx((20 * 1 + 10 * 1 + 10 * 2 / 3) / 40)
