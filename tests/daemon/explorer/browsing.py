"""The steps that the explorer's tests share."""

import re

from playwright.sync_api import expect

expect.set_options(timeout=60_000)


def visit(page, daemon, address, title):
    page.goto(f"{daemon.url}/#{address}")
    shows(page, title)


def shows(page, title):
    expect(page.locator("h1")).to_contain_text(title)


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def forgive(page, cause):
    """Chromium logs each refused request by itself."""
    assert any(cause in line for line in page.logged)
    page.logged[:] = [line for line in page.logged if cause not in line]


def unreachable(page):
    """Make the daemon seem down, until `page.unroute_all()`."""
    page.route("**/v1/**", lambda route: route.abort("connectionrefused"))


def card(page, title):
    return page.locator(".card").filter(has=page.get_by_role("heading", name=title, exact=True))


def check_drawing(page):
    """The view fits the screen, and shows neither crawled markup nor a missing value."""
    width = page.viewport_size["width"]
    assert not page.locator("main img, .planted").count(), page.url
    assert page.evaluate("document.documentElement.scrollWidth") <= width, page.url
    assert not re.search(r"undefined|\bnull\b|NaN|\[object", page.inner_text("main")), page.url
    assert not page.locator("a:not([href^='#'], [href^=http][rel=noreferrer])").count()
