from itertools import islice

import pytest

from formgrove.daemon.demo import later_arrivals, sample_crawl
from tests.daemon.explorer.marked_up import marked_up_site
from tests.daemon_process import Daemon

FAULTS = "error", "warning"


@pytest.fixture(scope="session")
def stocked(tmp_path_factory):
    """The demo's crawl as far as its drift, and a site that has markup wherever it can."""
    store = tmp_path_factory.mktemp("explorer") / "store"
    with Daemon(store, "--no-auto-rebuild", "--workers", 1) as daemon:
        daemon.post([*sample_crawl(), *marked_up_site()])
        daemon.rebuild()
        daemon.post(list(islice(later_arrivals(), 130)))
        yield daemon
    assert "Traceback" not in daemon.log


@pytest.fixture
def page(browser):
    """A tab that fails its test on any error or warning not taken out of `page.logged`."""
    with browser.new_context() as context:
        page = context.new_page()
        page.set_default_timeout(60_000)
        page.logged = []
        page.on("console", lambda said: said.type in FAULTS and page.logged.append(said.text))
        page.on("pageerror", lambda error: page.logged.append(str(error)))
        yield page
        assert not page.logged
