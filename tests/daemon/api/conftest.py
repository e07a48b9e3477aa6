import pytest

from formgrove.daemon.demo import sample_crawl
from tests.daemon_process import Daemon


@pytest.fixture(scope="session")
def served(tmp_path_factory):
    """The sample crawl, rebuilt once. Tests may add pages, on sites of their own."""
    store = tmp_path_factory.mktemp("api") / "store"
    with Daemon(store, "--no-auto-rebuild", "--workers", 1) as daemon:
        daemon.first_results = daemon.post(sample_crawl())
        daemon.first_rebuild = daemon.rebuild()
        yield daemon
    assert "Traceback" not in daemon.log
