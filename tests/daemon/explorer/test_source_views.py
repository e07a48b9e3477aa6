"""The list of sources, and how a source's view says to query it."""

from playwright.sync_api import expect

from tests.daemon.explorer.browsing import card, check_drawing, forgive, press, visit

SHELVES = "".join(f"<option{' selected' * (n == 11)}>Shelf {n}" for n in range(12))


def shop(trap):
    html = f"""<title>Harbour maps</title><link rel=search href=/os.xml
        type=application/opensearchdescription+xml><form action=/find><label>Search maps <input
        name=q required></label><select name=shelf multiple>{SHELVES}</select><input name={trap}>
        <button>Search</button></form>"""
    return {"url": f"https://harbour.example/{trap}", "html": html, "searchable": True}


def test_filters_have_addresses_and_a_bad_one_says_why(page, stocked):
    domain = stocked.get("/v1/domains")["domains"][0]
    visit(page, stocked, "/sources", "Sources")
    page.get_by_label("Domain").select_option(label=domain["label"])
    page.get_by_label("Kind").select_option("structured")
    page.get_by_label("Language").fill("EN")
    press(page, "Filter")
    wanted = {"domain": domain["id"], "kind": "structured", "language": "EN"}
    address = "/sources?" + "&".join(f"{name}={value}" for name, value in wanted.items())
    expect(page).to_have_url(f"{stocked.url}/#{address}")
    page.reload()
    found = stocked.get("/v1/sources", order="newest", limit=50, **wanted)["sources"]
    expect(page.locator("tbody small")).to_have_text([source["site"] for source in found])
    expect(page.get_by_label("Kind")).to_have_value("structured")
    visit(page, stocked, "/sources?language=germish", "Sources")
    expect(page.locator("main").get_by_role("alert")).to_contain_text("ISO 639-1")
    forgive(page, "400")


def test_a_source_shows_its_request_and_fields_and_its_template_is_copied(page, stocked):
    first, second = (stocked.post([shop(trap)])[0]["source"] for trap in ("kqvxa", "ztmjw"))
    stocked.post([shop(trap) for trap in ("bwdrl", "hpnfc", "mgyts")])
    page.set_viewport_size({"width": 360, "height": 700})
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    visit(page, stocked, f"/sources/{second}", "Harbour maps")
    expect(page.locator("main")).to_contain_text(f"Source {second} turned out to be this one")
    for text in "A GET will do", "utf-8", "https://harbour.example/os.xml":
        expect(card(page, "How to query it")).to_contain_text(text)
    for text in "required", "multiple", "spam trap":
        expect(card(page, "Fields")).to_contain_text(text)
    expect(page.get_by_text("Shelf 11 default")).to_be_visible()
    check_drawing(page)
    template = stocked.get(f"/v1/sources/{first}")["url_template"]
    for prepare in "", "navigator.clipboard.writeText = undefined":
        page.evaluate(f"navigator.clipboard.writeText('').then(() => {{ {prepare} }})")
        press(page, "Copy template")
        expect(page.get_by_role("status")).to_contain_text("The template is copied")
        assert page.evaluate("navigator.clipboard.readText()") == template
        press(page, "Dismiss")


def test_traps_and_pages_that_await_a_new_reading_are_announced(page, stocked):
    [site] = stocked.get("/v1/sites", limit=1)["sites"]
    due = {"traps": [site["site"]], "reextraction": {"queued": 1200, "awaiting_fetch": 1}}
    page.route("**/v1/status", lambda route: route.fulfill(json=stocked.get("/v1/status") | due))
    visit(page, stocked, "/", "Overview")
    expect(page.locator("main")).to_contain_text(
        "1,200 pages to go. A new fetch is awaited for 1 page"
    )
    page.locator(".warning").get_by_role("link", name=site["site"]).click()
    expect(page.locator("main")).to_contain_text("This site is a trap. ")


def test_a_domain_lists_its_attributes_and_a_field_names_its_own(page, stocked):
    found = stocked.get("/v1/pages", url="https://dogear.example/")
    label = stocked.get(f"/v1/domains/{found['domain']}")["label"]
    visit(page, stocked, f"/domains/{found['domain']}", label)
    expect(card(page, "Attributes")).to_contain_text("Author name")
    page.goto(f"{stocked.url}/#/sources/{found['source']}")
    expect(page.locator("td[data-name=Attribute]").first).to_have_text("Title")
