"""What the explorer says while things change or fail, in a real Chromium."""

from itertools import islice

from playwright.sync_api import expect

from formgrove.daemon.demo import SAMPLE_SITE, later_arrivals, sample_crawl, sample_topics
from tests.daemon.explorer.browsing import card, forgive, shows, unreachable, visit
from tests.daemon_process import wait_for


def test_selected_text_freezes_nothing_and_an_outage_shows_and_passes(page, daemon):
    page.clock.install()
    visit(page, daemon, "/", "Overview")
    card(page, "The store is empty").locator("pre").first.select_text()
    first, second = islice(later_arrivals(), 2)
    daemon.post([first])
    page.clock.fast_forward(3000)
    expect(page.locator("main")).not_to_contain_text("The store is empty")
    page.locator(".sources a").select_text()
    selected = page.evaluate("getSelection().toString()")
    daemon.post([second])
    page.clock.fast_forward(3000)
    expect(page.locator(".sources li")).to_have_count(2)
    assert page.evaluate("getSelection().toString()") == selected != ""

    badge = card(page, "Latest arrivals").locator(".card-top small")
    expect(badge).to_have_text("Live")
    unreachable(page)
    page.clock.fast_forward(3000)
    expect(badge).to_have_text("Out of date")
    page.get_by_role("link", name="Sites", exact=True).click()
    shows(page, "No answer")
    page.unroute_all()
    page.clock.fast_forward(3000)
    shows(page, "Sites")
    expect(page.locator("#outage")).to_be_hidden()
    forgive(page, "ERR_CONNECTION")


def test_an_alarm_has_the_readers_time_and_ends_with_a_rebuild(browser, daemon):
    topics = sample_topics()
    daemon.post([record for record in sample_crawl() if record["url"] in topics])
    daemon.rebuild()
    daemon.post(list(islice(later_arrivals(), 130)))
    wait_for(lambda: daemon.get("/v1/drift")["drifting"])
    with browser.new_context(timezone_id="Asia/Tokyo") as context:
        page = context.new_page()
        visit(page, daemon, "/", "Overview")
        drift = card(page, "Drift")
        expect(drift).to_contain_text("GMT+9")
        expect(drift.locator(".legend rect.alarm")).to_be_attached()
        daemon.rebuild()
        expect(drift).to_contain_text("No alarm")
        expect(drift.locator("rect.alarm")).to_have_count(0)
    assert not daemon.get("/v1/drift")["series"][-1]["drifting"]


def test_a_section_lists_its_subsections_and_explains_its_words(page, stocked):
    sections = stocked.get(f"/v1/sites/{SAMPLE_SITE}/tree")["sections"]
    section = next(section for section in sections if section["children"])
    visit(page, stocked, f"/search?q={section['label']}", section["label"])
    card(page, "Sections").locator(f"a[href='#/sections/{section['id']}']").click()
    listed = card(page, "Subsections").locator("a")
    expect(listed).to_have_text([child["label"] for child in section["children"]])
    expect(page.locator("#glossary dt")).to_contain_text(["Section", "Hub", "Outlier"])
    visit(page, stocked, "/", "Overview")
    expect(page.locator("#glossary dt")).to_contain_text(
        ["Source", "Domain", "Score", "Generation"]
    )


def test_a_url_that_is_not_stored_leads_to_its_site(page, stocked):
    visit(page, stocked, f"/search?q=https://{SAMPLE_SITE}/never-crawled", "never-crawled")
    card(page, "This page is not stored").get_by_role("link", name=SAMPLE_SITE, exact=True).click()
    expect(page.locator("h1")).to_have_text(SAMPLE_SITE)
