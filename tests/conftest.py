import os
from contextlib import suppress

import pytest

_SLOW_FIXTURES = {"kafka_broker", "browser"}
pytest_plugins = ["tests.browser", "tests.daemon_process", "tests.kafka_broker"]

# Each core runs tests of its own, so a numerical library's threads would only wait for each other.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
# The tests start hundreds of processes, and each would compile the source again.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)


def pytest_xdist_auto_num_workers():
    """Run one test more than there are cores, since many spend their time waiting for a server."""
    return min((os.cpu_count() or 1) + 1, 8)


def pytest_sessionstart(session):
    """Fetch the model once, so that a slow download counts against no test's time limit."""
    if not hasattr(session.config, "workerinput"):
        from formgrove.models.meaning import DEFAULT_MODEL
        from formgrove.models.meaning.model_files import prepare_model

        with suppress(ValueError):  # The tests that need it will say why.
            prepare_model(DEFAULT_MODEL, print)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Keep tests that share servers in one process: each file's, and all files that use Kafka.

    Any test that needs a broker or a browser is slow.
    """
    with_kafka = {item.path for item in items if "kafka_broker" in item.fixturenames}
    items.sort(key=lambda item: item.path not in with_kafka)  # The longest group starts first.
    for item in items:
        if _SLOW_FIXTURES.intersection(item.fixturenames):
            item.add_marker(pytest.mark.slow)
        group = "kafka" if item.path in with_kafka else f"{item.path.parent.name}.{item.path.stem}"
        item.add_marker(pytest.mark.xdist_group(group))
