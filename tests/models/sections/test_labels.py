from formgrove.models.sections import HSClus
from formgrove.models.sections.titles import without_boilerplate
from tests.models.sections.sites import page


def labels_of(pages):
    return sorted(section.label for section in HSClus().fit(pages).sections_)


def test_boilerplate_goes_from_either_end():
    titles = ["Acme » Maps - old - Shop", "Acme » Pens - Shop", "Acme » Teas - Shop", "Help"]
    assert without_boilerplate(titles) == ["Maps - old", "Pens", "Teas", "Help"]


def test_a_list_heading_names_a_section_with_no_front_page():
    staff, talks = [f"s{n}" for n in range(5)], [f"t{n}" for n in range(5)]
    pages = [page(path) for path in staff + talks]
    pages += [page("x", listed=staff, heading="Staff"), page("y", listed=talks, heading="Talks")]
    assert labels_of(pages) == ["Staff", "Talks"]


def test_else_the_words_that_its_titles_share():
    pages = [
        page(f"{kind}{n}", title=f"Buy {kind} {n}", words=kind)
        for kind in ("Atlas", "Kettle")
        for n in range(5)
    ]
    assert labels_of(pages) == ["Atlas", "Kettle"]
