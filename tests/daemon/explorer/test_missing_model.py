"""The explorer while the model is being fetched, and once it can't be had."""

import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from playwright.sync_api import expect

from formgrove.daemon.demo.small_sites import read_topics, site_records
from tests.daemon.explorer.browsing import card, check_drawing, forgive, press, shows, visit
from tests.daemon_process import Daemon, wait_for


@pytest.fixture
def hub():
    """A model hub that keeps each request waiting until `refuse` is set."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            server.refuse.wait()
            self.send_error(404)

        do_HEAD = do_GET

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.refuse = threading.Event()
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.refuse.set()
        server.shutdown()


def test_from_fetching_to_working_by_words(page, hub, tmp_path):
    variables = {
        "FORMGROVE_MODEL": "nobody/nothing",
        "HF_ENDPOINT": f"http://127.0.0.1:{hub.server_port}",
        "HF_HOME": str(tmp_path / "models"),
        "HF_HUB_OFFLINE": "0",
        "no_proxy": "127.0.0.1",
    }
    main, topics = page.locator("main"), read_topics()
    page.clock.install()
    with Daemon(tmp_path / "store", "--no-auto-rebuild", "--workers", 1, env=variables) as daemon:

        def encoder_is(state):
            wait_for(lambda: daemon.get("/v1/status")["meaning"]["encoder"] == state)

        def post(topic):
            url = f"https://{topic}.example/"
            return daemon.post(list(site_records(topics[topic], url, topic, one_box=False)))[0]

        encoder_is("fetching")
        visit(page, daemon, "/domains", "Domains")
        expect(main).to_contain_text("Fetching the model nobody/nothing, and working by words")
        press(page, "Declare a topic…")
        page.keyboard.type("Astronomy\n")
        shows(page, "Astronomy")
        expect(card(page, "No sources")).to_be_visible()
        for topic in ("cars", "jobs", "recipes", "books"):
            post(topic)
        visit(page, daemon, "/domains", "Domains")
        assert not daemon.get("/v1/domains/map")["domains"]
        expect(main).to_contain_text("No domain has a source yet")
        expect(page.locator("tbody tr")).to_contain_text(["Astronomydeclared"])
        check_drawing(page)

        visit(page, daemon, "/", "Overview")
        expect(main).to_contain_text("Meaning is awaited for 4 sources")
        hub.refuse.set()
        encoder_is("unavailable")
        page.clock.fast_forward(3000)
        expect(page.locator(".warning")).to_contain_text("Working by words alone, and trying again")
        expect(main).not_to_contain_text("Fetching")

        visit(page, daemon, "/search?q=cars&by=meaning", "cars")
        expect(main).to_contain_text("nobody/nothing can't be had")
        expect(page.get_by_role("button", name="Try again")).to_be_visible()
        forgive(page, "503")

        daemon.rebuild()
        source = post("flights")["source"]
        visit(page, daemon, f"/sources/{source}", "flights")
        expect(main).to_contain_text("provisional This rests on words alone")
        check_drawing(page)
        visit(page, daemon, "/", "Overview")
        expect(page.locator(".sources li").first).to_contain_text("provisional")
        expect(main).to_contain_text("No domain was found")
