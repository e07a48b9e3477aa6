import pytest

from formgrove.daemon.demo import sample_crawl
from tests.daemon.api.access import READ_TOKEN, TOKEN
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


@pytest.fixture(scope="session")
def guarded(tmp_path_factory):
    """A daemon on every address, with both tokens. A request carries neither unless given one."""
    folder = tmp_path_factory.mktemp("guarded")
    (folder / "token").write_text(f"\ufeff{TOKEN}\r\n", encoding="utf-8")
    flags = ("--host", "0.0.0.0", "--token-file", folder / "token", "--workers", 1)
    variables = {"FORMGROVE_READ_TOKEN": READ_TOKEN}
    with Daemon(folder / "store", *flags, "--no-auto-rebuild", env=variables) as daemon:
        daemon.url = daemon.url.replace("0.0.0.0", "127.0.0.1")
        yield daemon
    for secret in (TOKEN, READ_TOKEN, "hunter2", "Traceback"):
        assert secret not in daemon.log
