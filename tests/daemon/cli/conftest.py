import gzip
import json
import socket

import pytest

from formgrove.daemon.demo import sample_crawl
from tests.daemon_process import Daemon, formgrove, json_lines


@pytest.fixture(scope="session")
def clustered(tmp_path_factory):
    """A store that `cluster` made of the sample crawl, then served. Tests may add pages."""
    folder = tmp_path_factory.mktemp("cli")
    crawl = folder / "crawl.jsonl.gz"
    crawl.write_bytes(gzip.compress(json_lines(sample_crawl())))
    done = formgrove(
        "cluster", crawl, "--data", folder / "store", "--domains", 3, "--workers", 1, "--json"
    )
    assert done.returncode == 0, done.stderr
    with Daemon(folder / "store", "--no-auto-rebuild", "--workers", 1) as daemon:
        daemon.cluster_report = json.loads(done.stdout)
        daemon.first_domains = daemon.get("/v1/domains")["domains"]
        yield daemon


@pytest.fixture
def closed_url():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return f"http://127.0.0.1:{listener.getsockname()[1]}"
