"""What only several pages can show about a source. The library must agree with the store."""

import itertools
import json

import pytest

from formgrove.daemon.queries.pages.assignments import lookup
from formgrove.daemon.queries.sites.listing import list_sites
from formgrove.daemon.queries.sources.summaries import source_detail
from formgrove.daemon.queries.status import store_status
from formgrove.daemon.store.file.opening import open_for_writing
from formgrove.models import sources_of
from formgrove.models.forms.source_key import MOST_SOURCES_OF_A_SITE
from tests.daemon.store.crawling import gone, page, write
from tests.daemon.store.soundness import sound_urls

SITE = "https://shop.example"
WORDS = ["".join(letters) for letters in itertools.product("bdklm", "aeiou", ("rn", "st"))]


@pytest.fixture
def db(tmp_path):
    with open_for_writing(tmp_path) as db:
        yield db
    sound_urls(tmp_path)


def form(more="", action="/find", method="get"):
    return (
        f"<form action='{action}' method={method}><label>Search books <input name=q></label>"
        f"{more}<button>Search</button></form>"
    )


def declared(target="/find?q={words}"):
    action = {"@type": "SearchAction", "target": SITE + target}
    return f"<script type=application/ld+json>{json.dumps({'potentialAction': action})}</script>"


def pages(forms):
    return [page(f"{SITE}/{at}", form=each) for at, each in enumerate(forms)]


def count_sources(db, records):
    write(db, *records)
    assert len(sources_of(records)) == store_status(db).sources
    return store_status(db).sources


@pytest.mark.parametrize(
    "trap",
    [
        "<input name={} class=x>",
        "<p class=x><label>Leave this empty <input name={}></label>",
        "<input name=a{0}><input type=email name=b{0}>",
        "<textarea name={}></textarea>",
        "<input type=checkbox name={}>",
        "<select name={} class=x><option><option>yes</select>",
        "<select name=a{0}></select><input name=b{0}>",
    ],
)
def test_a_box_whose_name_changes_is_a_trap_though_nothing_seems_to_hide_it(db, trap):
    records = [page(f"{SITE}/{w}", form=form(trap.format(w)), searchable=True) for w in WORDS]
    assert count_sources(db, records) == 1
    source = source_detail(db, 2)
    assert (source.id, source.kind, source.page_count) == (1, "keyword", len(WORDS))
    assert [f.name for f in source.fields if f.type not in ("hidden", "submit")] == ["q"]


def test_a_page_that_renames_its_trap_keeps_its_source(db):
    for word in WORDS[:4]:
        others = form("<select name=in><option>All</select>", "/other") * (word == WORDS[0])
        [result] = write(db, page(SITE, form=others + form(f"<input name={word}>")))
        assert result.sources[-1].id == 2
    assert source_detail(db, 2).kind == "keyword"


def test_copies_on_one_page_that_each_have_their_own_trap(db):
    copies = ("".join(form(f"<input name={word}>") for word in WORDS[at:][:3]) for at in (0, 3))
    assert count_sources(db, pages(copies)) == 1


def test_a_short_menu_that_keeps_its_name_stays_beside_a_trap(db):
    menu = "<select name=in><option>Books<option>Maps</select>"
    assert count_sources(db, pages(form(f"{menu}<input name={word}>") for word in WORDS)) == 1
    asked = [f.name for f in source_detail(db, 1).fields if f.type not in ("hidden", "submit")]
    assert asked == ["q", "in"]


@pytest.mark.parametrize("action", ["", "/search", "/find"])
def test_a_form_on_another_port_is_another_source(db, action):
    urls = [f"{SITE}{port}/search" for port in ("", ":8080", ":8983")]
    assert count_sources(db, [page(url, form=form(action=action)) for url in urls]) == 3


def test_boxes_with_their_own_labels_are_no_traps(db):
    boxes = (f"<label>{name} <input name={name}></label>" for name in WORDS[:5])
    assert count_sources(db, pages(map(form, boxes))) == 5


@pytest.mark.parametrize(("n_values", "n_sources"), [(9, 9), (10, 1), (30, 1)])
@pytest.mark.parametrize("pair", ["name=shelf value={}", "name={} value=yes"])
def test_a_hidden_word_picks_a_database_unless_there_is_no_end_to_them(
    db, pair, n_values, n_sources
):
    hidden = (f"<input type=hidden {pair.format(word)}>" for word in WORDS[:n_values])
    assert count_sources(db, pages(map(form, hidden))) == n_sources


@pytest.mark.parametrize(("n_pages", "n_sources"), [(2, 2), (6, 1)])
def test_forms_that_post_to_their_own_route(db, n_pages, n_sources):
    urls = [f"{SITE}/index.php?page={word}" for word in WORDS[:n_pages]]
    records = [page(url, form=form(action=url, method="post")) for url in urls]
    assert count_sources(db, records) == n_sources


@pytest.mark.parametrize("order", [*itertools.permutations(range(3))])
@pytest.mark.parametrize("more", ["", "<select name=in><option>All<option>Maps</select>"])
def test_a_search_action_is_the_form_with_its_address_in_any_order(db, order, more):
    records = pages([declared(), form(more), declared() + form(more)])
    assert count_sources(db, [records[at] for at in order]) == 1
    assert (source_detail(db, 1).origin, source_detail(db, 1).page_count) == ("form", 3)


def test_a_search_action_makes_a_scripted_box_usable(db):
    box = "<input type=search placeholder='Search books'>"
    assert count_sources(db, pages([box, box + declared(), declared(), box])) == 1
    assert source_detail(db, 1).url_template == SITE + "/find?q={searchTerms}"


def test_a_search_action_with_another_address_is_another_source(db):
    assert count_sources(db, pages([form() + declared("/archive/{words}")])) == 2


def test_past_its_limit_a_site_is_a_trap_and_gains_no_source(db):
    forms = [form(action=f"/find/{number}") for number in range(MOST_SOURCES_OF_A_SITE + 20)]
    records = pages(forms)
    write(db, *records[:MOST_SOURCES_OF_A_SITE])
    assert store_status(db).traps == []
    assert count_sources(db, records) == MOST_SOURCES_OF_A_SITE
    assert store_status(db).traps == ["shop.example"] and list_sites(db).sites[0].trap
    assert sum(not lookup(db, record.url).searchable for record in records) == 20
    assert write(db, page(f"{SITE}/again", form=forms[0]))[0].source == 1
    assert write(db, page("https://other.example/", form=forms[0]))[0].searchable

    write(db, gone(records[1].url))
    assert store_status(db).traps == []
