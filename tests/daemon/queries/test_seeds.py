"""Seeds, on a crawl small enough to rank on paper."""

import json
from urllib.parse import quote

import pytest

from formgrove.daemon.queries.topics.seeds import find_seeds
from formgrove.daemon.store.file.opening import open_for_writing
from formgrove.streams import CrawlRecord
from tests.daemon.store.crawling import box, gone, page, redirect, write
from tests.daemon_process import formgrove

BOOKS, CARS, LONELY = 1, 2, 3
CRAWLED_HUBS = ["https://www.readers.example/", "https://all.example/"]
NAMED_HUB = "http://www.named.example/links/"
LINKS = [
    "http://www.twice.example/",
    "https://www.once.example/Shop/?id=1",
    "https://landed.example/",
    "https://general.example/",
]


def shops(kind, count=3):
    return [f"https://{kind}{number}.example/" for number in range(count)]


def hub(url, *lists):
    items = ("".join(f'<li><a href="{link}">A shop</a></li>' for link in links) for links in lists)
    body = "".join(f"<h2>Shops</h2><ul>{links}</ul>" for links in items)
    footer = '<footer><a href="https://social.example/">Follow us</a></footer>'
    return CrawlRecord(url=url, html=f"<main>{body}</main>{footer}".encode())


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    folder = tmp_path_factory.mktemp("seeds")
    dead_ends = [
        "http://www.stored.example/index.html",
        "https://www.gone.example/",
        "https://moved.example/",
        "https://loop.example/a",
        "https://files.example/list.PDF?v=2",
    ]
    books, cited_by = shops("books", 4), (NAMED_HUB, "https://dead.example/")
    with open_for_writing(folder) as db:
        write(
            db,
            *(page(url, form=box(), backlinks=cited_by) for url in books[:2]),
            *(page(url, form=box()) for url in books[2:] + shops("cars") + shops("lonely", 1)),
            hub(CRAWLED_HUBS[0], [*books, LINKS[1], "https://hop.example/", LINKS[0], *dead_ends]),
            hub(
                CRAWLED_HUBS[1],
                [*books[:2], "https://old-name.example/", LINKS[3], "https://twice.example/"],
                [*shops("cars"), "https://new-cars.example/"],
            ),
            page("https://stored.example/"),
            gone("http://gone.example/"),
            gone("https://dead.example/"),
            redirect("https://old-name.example/", books[2]),
            redirect("https://moved.example/", "https://stored.example/"),
            redirect("https://hop.example/", LINKS[2]),
            redirect("https://loop.example/a", "https://loop.example/b"),
            redirect("https://loop.example/b", "https://loop.example/a"),
        )
        db.execute("UPDATE state SET domain_set = 1")
        for domain, name in [(BOOKS, "books%"), (CARS, "cars%"), (LONELY, "lonely%")]:
            db.execute(
                "INSERT INTO domains VALUES (1, ?1, '', '[]', '[]', '[]', 'domain', '[]', ?1)",
                [domain],
            )
            db.execute(
                """INSERT INTO assignments (domain_set, source_id, domain_id, pinned, found,
                    score, terms, live) SELECT 1, sources.id, ?1, 0, ?1, 1, '[]', 0
                FROM sources JOIN sites ON sites.id = site_id WHERE name LIKE ?2""",
                [domain, name],
            )
    return folder


def test_hubs_come_first_then_what_is_left_to_crawl(store):
    done = formgrove("seeds", "--domain", BOOKS, "--data", store)
    assert done.stdout.splitlines() == [*CRAWLED_HUBS, NAMED_HUB, *LINKS]
    assert "3 hub(s), of which 2 crawled already, and 4 link(s)" in done.stderr
    fresh = formgrove("seeds", "--domain", BOOKS, "--data", store, "--new-only", "--limit", 1)
    assert fresh.stdout.splitlines() == [NAMED_HUB, LINKS[0]]


def test_a_general_directory_gives_only_the_domains_own_list(store):
    with open_for_writing(store) as db:
        assert [link.url for link in find_seeds(db, CARS).links] == ["https://new-cars.example/"]


def test_links_on_every_site_and_variants_of_crawled_pages_are_no_seeds(tmp_path):
    post, follow = "https://blog.example/post", '<a href="https://www.friends.example/us">Us</a>'
    junk = [
        "https://friends.example/the-blog",
        f"https://sharing.example/new?u={quote(post, safe='')}",
        "https://books0.example/?replytocom=7",
        "https://books0.example/feed/",
        f"{post}/amp",
        f"https://sharing.example/new?u={quote('https://forum.example/', safe='')}",
    ]
    good = [LINKS[1], "https://forum.example/?page_id=12", f"https://novel.example/?ref={post}"]
    good.append("https://gallery.example/print/")
    with open_for_writing(tmp_path) as db:
        write(
            db,
            *(page(url, form=box() + follow) for url in shops("books", 4)),
            page("https://forum.example/"),
            hub(post, [*shops("books", 4), *junk[1:], *good], junk[:1]),
        )
        db.execute("UPDATE state SET domain_set = 1")
        db.execute("INSERT INTO domains VALUES (1, 1, '', '[]', '[]', '[]', 'domain', '[1]', 1)")
        db.execute(
            """INSERT INTO assignments (domain_set, source_id, domain_id, pinned, found, score,
                terms, live) SELECT 1, id, 1, 0, 1, 1, '[]', 0 FROM sources"""
        )
        assert {link.url for link in find_seeds(db, 1).links} == set(good)


def test_having_no_hubs_is_explained_beside_an_empty_list(store):
    done = formgrove("seeds", "--domain", LONELY, "--data", store, "--json")
    assert (done.returncode, json.loads(done.stdout)["links"]) == (0, [])
    assert "has no hubs" in done.stderr
