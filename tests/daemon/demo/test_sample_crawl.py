from collections import Counter

import pytest

from formgrove.daemon.demo import SAMPLE_SITE, sample_crawl, sample_topics, translated_crawl
from formgrove.models.pages.extraction import extract
from formgrove.models.urls import site_of


@pytest.fixture(scope="module")
def pages():
    return {record["url"]: extract(record["url"], record["html"]) for record in sample_crawl()}


def test_every_call_gives_the_same_distinct_pages(pages):
    assert sample_crawl() == sample_crawl()
    assert [page.url for page in pages.values()] == [record["url"] for record in sample_crawl()]


def test_every_page_is_a_declared_sample_on_a_reserved_host(pages):
    for page in pages.values():
        assert {"generated", "sample"} <= page.words["margin"].keys()
        assert all(site_of(link.url).endswith(".example") for link in [page, *page.links])


def test_the_filter_finds_each_small_sites_search_form_and_nothing_else(pages):
    assert not any("searchable" in record for record in sample_crawl())
    small = {url: page for url, page in pages.items() if site_of(url) != SAMPLE_SITE}
    found = {url: len(page.forms) for url, page in small.items() if page.forms}
    assert found == dict.fromkeys(sample_topics(), 1)
    assert {pages[url].forms[0].kind for url in found} == {"keyword", "structured"}
    assert list(Counter(sample_topics().values()).values()) == [12] * 6


def test_each_topic_has_two_hubs(pages):
    topics = sample_topics()
    cited = [[topics[to.url] for to in page.links if to.url in topics] for page in pages.values()]
    hubs = Counter(frozenset(names) for names in cited if len(names) >= 8)
    assert hubs == {frozenset([topic]): 2 for topic in topics.values()}


def test_backlinks_agree_with_the_links(pages):
    claims = [(hub, r["url"]) for r in sample_crawl() for hub in r.get("backlinks", [])]
    assert claims
    assert all(url in {link.url for link in pages[hub].links} for hub, url in claims)


def test_the_large_site_has_one_site_wide_box_and_no_broken_link(pages):
    site = [page for url, page in pages.items() if site_of(url) == SAMPLE_SITE]
    sources = Counter(form.key for page in site for form in page.forms)
    assert sorted(sources.values()) == [1, 1, 1, 113]
    assert {link.url for page in site for link in page.links} == {page.url for page in site}


def test_each_translated_site_has_a_search_form_and_its_language():
    pages = [extract(record["url"], record["html"]) for record in translated_crawl()]
    assert Counter(page.language for page in pages) == {"de": 12, "es": 12, "fr": 12}
    assert all(len(page.forms) == 1 and "generated" in page.words["margin"] for page in pages)
