import itertools

import pytest

from formgrove.daemon.demo.layout import link_list
from formgrove.daemon.store.file.opening import open_for_writing
from formgrove.daemon.store.pages.hubs import find_hubs
from formgrove.daemon.store.state import read_state
from tests.daemon.store.crawling import box, gone, page, redirect, write

HUB = "https://directory.example/books"
SITES = ["a.example", "b.example", "c.example"]
FORMS = [f"https://{site}/find" for site in SITES]
SOURCES = [page(url, form=box()) for url in FORMS]


@pytest.fixture
def db(tmp_path):
    with open_for_writing(tmp_path) as db:
        yield db


def listing(urls, at=HUB):
    return page(at, form=link_list((url, "Books") for url in urls))


def cited_sites(db):
    site = dict(db.execute("SELECT sources.id, name FROM sources JOIN sites ON sites.id = site_id"))
    return {hub: sorted(site[s] for s in sources) for hub, sources in find_hubs(db).items()}


CITATIONS = {
    "links": [listing(FORMS)],
    "other scheme and www": [listing(f"http://www.{site}/find" for site in SITES)],
    "home pages": [listing(f"https://{site}/" for site in SITES)],
    "aliases": [listing(f"{url}-old" for url in FORMS), *(redirect(f"{u}-old", u) for u in FORMS)],
    "click counters": [
        listing(f"/out?id={n}" for n in range(3)),
        *(redirect(f"https://directory.example/out?id={n}", url) for n, url in enumerate(FORMS)),
    ],
    "backlinks": [page(url, form=box(), backlinks=(HUB, "no URL")) for url in FORMS],
    "links and backlinks to the hub's alias": [
        listing(FORMS),
        redirect("https://old.example/", HUB),
        page(FORMS[0], form=box(), backlinks=("https://old.example/",)),
    ],
}


@pytest.mark.parametrize(("way", "hub_first"), list(itertools.product(CITATIONS, [True, False])))
def test_a_hub_counts_whether_it_comes_first_or_last(db, way, hub_first):
    write(db, *(CITATIONS[way] + SOURCES if hub_first else SOURCES + CITATIONS[way]))
    assert cited_sites(db) == {"directory.example/books": SITES}


def test_a_hub_does_not_vouch_for_its_own_registrable_domain(db):
    own = [f"https://{name}.shop.co.uk/find" for name in "abc"]
    write(
        db,
        *(page(url, form=box(), backlinks=("https://blog.shop.co.uk/",)) for url in own),
        page("https://rival.co.uk/find", form=box()),
        listing([*own, "https://rival.co.uk/find"], at="https://shop.co.uk/"),
    )
    assert cited_sites(db) == {"shop.co.uk": ["rival.co.uk"]}


def test_removed_pages_neither_cite_nor_are_cited(db):
    write(db, *SOURCES, listing(FORMS), gone(FORMS[0]))
    assert cited_sites(db) == {"directory.example/books": SITES[1:]}
    write(db, gone(HUB))
    assert cited_sites(db) == {}


def test_a_new_alias_counts_as_a_change_since_it_can_complete_a_hub(db):
    write(db, *SOURCES)
    before = read_state(db).page_changes
    write(db, *(redirect("https://old.example/", FORMS[0], fetched_at=at) for at in (1, 2)))
    assert read_state(db).page_changes == before + 1
