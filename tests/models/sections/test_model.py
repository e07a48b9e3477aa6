import subprocess
import sys

import pytest

from formgrove.models.sections import HSClus, Placement, SectionModel
from tests.models.sections.sites import TOPICS, book, page, shop


@pytest.mark.parametrize("pages", [shop(), shop("/"), book()])
def test_fit_and_place_agree(pages):
    found = HSClus().fit(pages)
    assert list(found.predict(pages)) == list(found.labels_)


@pytest.mark.parametrize("new", [page("new", ["pens"]), page("new", words="nibs inks")])
def test_a_new_page_is_placed_by_its_links_or_its_stems(new):
    found = HSClus().fit(shop())
    placement = found.model_.place(new)
    assert found.sections_[placement.section].label == "Pens"
    assert 0 < placement.score <= 1


def test_a_page_goes_with_the_children_of_the_parent_that_it_links_up_to():
    pages = shop()
    fitted = HSClus().fit(pages)
    pen = next(at for at, each in enumerate(pages) if each.url.endswith("pens-1"))
    cited = [f"teas-{n}" for n in range(6)]
    late = page("late", ["", "pens", *cited], words=TOPICS["Teas"])
    assert fitted.model_.place(late).section == fitted.labels_[pen]


def test_a_menu_item_that_lists_pages_does_not_draw_every_new_page():
    menu = ["", "maps", "pens", "teas"]
    pages = [page("", menu), *(page(f"about-{n}", menu, words="firm staff") for n in range(6))]
    for topic, words in TOPICS.items():
        items = [f"{topic.lower()}-{n}" for n in range(8)]
        pages += [page(path, menu, words=words) for path in items]
        pages.append(page(topic.lower(), menu, title=topic, words=words, listed=items))
    fitted = HSClus().fit(pages)
    about = fitted.model_.place(page("late", menu, words="firm staff")).section
    assert about == fitted.labels_[1] != fitted.labels_[-1]


def test_a_folder_that_is_a_section_outweighs_the_words():
    found = HSClus().fit(shop("/"))
    placement = found.model_.place(page("teas/new", words="ink nib"))
    assert found.sections_[placement.section].label == "Teas"


def test_a_page_like_no_other_has_no_section():
    assert HSClus().fit(shop()).model_.place(page("new", words="zebra")) == Placement(None, 0.0)


@pytest.mark.parametrize("pages", [shop("/"), book(), []])
def test_round_trip(pages):
    model = HSClus().fit(pages).model_
    loaded = SectionModel.from_bytes(model.to_bytes())
    for each in [*pages, page("new", ["maps", "a1"])]:
        assert loaded.place(each) == model.place(each)


def test_other_versions_and_damage_are_refused():
    record = HSClus().fit(shop()).model_.to_bytes()
    with pytest.raises(ValueError, match="not a section model"):
        SectionModel.from_bytes(b"\xff" + record[1:])
    with pytest.raises(ValueError, match="damaged"):
        SectionModel.from_bytes(record[:-9])


def test_sections_need_no_scikit_learn():
    code = "import sys, formgrove.models.sections; print('sklearn' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "False"


def test_a_sign_may_lead_to_a_section_that_only_similarity_found():
    def shelf(topic):
        paths = [f"{topic}/{n}" for n in range(12)]
        return [page(path, paths, title=topic, words=TOPICS[topic]) for path in paths]

    pages = [each for topic in [*TOPICS] for each in shelf(topic)]
    pages += [page(f"about-{n}", words="firm staff") for n in range(20)]
    found = HSClus().fit(pages)
    assert len(found.sections_) == 4
    assert list(found.predict(pages)) == list(found.labels_)
