from formgrove.models.sections import HSClus
from formgrove.models.sections.titles import without_boilerplate
from tests.models.sections.sites import ROOT, book, page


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


def test_a_section_whose_head_is_not_stored_is_not_named_after_its_largest_child():
    leaves = [f"a0-{number}" for number in range(20)]
    pages = [each for each in book() if each.url not in (f"{ROOT}a", f"{ROOT}a0")]
    pages.append(
        page("a0", ["", "a"], title="Chapter a0", listed=[*leaves, *("a0" + c for c in "wxyz")])
    )
    pages += [page(leaf, ["", "a", "a0"], title=leaf) for leaf in leaves]
    for link in (link for each in pages for link in each.links if link.url == f"{ROOT}a"):
        link.anchor = "Part a"
    sections = HSClus().fit(pages).sections_
    [chapter] = [section for section in sections if section.label == "Chapter a0"]
    assert (chapter.size, sections[chapter.parent].label) == (25, "Part a")


def test_else_the_words_that_its_titles_share():
    pages = [
        page(f"{kind}{n}", title=f"Buy {kind} {n}", words=kind)
        for kind in ("Atlas", "Kettle")
        for n in range(5)
    ]
    assert labels_of(pages) == ["Atlas", "Kettle"]


def test_a_page_number_and_an_ending_of_several_titles_go_too():
    titles = [f"{name} | Service | Acme" for name in "ABCD"] + ["News | Acme | Page 2"]
    titles += [f"{name} | Acme" for name in "EFGHIJ"]
    assert without_boilerplate(titles) == [*"ABCD", "News", *"EFGHIJ"]
