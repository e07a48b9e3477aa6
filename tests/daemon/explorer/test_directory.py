"""The static directory, and the explorer's ways to query, download and reject, in Chromium."""

import csv
from pathlib import Path

from playwright.sync_api import expect

from tests.daemon.explorer.browsing import card, press, visit
from tests.daemon_process import formgrove

FORM = (
    '<form action="/find"><input type="hidden" name="db" value="a&b"><input name="q"><button>Search'
)
NAME = "=<img src=x onerror=alert(1)>"


def post_sources(daemon):
    head = f'<html lang="de"><meta property="og:site_name" content="{NAME}"><title>Bücher</title>'
    daemon.post([{"url": "https://bücher.example/", "html": head + FORM}])
    daemon.post([{"url": "https://kites.example/", "html": f"<title>Kites</title>{FORM}"}])


def test_the_directory_finds_an_entry_whose_box_asks_its_site(page, daemon, tmp_path):
    post_sources(daemon)
    assert formgrove("directory", tmp_path / "out", "--data", daemon.data).returncode == 0
    page.set_viewport_size({"width": 360, "height": 700})
    page.goto((tmp_path / "out" / "index.html").as_uri())
    page.get_by_label("Find a database").fill("bucher")
    page.get_by_role("link", name=NAME).click()
    entry = page.locator("article:target")
    expect(entry).to_contain_text("bücher.example")
    assert page.evaluate("[document.images.length, document.body.scrollWidth]") == [0, 360]
    page.route("https://*/**", lambda route: route.fulfill(body="Results"))
    entry.get_by_role("searchbox").fill("Käfer")
    entry.get_by_role("button").click()
    page.wait_for_url("https://xn--bcher-kva.example/find?db=a%26b&q=K%C3%A4fer")


def test_the_directory_replaces_no_other_site(daemon, tmp_path):
    (tmp_path / "index.html").write_text("mine")
    assert "choose another" in daemon.run("directory", tmp_path).stderr
    assert (tmp_path / "index.html").read_text() == "mine"


def test_a_filtered_list_is_counted_and_downloaded_and_a_source_rejected(page, daemon):
    post_sources(daemon)
    visit(page, daemon, "/sources?language=German", "Sources")
    expect(page.locator("main")).to_contain_text("1 source to list")
    expect(page.locator("tbody")).to_contain_text("bücher.example")
    with page.expect_download() as saved:
        press(page, "Download as CSV")
    [row] = csv.DictReader(Path(saved.value.path()).read_text("utf-8-sig").splitlines())
    assert (row["id"], row["name"]) == ("1", f"'{NAME}")
    page.get_by_role("link", name=NAME).click()
    press(page, "Reject")
    expect(page.locator("main")).to_contain_text("1 source in all")
    press(page, "Undo")
    expect(page.locator("h1")).to_have_text(NAME)


def test_a_domains_form_gives_a_link_for_each_source(page, stocked):
    domain = stocked.get("/v1/domains")["domains"][0]
    visit(page, stocked, f"/domains/{domain['id']}", domain["label"])
    query = card(page, "Query its sources")
    query.get_by_label("Keywords", exact=True).fill("red kite")
    press(page, "Make requests")
    expect(query.locator("a.url").first).to_contain_text("red+kite")
