"""A real Chromium, driven by Playwright."""

import os
import shutil

import pytest


@pytest.fixture(scope="module")
def browser():
    """Use `with browser.new_context() as context`, so that tests share no state.

    It lasts for one module: while Playwright runs, `asyncio.run` can't be used in its thread.
    """
    # The same engine without the browser's own interface takes a third less CPU.
    if not (chromium := shutil.which("chromium-headless-shell") or shutil.which("chromium")):
        reason = "chromium is not on the PATH; Debian's package of that name has it"
        if os.environ.get("CI"):
            pytest.fail(reason)
        pytest.skip(reason)
    from playwright.sync_api import sync_playwright

    # No name resolves but those under .test, and they lead to loopback.
    names = "MAP *.test 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE localhost, EXCLUDE 127.0.0.*"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=chromium, args=["--no-proxy-server", f"--host-resolver-rules={names}"]
        )
