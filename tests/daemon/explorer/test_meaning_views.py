"""The explorer's views of meaning, languages and declared topics, with the real model."""

from html import escape

import pytest
from playwright.sync_api import expect

from formgrove.daemon.demo.small_sites import read_topics, site_records
from tests.daemon.explorer.browsing import card, check_drawing, forgive, press, shows, visit
from tests.daemon.explorer.marked_up import MARKUP, named
from tests.daemon_process import WITH_MODEL, Daemon, wait_for

RECIPES_IN_RUSSIAN = (
    "Рецепты на каждый день",
    "Найдите рецепт супа, салата или пирога. Мы готовим ужин из курицы и овощей, печём хлеб "
    "в духовке и подсказываем, сколько муки, масла и сахара нужно для десерта.",
)
FLIGHTS_IN_RUSSIAN = (
    "Дешёвые авиабилеты",
    "Сравните рейсы всех авиакомпаний и купите билет на самолёт. Выберите аэропорт вылета, "
    "дату полёта и число пассажиров. Багаж и место в салоне можно добавить к перелёту.",
)


def russian_page(site, title, text):
    form = '<form action="/find"><input name="q"><button>Найти</button></form>'
    html = f"<title>{escape(title)}</title><h1>{escape(title)}</h1><p>{text}</p>"
    html = f"<html lang=ru>{named(MARKUP)}{html}"
    return {"url": f"https://{site}/", "html": html + form, "searchable": True}


@pytest.fixture(scope="module")
def encoded(tmp_path_factory):
    """Three topics in English, a page of recipes in Russian, and a declared topic with no page."""
    topics, (title, text) = read_topics(), RECIPES_IN_RUSSIAN
    records = [russian_page("kuhnya.example", f"{title} {MARKUP}", text)]
    for topic in ("flights", "recipes", "jobs"):
        for name in (f"{topic}{number}" for number in range(8)):
            records += site_records(topics[topic], f"https://{name}.example/", name, one_box=False)
    store = tmp_path_factory.mktemp("meaning") / "store"
    with Daemon(store, "--no-auto-rebuild", "--workers", 1, env=WITH_MODEL) as daemon:
        daemon.post(records)
        topic = {"name": "Astronomy", "description": f"telescopes and galaxies {MARKUP}"}
        daemon.call("POST", "/v1/domains", topic, wait="true")
        yield daemon
    assert "Traceback" not in daemon.log


def assignment(daemon, site):
    return daemon.get("/v1/pages", url=f"https://{site}/")


def links_to(ids):
    return [f"#/sources/{id_}" for id_ in ids]


def addresses(links):
    return links.evaluate_all("(links) => links.map((link) => link.hash)")


def test_when_words_find_nothing_meaning_is_offered_and_stays_chosen(page, encoded):
    first = page.locator(".sources li").first
    visit(page, encoded, "/search?q=Flugreisen", "Flugreisen")
    page.get_by_role("link", name="Search by meaning instead").click()
    expect(first).to_contain_text("flights")
    expect(page.locator(".tabs [aria-current]")).to_have_text("By meaning")
    nearest = encoded.get("/v1/search", q="Flugreisen", by="meaning")["sources"][0]
    assert float(first.locator(".score").inner_text()) == pytest.approx(
        nearest["similarity"], abs=0.0051
    )
    page.keyboard.press("/")
    page.keyboard.type("recettes de cuisine\n")
    shows(page, "recettes de cuisine")
    expect(card(page, "Sources")).to_contain_text(MARKUP)
    check_drawing(page)
    page.get_by_role("link", name="By words").click()
    expect(page.locator("main")).to_contain_text("Nothing matches")


@pytest.mark.parametrize("width", [360, 1280])
def test_a_source_has_its_language_nearest_members_and_similar_sources(page, encoded, width):
    page.set_viewport_size({"width": width, "height": 700})
    found = assignment(encoded, "kuhnya.example")
    similar = encoded.get(f"/v1/sources/{found['source']}/similar", limit=6)["sources"]
    visit(page, encoded, f"/sources/{found['source']}", MARKUP)
    expect(card(page, "How to query it")).to_contain_text("LanguageRussian")
    members = card(page, "Why it is there").locator(".lines a")
    assert addresses(members) == links_to(found["nearest_members"]) != []
    listed = card(page, "Similar sources").locator(".titled a")
    assert addresses(listed) == links_to(source["id"] for source in similar) != []
    expect(page.locator("main")).not_to_contain_text("provisional")
    check_drawing(page)

    visit(page, encoded, f"/domains/{found['domain']}", found["domain_label"])
    expect(card(page, "Languages").locator("li")).to_have_text(["English8", "Russian1"])
    check_drawing(page)
    visit(page, encoded, "/domains", "Domains")
    expect(page.locator("tbody tr").first).to_contain_text("English, Russian")
    expect(page.locator(".notice")).to_have_count(0)
    check_drawing(page)


def test_history_tells_of_meaning_and_of_a_recrawl(page, encoded):
    [arrival] = encoded.post([russian_page("peremena.example", *RECIPES_IN_RUSSIAN)])
    wait_for(lambda: not assignment(encoded, "peremena.example")["provisional"])
    encoded.post([russian_page("peremena.example", *FLIGHTS_IN_RUSSIAN)])
    flights = assignment(encoded, "flights0.example")["domain"]
    wait_for(lambda: assignment(encoded, "peremena.example")["domain"] == flights)
    visit(page, encoded, f"/sources/{arrival['source']}", MARKUP)
    expect(card(page, "History")).to_contain_text("By its meaning, put in")
    expect(card(page, "History")).to_contain_text("When its text changed")
    encoded.call("DELETE", "/v1/sites/peremena.example")


def test_a_topic_is_declared_gathers_its_sources_and_is_undone(page, encoded):
    edits = encoded.get("/v1/edits")
    page.clock.install()
    visit(page, encoded, "/domains", "Domains")
    press(page, "Declare a topic…")
    page.get_by_label("Name").fill("Air travel")
    page.get_by_label("Description").fill("airline tickets and flights")
    press(page, "Declare")
    shows(page, "Air travel")
    expect(page.locator(".about")).to_contain_text("Air travel: airline tickets and flights")
    expect(page.get_by_role("button", name="Undo")).to_be_focused()
    wait_for(lambda: not encoded.get("/v1/status")["rebuilding"])
    page.clock.fast_forward(3000)
    press(page, "Show the result")
    expect(card(page, "Sources")).to_contain_text("flights0.example")
    press(page, "Undo")
    shows(page, "Domains")
    expect(page.locator("main")).not_to_contain_text("Air travel")
    assert encoded.get("/v1/edits") == edits


def test_an_empty_declared_domain_is_listed_and_drawn_until_it_is_undeclared(page, encoded):
    visit(page, encoded, "/domains", "Domains")
    expect(page.locator("tbody tr").last).to_contain_text("AstronomydeclaredNo source is on")
    press(page, "Declare a topic…")
    page.keyboard.type("astronomy\n")
    expect(page.get_by_role("dialog")).to_contain_text("is already named")
    press(page, "Cancel")
    forgive(page, "409")
    page.locator(".map a:has(.empty)").click()
    shows(page, "Astronomy")
    expect(page.locator(".about")).to_contain_text(MARKUP)
    expect(card(page, "No sources")).to_be_visible()
    check_drawing(page)
    press(page, "Undeclare…")
    press(page, "Undeclare")
    shows(page, "Domains")
    assert not any(encoded.get("/v1/edits").values())
