"""Editing domains in a real Chromium, on the generated sample's sources."""

import shutil
from itertools import islice

import pytest
from playwright.sync_api import expect

from formgrove.daemon.demo import later_arrivals, sample_crawl, sample_topics
from tests.daemon.api.access import READ_TOKEN, TOKEN, bearer
from tests.daemon.explorer.browsing import (
    card,
    check_drawing,
    forgive,
    press,
    shows,
    unreachable,
    visit,
)
from tests.daemon_process import Daemon, formgrove, json_lines, wait_for

FLAGS = "--no-auto-rebuild", "--workers", 1


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    store, topics = tmp_path_factory.mktemp("curating") / "store", sample_topics()
    crawl = json_lines(record for record in sample_crawl() if record["url"] in topics)
    assert formgrove("cluster", "--data", store, "--workers", 1, stdin=crawl).returncode == 0
    return store


@pytest.fixture
def daemon(built, tmp_path):
    with Daemon(shutil.copytree(built, tmp_path / "store"), *FLAGS) as running:
        yield running
    assert "Traceback" not in running.log


def domains(daemon):
    return daemon.get("/v1/domains")["domains"]


def members(daemon, domain):
    return [s["id"] for s in daemon.get(f"/v1/domains/{domain['id']}/sources")["sources"]]


def open_domain(page, daemon, domain):
    visit(page, daemon, f"/domains/{domain['id']}", domain["label"])


def unassigned(daemon):
    daemon.post(list(islice(later_arrivals(), 130)))
    return daemon.get("/v1/review")["sources"]


def test_sources_pinned_together_return_at_once_when_unpinned_after_a_rebuild(page, daemon):
    home, other, *_ = domains(daemon)
    before = members(daemon, home)
    open_domain(page, daemon, home)
    boxes = card(page, "Sources").get_by_role("checkbox")
    for at in range(5):
        boxes.nth(at).check()
    moved = [int(boxes.nth(at).get_attribute("value")) for at in range(5)]
    page.keyboard.press("Enter")
    page.get_by_role("listbox").select_option(str(other["id"]))
    press(page, "Pin")
    expect(page.get_by_role("status")).to_contain_text("5 picks so far: 0 given a domain, 5 moved")
    daemon.rebuild()
    assert set(moved) <= set(members(daemon, other))

    visit(page, daemon, f"/sources/{moved[0]}", "")
    why = card(page, "Why it is there")
    expect(why.locator(".domain").first).to_have_attribute("href", f"#/domains/{other['id']}")
    expect(why.locator(".domain").nth(1)).to_have_attribute("href", f"#/domains/{home['id']}")

    visit(page, daemon, f"/sources?domain={other['id']}", "Sources")
    page.get_by_role("checkbox").first.check()
    press(page, "Select all")
    press(page, "Unpin selected")
    expect(page.get_by_role("status")).to_contain_text("Unpinned")
    assert set(members(daemon, home)) >= set(moved)
    daemon.rebuild()  # Those that the pins drew along return now.
    assert members(daemon, home) == before


def test_a_merged_domain_shows_both_parts_and_explains_its_sources(page, daemon):
    named, target, *_ = domains(daemon)
    source = members(daemon, named)[0]
    daemon.call("PUT", f"/v1/domains/{named['id']}/name", {"name": "Mine"})
    visit(page, daemon, f"/domains/{named['id']}", "Mine")
    press(page, "Merge…")
    page.get_by_role("listbox").select_option(str(target["id"]))
    press(page, "Merge")
    expect(page.get_by_role("status")).to_contain_text("Merged")
    shows(page, "Mine")
    for part in named, target:
        expect(card(page, "Terms")).to_contain_text(part["terms"][0])
    visit(page, daemon, f"/sources/{source}", "")
    why = card(page, "Why it is there")
    expect(why).to_contain_text(f"the part that was domain {named['id']}")
    expect(why.locator(".domain").first).to_have_text("Mine")


def test_an_unassigned_source_is_offered_its_nearest_domain_first(page, daemon):
    source = unassigned(daemon)[0]
    nearest = source["nearest_domains"][0]
    assert source["domain"] is None and nearest["score"] == pytest.approx(source["score"])
    visit(page, daemon, f"/sources/{source['id']}", source["name"])
    expect(card(page, "Why it has no domain").locator(".domain").first).to_have_text(
        nearest["label"]
    )
    press(page, "Pin to a domain…")
    expect(page.get_by_role("listbox")).to_have_value(str(nearest["id"]))
    expect(page.get_by_role("option").first).to_contain_text(nearest["label"])


def test_the_review_queue_is_worked_by_key_and_counts_what_changed(page, daemon):
    first, second, third, *_ = unassigned(daemon)
    waiting = daemon.get("/v1/review")["unassigned"]
    visit(page, daemon, "/review", "Review")
    for key, source in ("2", first), ("s", second), ("1", third):
        expect(page.locator("h2 a")).to_have_attribute("href", f"#/sources/{source['id']}")
        page.keyboard.press(key)
    counts = card(page, "What your picks changed")
    expect(counts.locator("dd")).to_have_text(["2", "0", "0", "1"])
    expect(counts).to_contain_text(f"Still waiting: {waiting - 2} with no domain")
    page.keyboard.press("u")
    expect(counts.locator("dd")).to_have_text(["1", "0", "0", "1"])
    pin = {"source": first["id"], "domain": first["nearest_domains"][1]["id"]}
    assert daemon.get("/v1/edits")["pins"] == [pin | {"dormant": False}]


def test_the_review_queue_keeps_its_place_and_respects_another_s_pins(page, daemon):
    first, second, third, fourth, *_ = unassigned(daemon)
    theirs = {"domain": first["nearest_domains"][1]["id"]}

    def is_at(source):
        expect(page.locator("h2 a")).to_have_attribute("href", f"#/sources/{source['id']}")

    visit(page, daemon, "/review", "Review")
    for key, source in ("1", first), ("s", second):
        is_at(source)
        page.keyboard.press(key)
    is_at(third)
    for source in first, second:
        daemon.call("PUT", f"/v1/sources/{source['id']}/pin", theirs)
    page.keyboard.press("s")
    is_at(fourth)
    page.locator("h2 a").click()
    expect(page.get_by_label("Source under review")).to_have_count(0)
    page.go_back()
    is_at(fourth)
    for skipped in "1", "0":
        page.keyboard.press("u")
        expect(card(page, "What your picks changed").locator("dd").last).to_have_text(skipped)
    page.keyboard.press("u")
    expect(page.get_by_role("status")).to_contain_text(f"Someone has pinned source {first['id']}")
    assert {"source": first["id"], **theirs, "dormant": False} in daemon.get("/v1/edits")["pins"]
    forgive(page, "409")


def test_a_name_that_another_gave_meanwhile_is_not_overwritten_unseen(page, daemon):
    domain = domains(daemon)[0]
    open_domain(page, daemon, domain)
    daemon.call("PUT", f"/v1/domains/{domain['id']}/name", {"name": "Theirs"})
    press(page, "Name…")
    page.get_by_label("Name", exact=True).fill("Mine")
    press(page, "Save name")
    expect(page.get_by_role("dialog")).to_contain_text("Someone has named domain")
    assert domains(daemon)[0]["name"] == "Theirs"
    press(page, "Save name")
    shows(page, "Mine")
    press(page, "Undo")
    shows(page, "Theirs")
    forgive(page, "409")


def test_a_double_click_opens_one_dialog_and_a_failed_undo_stays(page, daemon):
    domain = domains(daemon)[0]
    open_domain(page, daemon, domain)
    page.get_by_role("button", name="Merge…").dblclick()
    page.get_by_role("listbox").wait_for()
    press(page, "Cancel")
    page.get_by_role("button", name="Merge…").evaluate("(b) => { b.click(); b.click(); }")
    press(page, "Merge")
    expect(page.get_by_role("status")).to_contain_text("Merged")
    expect(page.locator("dialog")).to_have_count(0)
    unreachable(page)
    press(page, "Undo")
    expect(page.get_by_role("status")).to_contain_text("The daemon does not answer")
    page.unroute_all()
    press(page, "Undo")
    expect(page.get_by_role("status")).to_contain_text("Undone")
    assert not daemon.get("/v1/edits")["merges"]
    forgive(page, "ERR_CONNECTION")


def test_a_mistyped_token_leaves_the_working_one(page, built, tmp_path):
    tokens = "--token", TOKEN, "--read-token", READ_TOKEN
    with Daemon(shutil.copytree(built, tmp_path / "store"), *FLAGS, *tokens) as daemon:
        daemon.headers = bearer(TOKEN)
        domain = domains(daemon)[0]
        visit(page, daemon, f"/domains/{domain['id']}", "needs a token")
        page.keyboard.type(f"{READ_TOKEN}\n")
        press(page, "Name…")
        page.keyboard.type("Mine\n")
        page.get_by_label("Token").press_sequentially("mistyped\n")
        expect(page.get_by_role("dialog")).to_contain_text("That token is wrong")
        page.reload()
        shows(page, domain["label"])
    for cause in "401", "403":
        forgive(page, cause)


def test_the_key_pressed_before_a_token_is_asked_for_is_the_one_that_pins(page, built, tmp_path):
    tokens = "--token", TOKEN, "--read-token", READ_TOKEN
    with Daemon(shutil.copytree(built, tmp_path / "store"), *FLAGS, *tokens) as daemon:
        daemon.headers = bearer(TOKEN)
        source, *_ = unassigned(daemon)
        visit(page, daemon, "/review", "needs a token")
        page.keyboard.type(f"{READ_TOKEN}\n")
        expect(page.locator(".choices button")).to_have_count(3)
        page.keyboard.press("3")
        press(page, "Pin")
        page.get_by_label("Token").press_sequentially(f"{TOKEN}\n")
        [pin] = wait_for(lambda: daemon.get("/v1/edits")["pins"])
        assert (pin["source"], pin["domain"]) == (source["id"], source["nearest_domains"][2]["id"])
    for cause in "401", "403":
        forgive(page, cause)


def test_a_pin_from_a_page_that_is_out_of_date_is_refused(page, daemon):
    home, theirs, *_ = domains(daemon)
    source = members(daemon, home)[0]
    visit(page, daemon, f"/sources/{source}", daemon.get(f"/v1/sources/{source}")["name"])
    daemon.call("PUT", f"/v1/sources/{source}/pin", {"domain": theirs["id"]})
    press(page, "Pin to a domain…")
    press(page, "Pin")
    expect(page.get_by_role("dialog")).to_contain_text("since you looked")
    assert daemon.get(f"/v1/sources/{source}")["domain"] == theirs["id"]
    forgive(page, "409")


def test_the_tree_is_walked_and_zoomed_and_a_dormant_name_is_shown(page, daemon):
    largest, smallest = domains(daemon)[0], domains(daemon)[-1]
    daemon.call("PUT", f"/v1/domains/{smallest['id']}/name", {"name": "<b class=planted>Gone"})
    for source in daemon.get("/v1/sources", topic=smallest["id"])["sources"]:
        daemon.call("DELETE", f"/v1/sites/{source['site']}")
    visit(page, daemon, "/topics", "Topics")
    check_drawing(page)
    page.locator(".box > a", has_text=largest["label"]).click()
    shows(page, largest["label"])
    expect(card(page, "Sources").get_by_role("checkbox")).to_have_count(largest["size"])
    visit(page, daemon, "/domains", "Domains")
    page.get_by_role("link", name="1 edit").click()
    expect(page.get_by_role("row").last).to_contain_text("Gonedormant")
    check_drawing(page)
    press(page, "Take back")
    expect(page.locator("main")).to_contain_text("There are none yet.")
