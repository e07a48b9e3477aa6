import numpy as np
import pytest

from formgrove.models.pages.features import Link
from formgrove.models.sections.outline.forest import branches_of, break_cycles
from formgrove.models.sections.outline.menu_breadcrumbs import find_menu_breadcrumbs
from formgrove.models.sections.outline.parents import infer_parents
from formgrove.models.sections.site import read_site
from tests.models.sections.sites import ROOT, book, page, shop


def parents_in(site):
    steps = find_menu_breadcrumbs(site.repeats, len(site))
    return infer_parents(site.links, site.unfetched_links, steps)


def parents_of(pages):
    paths = [each.url.removeprefix(ROOT) for each in pages]
    site = read_site(pages, {})
    parents = parents_in(site)[: len(pages)]
    return {path: paths[parent] for path, parent in zip(paths, parents, strict=True) if parent >= 0}


def test_the_last_breadcrumb_is_the_parent():
    parents = parents_of(book())
    assert len(parents) == 32
    assert all(parent == path[:-1] for path, parent in parents.items())


def test_a_child_need_not_be_listed():
    assert parents_of([*shop(), page("unlisted", ["", "pens"])])["unlisted"] == "pens"


def test_a_way_up_below_text_of_any_length():
    pages = []
    for front in "abc":
        leaves = [f"{front}{n}" for n in range(6)]
        pages.append(page(front, listed=leaves))
        pages += [
            page(leaf, [*(f"gone{k}" for k in range(3 * n)), front])
            for n, leaf in enumerate(leaves)
        ]
    assert parents_of(pages) == {f"{front}{n}": front for front in "abc" for n in range(6)}


def test_a_table_of_contents_needs_no_link_back():
    order = [front + leaf for front in "abc" for leaf in ("", "1", "2", "3", "4")]
    pages = [
        page(
            path,
            order[max(at - 1, 0) : at + 2],
            listed=order[at + 1 : at + 5] if len(path) == 1 else (),
        )
        for at, path in enumerate(order)
    ]
    assert parents_of(pages) == {path: path[0] for path in order if len(path) == 2}


def test_a_part_stays_above_a_large_first_chapter_that_is_also_its_next_page():
    chapters = {f"{p}{c}": 12 if c == 0 else 4 for p in "abc" for c in range(3)}
    true = {c: c[0] for c in chapters} | {
        f"{c}-{n}": c for c in chapters for n in range(chapters[c])
    }
    order = sorted([*"abc", *true])
    pages = [
        page(
            path,
            [order[at - 1], true.get(path, "home"), "home", order[(at + 1) % len(order)]],
            listed=[
                other
                for other in order
                if other != path and other.startswith(path) and other in true and "-" not in path
            ],
        )
        for at, path in enumerate(order)
    ]
    parents = parents_of(pages)
    assert {path: parents.get(path) for path in chapters} == {path: path[0] for path in chapters}


def test_siblings_that_all_link_to_each_other_have_no_parent():
    groups = [[f"{group}{n}" for n in range(8)] for group in "abc"]
    assert parents_of([page(path, group) for group in groups for path in group]) == {}


def test_a_cycle_is_broken_at_the_page_with_most_children():
    parents = np.array([1, 2, 0, 1])
    break_cycles(parents)
    assert list(parents) == [1, -1, 0, 1]


def test_an_unfetched_parent_still_holds_its_children_together():
    pages = [each for each in book() if each.url != ROOT + "a1"]
    site = read_site(pages, {})
    parents = parents_in(site)
    children = [at for at, each in enumerate(pages) if each.url.startswith(ROOT + "a1")]
    assert list(parents[children]) == [len(pages)] * 4


@pytest.mark.parametrize(("rival_size", "branches"), [(5, {1, 2, 71, 86}), (15, {0, 71, 86})])
def test_a_menu_item_over_most_pages_is_the_trunk_unless_another_rivals_it(rival_size, branches):
    # Page 0 heads 1 and 2, which head 34 pages each. The lists at 71 and 86 stand apart.
    lists = [-1, *[71] * (rival_size - 1)], [-1, *[86] * 9]
    parents = np.array(
        [-1, 0, 0, *[1] * 34, *[2] * 34, *lists[0], *[-1] * (15 - rival_size), *lists[1]]
    )
    in_menu = np.isin(np.arange(len(parents)), [0, 71])
    found, _ = branches_of(parents, np.arange(len(parents)), in_menu, 4)
    assert {branch for branch in found if (found == branch).sum() >= 4} == branches


def test_a_top_page_that_opens_with_a_link_to_another_is_not_its_child():
    pages = [each for each in book() if each.url != ROOT + "b"]
    pages.append(page("b", ["", "a", "b0", "b1", "b2"]))
    part = next(each for each in pages if each.url == ROOT + "a")
    part.links.append(Link(ROOT + "b", ""))
    parents = parents_of(pages)
    assert (parents["a"], parents["b"], parents["b1"]) == ("", "", "b")


def test_a_page_of_another_site_is_no_parent():
    pages = [each for each in book() if each.url != ROOT + "a1"]
    assert read_site(pages, {}).unfetched_links.shape[1] == 1
    for link in (link for each in pages for link in each.links if link.url == ROOT + "a1"):
        link.url = "https://elsewhere.example/"
    assert read_site(pages, {}).unfetched_links.shape[1] == 0
