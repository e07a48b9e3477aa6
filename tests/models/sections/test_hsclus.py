import random
import re

import pytest

from formgrove.models.sections import HSClus, Placement
from tests.models.sections.sites import TOPICS, book, page, partition, shop

METHODS = ["outline", "modularity", "scan"]
SHOP_SECTIONS = [list(range(1, 10)), list(range(10, 19)), list(range(19, 28))]


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("separator", "-/")
def test_finds_each_topic_with_its_front_page(method, separator):
    found = HSClus(method=method).fit(iter(shop(separator)))
    assert partition(found.labels_) == SHOP_SECTIONS
    assert {(s.label, s.front_page, s.size, s.parent) for s in found.sections_} == {
        ("Maps", 1, 9, None),
        ("Pens", 10, 9, None),
        ("Teas", 19, 9, None),
    }


def test_chapters_nest_in_parts():
    found = HSClus().fit(book())
    paths = [[found.sections_[s].label for s in found.path_to(label)] for label in found.labels_]
    assert paths[:4] == [[], ["Part a"], ["Part a", "Chapter a0"], ["Part a", "Chapter a0"]]
    assert [section.size for section in found.sections_] == [16, 5, 5, 5] * 2
    assert [section.parent for section in found.sections_] == [None, 0, 0, 0, None, 4, 4, 4]


def test_a_pattern_matches_its_section_alone():
    pages = shop("/")
    found = HSClus().fit(pages)
    for number, section in enumerate(found.sections_):
        matched = [bool(re.match(section.pattern, each.url)) for each in pages]
        assert matched == list(found.labels_ == number)


def test_folders_that_cut_across_the_links_are_ignored():
    pages = [
        page(f"{2020 + item % 2}/{topic}{item}", [f"unfetched-{topic}"], words=words)
        for topic, words in TOPICS.items()
        for item in range(6)
    ]
    assert partition(HSClus().fit(pages).labels_) == [list(range(n, n + 6)) for n in (0, 6, 12)]


def test_links_to_unfetched_pages_are_enough():
    pages = [page(f"p{n}", [f"gone{n // 5}", f"only{n}"]) for n in range(10)]
    found = HSClus().fit(pages)
    assert partition(found.labels_) == [[0, 1, 2, 3, 4], [5, 6, 7, 8, 9]]
    assert len({section.label for section in found.sections_}) == 2


def test_links_resolve_through_aliases():
    pages = [page(f"p{n}", [f"old{n}"]) for n in range(10)]
    aliases = {f"example.org/old{n}": f"example.org/p{n // 5 * 5}" for n in range(10)}
    assert HSClus().fit(pages).sections_ == []
    found = HSClus().fit(pages, aliases=aliases)
    assert partition(found.labels_) == [[0, 1, 2, 3, 4], [5, 6, 7, 8, 9]]
    assert found.predict([page("new", ["old7"])]) == [found.labels_[5]]


def test_hubs_are_attached_and_outliers_marked():
    extra = [page("offers", ["maps-1", "maps-2", "pens-1"]), page("terms")]
    found = HSClus().fit(shop() + extra)
    assert found.roles_ == ["member"] * 28 + ["hub", "outlier"]
    assert list(found.labels_[-2:]) == [found.labels_[1], -1]


def test_noise_inside_a_section_is_not_split():
    draw = random.Random(0)
    pages = [
        page(
            f"p{n}", [f"topic{n % 2}", *(f"tag{draw.randrange(60)}" for _ in range(2))], words=words
        )
        for n in range(160)
        for words in [TOPICS["Maps" if n % 2 else "Pens"]]
    ]
    assert [section.size for section in HSClus().fit(pages).sections_] == [80, 80]


@pytest.mark.parametrize("method", METHODS)
def test_a_sample_splits_a_site_too_large_to_compare_whole(method, monkeypatch):
    monkeypatch.setattr("formgrove.models.sections.tuning.SPLIT_SAMPLE_SIZE", 30)
    found = HSClus(method=method).fit(shop(items=25))
    assert partition(found.labels_) == [list(range(n, n + 26)) for n in (1, 27, 53)]
    assert set(found.roles_) == {"member"}


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("count", [0, 1, 3, 40])
def test_blank_pages_make_no_sections(method, count):
    found = HSClus(method=method).fit(page(f"p{n}") for n in range(count))
    assert (found.sections_, list(found.labels_)) == ([], [-1] * count)
    assert found.roles_ == ["member"] * count
    assert found.model_.place(page("new")) == Placement(None, 0.0)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("seed", range(20))
def test_any_site_gives_a_consistent_tree(method, seed):
    draw = random.Random(seed)
    paths = [f"{draw.choice(['', 'a/', 'a/b/', 'c?'])}{n}" for n in range(draw.randrange(8, 70))]
    pages = [
        page(
            path, draw.sample(paths, draw.randrange(seed % 7 + 1)), title=draw.choice(["", "Same"])
        )
        for path in paths
    ]
    found = HSClus(method=method).fit(pages)
    for number, section in enumerate(found.sections_):
        members = [at for at, label in enumerate(found.labels_) if number in found.path_to(label)]
        assert (section.size, section.front_page in members) == (len(members), True)
        assert section.label
        assert section.parent is None or section.size < found.sections_[section.parent].size
    assert len({(s.parent, s.label) for s in found.sections_}) == len(found.sections_)
    again = HSClus(method=method).fit(pages)
    assert (again.sections_, again.model_.to_bytes()) == (found.sections_, found.model_.to_bytes())
    assert 0 <= found.model_.place(page("new", paths[:3])).score <= 1


def test_an_unknown_method_is_refused():
    with pytest.raises(ValueError, match="method must be one of"):
        HSClus(method="leiden")
