import re
from functools import cache

import pytest

from formgrove.models.sections import HSClus, hierarchical_f
from ops.benchmarks.sections.generated import DEPARTMENTS, ROOT, Design, generate, partly_fetched

CASES = {
    "shop, folders": lambda: generate(Design()),
    "shop, flat": lambda: generate(Design("flat", items=15)),
    "newspaper, every category in the menu": lambda: generate(Design("dated", "categories")),
    "shop, flat, ¼ fetched": lambda: partly_fetched(generate(Design("flat", items=60)), 0.25),
}
WITH_BREADCRUMBS = ["shop, folders", "shop, flat"]


@cache
def generated(case):
    return CASES[case]()


@cache
def fitted(case, opaque=False):
    crawl = generated(case).opaque if opaque else generated(case)
    return crawl, HSClus().fit(crawl.pages)


@pytest.mark.parametrize("opaque", [False, True])
@pytest.mark.parametrize("case", CASES)
def test_planted_sections_are_found_and_named(case, opaque):
    crawl, found = fitted(case, opaque)
    # Tag pages are attached to departments as hubs, which the planted sections count against.
    least = 0.9 if case in WITH_BREADCRUMBS else 0.8
    assert hierarchical_f(crawl.paths, map(found.path_to, found.labels_)) >= least
    tops = {section.label for section in found.sections_ if section.parent is None}
    assert len(tops & set(DEPARTMENTS)) >= (5 if case in WITH_BREADCRUMBS else 4)


@pytest.mark.parametrize("opaque", [False, True])
@pytest.mark.parametrize("case", WITH_BREADCRUMBS)
def test_every_item_list_page_and_copy_is_in_its_category(case, opaque):
    crawl, found = fitted(case, opaque)
    for true, section in zip(crawl.paths, found.labels_, strict=True):
        if len(true) == 2:
            assert [found.sections_[s].label for s in found.path_to(section)] == true


def test_patterns_fit_a_folder_and_the_calendar_trap():
    _, found = fitted("shop, folders")
    patterns = {section.label.title(): section.pattern for section in found.sections_}
    urls = ["/garden/seeds/new", "/garden/sheds?page=9", "/calendar?month=999", "/gardening"]
    matches = {
        label: [bool(re.match(patterns[label], ROOT + url)) for url in urls]
        for label in ("Garden", "Seeds", "Calendar")
    }
    assert matches == {
        "Garden": [True, True, False, False],
        "Seeds": [True, False, False, False],
        "Calendar": [False, False, True, False],
    }


def test_opaque_urls_give_no_patterns():
    _, found = fitted("shop, folders", True)
    assert {section.pattern for section in found.sections_} == {None}


def test_most_links_of_the_partial_crawl_lead_to_unfetched_pages():
    pages = generated("shop, flat, ¼ fetched").pages
    linked = {link.url for page in pages for link in page.links}
    assert len(linked - {page.url for page in pages}) > len(linked) / 2
