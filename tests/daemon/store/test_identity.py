import itertools
import random

import pytest

from formgrove.daemon.errors import NotFound
from formgrove.daemon.queries.pages.assignments import lookup
from formgrove.daemon.store.file.opening import open_for_writing
from formgrove.daemon.store.pages.features import read_source
from formgrove.daemon.store.pages.writing import write_fetch
from formgrove.daemon.store.state import read_state
from tests.daemon.store.crawling import arrivals_of, box, column, gone, page, redirect, write

A, B, C = (f"https://shop.example/{name}" for name in "abc")


@pytest.fixture
def db(tmp_path):
    with open_for_writing(tmp_path) as db:
        yield db


def statuses(db, *records):
    return [result.status for result in write(db, *records)]


def titles(db):
    return dict(db.execute("SELECT url, title FROM pages"))


def outcome(db, arrivals, observe):
    """What `observe` sees after these arrivals. The store is left as it was."""
    db.begin()
    try:
        for arrival in arrivals:
            write_fetch(db, arrival.fetch)
        return observe(db)
    finally:
        db.rollback()


def pages_by_source(db):
    groups = {}
    for source, url in db.execute(
        "SELECT source_id, url FROM source_pages JOIN pages ON id = page_id"
    ):
        groups.setdefault(source, []).append(url)
    assert read_state(db).sources == len(groups)
    return sorted(sorted(urls) for urls in groups.values())


def test_a_box_repeated_over_a_site_is_one_source(db):
    results = write(db, *(page(f"{A}/{n}", form=box(hidden=n)) for n in range(30)))
    assert {result.source for result in results} == {1}
    assert (read_state(db).pages, read_state(db).sources) == (30, 1)


def test_other_fields_actions_or_sites_are_other_sources(db):
    results = write(
        db,
        page(A, form=box()),
        page(B, form=box(name="author")),
        page(C, form=box("/archive")),
        page("https://other.example/a", form=box()),
        page("http://www.shop.example/d", form=box()),
    )
    assert [result.source for result in results] == [1, 2, 3, 4, 1]


@pytest.mark.parametrize("action_there", ["/search", "", "#results"])
def test_a_box_on_its_own_results_page_keeps_one_id_in_any_order(db, action_there):
    urls = [A, B, "https://shop.example/search?q=x", "https://shop.example/search?q=y"]
    records = [page(url, form=box(action_there if "?" in url else "/search")) for url in urls]
    for order in itertools.permutations(arrivals_of(records)):
        ids = outcome(db, order, lambda db: [lookup(db, url).source for url in urls])
        assert ids == [1, 1, 1, 1]


def test_forms_that_post_back_are_one_source_unless_another_page_posts_there(db):
    d = "https://shop.example/d"
    records = [page(A, form=box(A)), page(B, form=box(B)), page(C, form=box(""))]
    for order in itertools.permutations(arrivals_of(records)):
        assert outcome(db, order, pages_by_source) == [[A, B, C]]
    for order in itertools.permutations(arrivals_of([*records, page(d, form=box(A))])):
        assert outcome(db, order, pages_by_source) == [[A, d], [B, C]]


def test_a_source_keeps_its_id_through_a_recrawl_and_a_removal(db):
    write(db, page(B, form=box("/other")), page(A, form=box(hidden="one")))
    assert write(db, page(A, "New words", box(hidden="two")))[0].source == 2
    write(db, gone(A))
    assert read_state(db).sources == 1
    assert write(db, page(C, form=box()))[0].source == 2


def test_a_page_that_loses_its_form_loses_its_source(db):
    [before, after] = write(db, page(A, form=box()), page(A))
    assert (before.state, after.state) == ("awaiting_rebuild", "not_searchable")
    assert read_state(db).sources == 0


def test_the_text_of_a_source_does_not_depend_on_arrival(db):
    words = ["".join(letters) + "ing" for letters in itertools.product("bdfgkl", "aeiou", "m")]
    arrivals = arrivals_of([page(f"{A}/{word}", word, box()) for word in words])
    forward, backward, fewer = (
        outcome(db, order, lambda db: read_source(db, 1))
        for order in (arrivals, arrivals[::-1], arrivals[:10])
    )
    assert forward == backward != fewer


def test_other_spellings_and_replays_make_no_second_page(db):
    spellings = [A, A, "HTTPS://Shop.Example:443/x/../a#top", f"{A}?utm_source=mail"]
    assert statuses(db, *map(page, spellings)) == ["stored", *["unchanged"] * 3]
    assert lookup(db, "http://www.shop.example/a").url == A
    assert read_state(db).pages == 1


def test_a_redirect_makes_an_alias_in_any_order(db):
    records = [
        page(A, fetched_at=1),
        redirect(A, "/b", fetched_at=2),
        page(C, redirected_from=(B,), fetched_at=2),
    ]
    for order in itertools.permutations(arrivals_of(records)):
        seen = outcome(db, order, lambda db: (list(titles(db)), lookup(db, A).url))
        assert seen == ([C], C)


def test_a_redirect_to_https_leaves_one_page(db):
    plain = A.replace("https", "http")
    write(db, page(plain), page(A, redirected_from=(plain,)))
    assert (list(titles(db)), lookup(db, plain).url) == ([A], A)


def test_a_new_undated_fetch_renews_an_old_redirect(db):
    moved = page(B, "First", redirected_from=(A,))
    write(db, moved, page(A, "Back"), moved)
    assert titles(db) == {A: "Back", B: "First"}
    write(db, page(B, "Second", redirected_from=(A,)))
    assert titles(db) == {B: "Second"}


def test_a_loop_of_redirects_leads_nowhere(db):
    write(db, redirect(A, B), redirect(B, A))
    for url in (A, "http://shop.example/a"):
        with pytest.raises(NotFound):
            lookup(db, url)


def test_an_undated_replay_is_unchanged_and_does_not_win(db):
    records = [page(A, "Old"), page(A, "New"), page(A, "Old")]
    assert statuses(db, *records) == ["stored", "stored", "unchanged"]
    before = read_state(db)
    assert statuses(db, *records) == ["unchanged"] * 3
    assert (titles(db), read_state(db)) == ({A: "New"}, before)


def test_a_dated_fetch_can_go_back_to_earlier_content(db):
    write(db, *(page(A, text, fetched_at=at) for at, text in enumerate(["Old", "New", "Old"])))
    assert titles(db) == {A: "Old"}


@pytest.mark.parametrize("status", [404, 410])
@pytest.mark.parametrize("dates", [(1, 2, 3), (None, None, None)])
def test_a_removed_page_stays_away_until_a_later_fetch(db, status, dates):
    original = page(A, form=box(), fetched_at=dates[0])
    removal = gone(A, status, fetched_at=dates[1])
    assert statuses(db, original, removal, original) == ["stored", "skipped", "unchanged"]
    state = read_state(db)
    assert (state.pages, state.sites, state.sources) == (0, 0, 0)
    assert db["page_contents"].count == 0
    assert statuses(db, page(A, "Back", fetched_at=dates[2]), removal) == ["stored", "skipped"]
    assert titles(db) == {A: "Back"}


@pytest.mark.parametrize("seed", range(12))
def test_the_latest_fetch_wins_in_any_order(db, seed):
    chance = random.Random(seed)
    urls = [A, B, C]
    has_ties = seed % 2
    records, expected = [], {}
    for at in range(12):
        url, other = chance.sample(urls, 2)
        date = at // 4 if has_ties else at
        kind = chance.choice(["page", "page", "moved", "gone", "redirect", "error"])
        if kind in ("page", "moved"):
            text, aliases = chance.choice(["Red", "Green"]), (other,) * (kind == "moved")
            form = chance.choice(["", box(), box(name="title")])
            records.append(page(url, text, form, fetched_at=date, redirected_from=aliases))
            expected |= {url: text} | dict.fromkeys(aliases)
        elif kind == "error":
            records.append(gone(url, 500, fetched_at=date))
        else:
            dated = {"fetched_at": date}
            records.append(gone(url, **dated) if kind == "gone" else redirect(url, other, **dated))
            expected[url] = None

    def observe(db):
        assert read_state(db).pages == len(titles(db)) == db["page_contents"].count
        dates = column(db, "SELECT fetched_at FROM pages ORDER BY url")
        return titles(db), dates, pages_by_source(db), list(db["tombstones"].rows)

    arrivals = arrivals_of(records)
    in_order = outcome(db, arrivals, observe)
    if not has_ties:
        assert in_order[0] == {url: text for url, text in expected.items() if text}
    for _ in range(20):
        with_replays = arrivals + chance.sample(arrivals, 4)
        chance.shuffle(with_replays)
        assert outcome(db, with_replays, observe) == in_order
