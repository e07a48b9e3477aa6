"""A local Kafka node, and the rate at which the daemon empties a topic."""

import asyncio
import socket
import subprocess
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from aiokafka.admin import AIOKafkaAdminClient, NewTopic

from ops.benchmarks.daemons import FORMGROVE, Served, served

_LOCAL_KAFKA = Path(__file__).parents[2] / "kafka" / "local-kafka"
# The daemon parses ahead of what it has stored, so a topic's first and last pages are not timed.
_UNTIMED_PAGES = 600
_PATIENCE_SECONDS = 300


@contextmanager
def local_kafka() -> Iterator[str]:
    with ExitStack() as stack:
        held = [stack.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(2)]
        port, controller = (str(listener.getsockname()[1]) for listener in held)
    command = [_LOCAL_KAFKA, "run", "--port", port, "--controller-port", controller]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as node:
        try:
            if not any(b"is listening" in line for line in node.stdout or ()):
                raise SystemExit(f"Kafka did not start; try `{_LOCAL_KAFKA} run`")
            yield f"127.0.0.1:{port}"
        finally:
            node.terminate()


def produce(broker: str, topic: str, lines: Iterable[bytes]) -> None:
    command = [_LOCAL_KAFKA, "produce", topic, "--port", broker.rpartition(":")[2]]
    subprocess.run(command, input=b"\n".join(lines), check=True, capture_output=True)


def parse_topic(broker: str, topic: str, features_topic: str, pages: int, scratch: Path) -> None:
    """Run a worker until all its output has reached a daemon."""
    asyncio.run(_create_topic(broker, features_topic))
    topics = ["--kafka", broker, "--features-topic", features_topic]
    command = [FORMGROVE, "worker", *topics, "--topic", topic]
    with (
        subprocess.Popen(command, stderr=subprocess.DEVNULL) as worker,
        served(scratch, *topics, "--no-auto-rebuild") as daemon,
    ):
        try:
            _wait_for(lambda: int(daemon.metric("formgrove_records_total")), pages)
        finally:
            worker.terminate()


def consuming_rate(daemon: Served, stored_before: int, pages: int) -> float:
    def stored() -> int:
        return daemon.ask("/v1/status")["pages"] - stored_before

    started, first = _wait_for(stored, 1)
    ended, last = _wait_for(stored, pages - _UNTIMED_PAGES)
    return (last - first) / (ended - started)


async def _create_topic(broker: str, topic: str) -> None:
    admin = AIOKafkaAdminClient(bootstrap_servers=broker)
    await admin.start()
    try:
        await admin.create_topics([NewTopic(topic, num_partitions=1, replication_factor=1)])
    finally:
        await admin.close()


def _wait_for(count: Callable[[], int], pages: int) -> tuple[float, int]:
    deadline = time.perf_counter() + _PATIENCE_SECONDS
    while (stored := count()) < pages:
        if time.perf_counter() > deadline:
            raise SystemExit(f"only {stored} of {pages} pages came through Kafka")
        time.sleep(0.1)
    return time.perf_counter(), stored
