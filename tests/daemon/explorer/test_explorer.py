"""The explorer in a real Chromium, on a real daemon."""

import itertools
from urllib.parse import quote

import pytest
from playwright.sync_api import expect

from formgrove.daemon.demo import SAMPLE_SITE, later_arrivals, sample_crawl
from tests.daemon.api.access import READ_TOKEN, TOKEN, bearer
from tests.daemon.explorer.browsing import card, check_drawing, forgive, press, shows, visit
from tests.daemon.explorer.marked_up import MARKUP, SITE, URL
from tests.daemon_process import Daemon


def largest_domain(daemon):
    return daemon.get("/v1/domains")["domains"][0]


@pytest.mark.parametrize("width", [360, 1280])
def test_every_view_fits_the_screen_and_shows_markup_as_text(page, stocked, width):
    page.set_viewport_size({"width": width, "height": 700})
    source, domain = stocked.get("/v1/pages", url=URL)["source"], largest_domain(stocked)["id"]
    section = stocked.get(f"/v1/sites/{SITE}/tree")["sections"][0]
    stocked.call("PUT", f"/v1/domains/{domain}/name", {"name": MARKUP})
    views = [
        ("/", "Overview", MARKUP),
        ("/domains", "Domains", MARKUP),
        (f"/domains/{domain}", MARKUP, "Born"),
        (f"/sources/{source}", MARKUP, "Book author"),
        (f"/sources?site={SITE}", "Sources", MARKUP),
        ("/sites", "Sites", "ashby"),
        (f"/sites/{SITE}", SITE, MARKUP),
        (f"/sections/{section['id']}", section["label"], MARKUP),
        ("/unassigned", "Unassigned", "Pinecrest Slipway"),
        ("/review", "Review", "Pin it to"),
        ("/search?q=quagga", "quagga", MARKUP),
        (f"/search?q={quote(URL)}", URL, "This page is stored"),
    ]
    for address, title, text in views:
        visit(page, stocked, address, title)
        expect(page.locator("main")).to_contain_text(text)
        expect(page.locator("h1")).to_be_focused()
        check_drawing(page)
    stocked.call("DELETE", f"/v1/domains/{domain}/name")


def test_the_browser_refuses_html_from_text_and_only_web_addresses_are_links(page, stocked):
    visit(page, stocked, "/search", "Search")
    with pytest.raises(Exception, match="TrustedHTML"):
        page.evaluate("document.body.innerHTML = '<b>bold</b>'")
    tags = page.evaluate(
        """async (urls) => {
            const { crawledLink } = await import("./explorer/links.js");
            return urls.map((url) => crawledLink(url).tagName);
        }""",
        ["https://a.example/", "javascript:void(0)//https://", "data:text/html,a", "//a.example"],
    )
    assert tags == ["A", "SPAN", "SPAN", "SPAN"]
    forgive(page, "TrustedHTML")


@pytest.mark.parametrize("width", [360, 1280])
def test_no_label_on_a_crowded_map_touches_another(page, stocked, width):
    page.set_viewport_size({"width": width, "height": 700})
    visit(page, stocked, "/search", "Search")
    page.evaluate(
        """async () => {
            const { domainMap } = await import("./explorer/domain_map.js");
            const domains = Array.from({ length: 400 }, (_, at) => ({
                id: at + 1, label: "wide words ".repeat(1 + (at % 4)), size: 5000 / (at + 1) | 0,
                x: at % 3 && 1, y: 0.5, neighbours: [{ id: at + 2, similarity: 0.3 }],
            }));
            document.querySelector("main").append(...domainMap(domains));
        }"""
    )
    expect(page.locator("main")).to_contain_text("largest of 400")
    boxes = page.evaluate(
        "[...document.querySelectorAll('.map a')].map((a) => a.getBoundingClientRect().toJSON())"
    )
    assert len(boxes) >= 12 and all(box["left"] >= 0 and box["right"] <= width for box in boxes)
    for one, other in itertools.permutations(boxes, 2):
        pairs = (one, other), (other, one)
        assert any(a["right"] <= b["left"] or a["bottom"] <= b["top"] for a, b in pairs)


def test_a_tree_works_by_keyboard_and_back_finds_it_as_it_was(page, stocked):
    visit(page, stocked, "/", "Overview")
    page.keyboard.press("/")
    page.keyboard.type(f"{SAMPLE_SITE}\n")
    shows(page, f"“{SAMPLE_SITE}”")
    page.get_by_role("link", name=SAMPLE_SITE, exact=True).first.press("Enter")
    borrowing = page.locator(".branch", has_text="/library/borrowing/…")
    toggle = page.get_by_role("button", name="Sections of Library")
    expect(toggle).to_have_attribute("aria-expanded", "false")
    expect(borrowing).to_be_hidden()
    toggle.press("ArrowRight")
    expect(borrowing).to_contain_text("Search form on 1 page")
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    shows(page, "Library")
    expect(card(page, "Pages").locator("tbody tr")).to_have_count(28)
    page.go_back()
    expect(borrowing).to_be_visible()
    expect(page.locator(".tree").get_by_role("link", name="Library", exact=True)).to_be_focused()
    page.reload()
    expect(borrowing).to_be_visible()


def test_pages_of_a_list_have_addresses(page, stocked):
    names = [site["site"] for site in stocked.get("/v1/sites")["sites"]]
    listed = page.locator("tbody a")
    visit(page, stocked, "/sites", "Sites")
    page.get_by_role("link", name="Next page").click()
    expect(listed).to_have_text(names[50:100])
    expect(page.get_by_role("region", name="All sites")).to_be_focused()
    page.go_back()
    expect(listed).to_have_text(names[:50])
    page.get_by_role("link", name="Next ›").click()
    expect(listed).to_have_text(names[50:100])


def test_sites_are_sorted_and_filtered(page, stocked):
    listed = page.locator("tbody a")
    visit(page, stocked, "/sites", "Sites")
    page.get_by_role("link", name="Most sections").click()
    expect(listed.first).to_have_text(SAMPLE_SITE)
    for typed, found in ("UNIVERSITY", [SAMPLE_SITE]), ("nowhere", []):
        page.get_by_label("Part of a site's name").fill(typed)
        press(page, "Filter")
        expect(page.locator("main")).to_contain_text(f"“{typed}”")
        expect(listed).to_have_text(found)
    expect(page.locator("main")).to_contain_text("There is no such site")


def test_open_pages_of_sites_follow_a_feed_and_a_rebuild(page, tmp_path):
    main = page.locator("main")
    page.clock.install()
    with Daemon(tmp_path / "store", "--workers", 1, "--no-auto-rebuild") as daemon:
        visit(page, daemon, "/sites", "Sites")
        daemon.post([record for record in sample_crawl() if SAMPLE_SITE in record["url"]])
        page.clock.fast_forward(3000)
        page.get_by_role("link", name=SAMPLE_SITE).click()
        expect(main).to_contain_text("It has none")
        daemon.rebuild()
        page.clock.fast_forward(3000)
        page.get_by_role("link", name="Pages in no section (1)").click()
        expect(main.locator("tbody .url")).to_have_text([f"https://{SAMPLE_SITE}/"])
        page.goto("about:blank")


def test_the_overview_shows_drift_and_arrivals_and_leaves_the_focus_alone(page, stocked):
    page.clock.install()
    visit(page, stocked, "/", "Overview")
    expect(page.locator("main")).to_contain_text("Why it is drifting")
    points = page.locator(".chart > svg polyline").first.get_attribute("points").split()
    assert len(points) == len(stocked.get("/v1/drift")["series"]) > 10
    held = page.locator(".sources a").first.element_handle()
    held.focus()
    [arrival] = stocked.post(list(itertools.islice(later_arrivals(), 130, 131)))
    page.clock.fast_forward(3000)
    expect(page.locator(".figures")).to_contain_text(f"{stocked.get('/v1/status')['pages']}Pages")
    expect(page.locator(".sources li").first).to_contain_text(arrival["site"])
    assert held.evaluate("(link) => link === document.activeElement")
    assert held.evaluate("(link) => link.closest('li').previousSibling !== null")


def test_naming_pinning_and_merging_can_each_be_undone(page, stocked):
    first, second, *_ = stocked.get("/v1/domains")["domains"]
    [source] = stocked.get(f"/v1/domains/{first['id']}/sources", limit=1)["sources"]

    def made_then_undone(kind, edit):
        expect(page.get_by_role("button", name="Undo")).to_be_focused()
        assert stocked.get("/v1/edits")[kind] == [edit | {"dormant": False}]
        page.keyboard.press("Enter")
        expect(page.get_by_role("status")).to_contain_text("Undone")
        assert not any(stocked.get("/v1/edits").values())

    visit(page, stocked, f"/domains/{first['id']}", first["label"])
    press(page, "Name…")
    page.keyboard.type("Air travel\n")
    shows(page, "Air travel")
    made_then_undone("names", {"domain": first["id"], "name": "Air travel"})

    press(page, "Merge…")
    page.get_by_label("Find a domain").fill(second["label"])
    page.keyboard.press("Enter")
    shows(page, second["label"])
    expect(page.get_by_role("button", name="Separate")).to_be_visible()
    made_then_undone("merges", {"domain": first["id"], "into": second["id"]})
    shows(page, first["label"])

    visit(page, stocked, f"/sources/{source['id']}", source["name"])
    press(page, "Pin to a domain…")
    page.get_by_role("listbox").select_option(str(second["id"]))
    press(page, "Pin")
    expect(page.locator("main")).to_contain_text("It was pinned here")
    made_then_undone("pins", {"source": source["id"], "domain": second["id"]})


def test_with_no_model_it_says_so_and_offers_no_search_by_meaning(page, stocked):
    main = page.locator("main")
    visit(page, stocked, "/", "Overview")
    expect(main).to_contain_text("Working by words alone, since the daemon was started with")
    visit(page, stocked, "/search?q=xylophone", "xylophone")
    expect(main).to_contain_text("Nothing matches")
    expect(main).not_to_contain_text("Search by meaning instead")
    page.get_by_role("link", name="By meaning").click()
    expect(main).to_contain_text("start it without --model none")
    forgive(page, "400")


def test_an_address_that_leads_nowhere_says_why(page, stocked):
    visit(page, stocked, "/domains/999", "Not found")
    expect(page.locator("main")).to_contain_text("There is no domain 999.")
    visit(page, stocked, "/nowhere", "Not found")
    expect(page.locator("main")).to_contain_text("no page at this address")
    visit(page, stocked, "/domains/0", "Not found")
    expect(page.locator("main")).to_contain_text("The address is not valid: its id can't be '0'.")
    forgive(page, "404")


def test_from_a_token_and_an_empty_store_to_a_refused_edit_and_a_stopped_daemon(page, tmp_path):
    flags = "--token", TOKEN, "--read-token", READ_TOKEN, "--workers", 1, "--no-auto-rebuild"
    main = page.locator("main")
    page.clock.install()
    with Daemon(tmp_path / "store", *flags) as daemon:
        visit(page, daemon, "/", "needs a token")
        page.keyboard.type("not-the-token\n")
        expect(main).to_contain_text("That token is wrong")
        page.keyboard.type(f"{READ_TOKEN}\n")
        shows(page, "Overview")
        page.reload()
        for view in ("Domains", "Sites", "Unassigned", "Overview"):
            page.get_by_role("link", name=view, exact=True).click()
            shows(page, view)
            expect(main).to_contain_text(f"formgrove feed crawl.warc.gz --url {daemon.url}")

        daemon.headers = bearer(TOKEN)
        daemon.post(list(itertools.islice(later_arrivals(), 20)))
        page.clock.fast_forward(3000)
        expect(main).to_contain_text("No domains yet")
        daemon.rebuild()
        domain = largest_domain(daemon)
        visit(page, daemon, f"/domains/{domain['id']}", domain["label"])
        press(page, "Name…")
        page.keyboard.type("Mine\n")
        expect(page.get_by_role("dialog")).to_contain_text("Your token is read-only")
        assert not daemon.get("/v1/edits")["names"]
        page.keyboard.type(f"{TOKEN}\n")
        shows(page, "Mine")
        visit(page, daemon, "/", "Overview")
        assert TOKEN not in page.url and not page.context.cookies()
    page.clock.fast_forward(3000)
    expect(page.get_by_role("alert")).to_contain_text("The daemon does not answer")
    page.get_by_role("link", name="Sites", exact=True).click()
    shows(page, "No answer")
    page.goto("about:blank")
    for cause in ("401", "403", "ERR_CONNECTION"):
        forgive(page, cause)
