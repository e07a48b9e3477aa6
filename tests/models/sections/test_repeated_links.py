"""Sites whose menu lists every category, so that a breadcrumb only repeats a link."""

from collections import Counter

import pytest

from formgrove.daemon.demo import SAMPLE_SITE, sample_crawl
from formgrove.models.pages.extraction import extract
from formgrove.models.sections import HSClus
from tests.models.sections.sites import ROOT, TOPICS

MENU = ["", *(topic.lower() for topic in TOPICS), "glossary"]
LAYOUTS = {
    "menu first": "{menu}{crumbs}{text}",
    "menu twice": "{menu}{menu}{crumbs}{text}",
    "menu above and below": "{menu}{crumbs}{text}{menu}",
    "breadcrumb first": "{crumbs}{menu}{text}",
}


def anchors(paths):
    return "".join(f'<a href="/{path}">{path.title() or "Home"}</a> ' for path in paths)


def item(layout, topic, number, words=None):
    """Every other item also mentions the glossary, at a position of its own."""
    mentions = [f"note-{topic}-{number}-{n}" for n in range(number)] + ["glossary"] * (number % 2)
    text = f"<p>{words or TOPICS[topic]} {anchors(mentions)}</p>"
    body = LAYOUTS[layout].format(
        menu=anchors(MENU), crumbs=anchors(["", topic.lower()]), text=text
    )
    return extract(f"{ROOT}item{[*TOPICS].index(topic)}x{number}", f"<title>{number}</title>{body}")


def site(layout):
    """No category's own page is fetched."""
    return [item(layout, topic, number) for topic in TOPICS for number in range(12)]


@pytest.mark.parametrize("layout", LAYOUTS)
def test_items_fall_under_the_category_in_their_breadcrumb(layout):
    found = HSClus().fit(site(layout))
    labels = [found.sections_[section].label for section in found.labels_]
    assert labels == [topic for topic in TOPICS for _ in range(12)]


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("topic", TOPICS)
def test_a_new_item_follows_its_breadcrumb_and_not_its_words(layout, topic):
    found = HSClus().fit(site(layout))
    others = " ".join(words for name, words in TOPICS.items() if name != topic)
    section = found.model_.place(item(layout, topic, 13, others)).section
    assert found.sections_[section].label == topic


def test_folders_still_divide_the_pages_under_one_menu_item():
    records = (record for record in sample_crawl() if SAMPLE_SITE in record["url"])
    found = HSClus().fit([extract(record["url"], record["html"]) for record in records])
    sizes = Counter((section.parent is None, section.size) for section in found.sections_)
    assert sizes == {(True, 28): 4, (False, 9): 12}
