from pytest import approx

from formgrove.daemon.answers.assignments import Assignment
from formgrove.daemon.evaluation.known_answers import KnownAnswer
from formgrove.daemon.evaluation.matching import AnsweredPage
from formgrove.daemon.evaluation.section_scores import score_sections


def site(name, true, found):
    url = f"https://{name}/"
    return [
        AnsweredPage(
            KnownAnswer(1, url, None, tuple(path)),
            None if ids is None else Assignment(url=url, site=name, sections=ids),
        )
        for path, ids in zip(true, found, strict=True)
    ]


def test_scores_worked_out_on_paper():
    pages = [
        *site("flat.example", ["ax"] * 5 + ["ay"] * 5 + ["b"] * 5, [[1]] * 10 + [[2]] * 5),
        *site("lost.example", "aaaaabbbbb", [None] * 10),
        *site("tiny.example", "aab", [[3]] * 3),
    ]
    scores = score_sections(pages, {"flat.example": 2, "lost.example": 0}.get)
    flat, lost = scores.sites
    assert (flat.f, flat.top_ami) == approx(((10 + 5 + 2 * 5 * 2 / 3) / 25, 1))
    assert 0 < flat.leaf_ami < 1 and (flat.sections, flat.true_sections) == (2, 4)
    assert (lost.f, lost.top_ami, lost.missing) == (0, 0, 10)
    assert (scores.f, scores.sections) == approx((flat.f / 2, 1))
    assert scores.unscored_sites == ["tiny.example"]
