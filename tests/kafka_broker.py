"""A real Apache Kafka node on loopback, started through ops/kafka."""

import asyncio
import os
import shutil
import socket
import subprocess
from collections.abc import Iterator
from pathlib import Path

import pytest
from aiokafka import AIOKafkaProducer

from formgrove.streams import MAX_RECORD_BYTES

LOCAL_KAFKA = Path(__file__).parents[1] / "ops" / "kafka" / "local-kafka"


class KafkaBroker:
    def __init__(self, folder: Path) -> None:
        with socket.socket() as clients, socket.socket() as controller:
            clients.bind(("127.0.0.1", 0))
            controller.bind(("127.0.0.1", 0))
            self.port: int = clients.getsockname()[1]
            self._controller_port: int = controller.getsockname()[1]
        self.address = f"127.0.0.1:{self.port}"
        self._folder = folder
        self._process: subprocess.Popen[bytes] | None = None

    def start(self) -> None:
        """Start the node, with the topics that it had when it last stopped."""
        ports = ["--port", str(self.port), "--controller-port", str(self._controller_port)]
        log = self._folder / "kafka.log"
        with log.open("wb") as errors:
            self._process = subprocess.Popen(
                [LOCAL_KAFKA, "run", *ports, "--data", self._folder],
                stdout=subprocess.PIPE,
                stderr=errors,
            )
        assert self._process.stdout
        if not any(b"is listening" in line for line in self._process.stdout):
            pytest.fail(f"Kafka did not start:\n{log.read_text()}")

    def stop(self) -> None:
        if self._process:
            self._process.terminate()
            self._process.communicate()
            self._process = None

    def produce(self, topic: str, values: list[bytes]) -> None:
        """Append messages, making the topic if need be. From a coroutine, use `to_thread`."""
        asyncio.run(self._produce(topic, values))

    def produce_file(self, topic: str, path: Path) -> None:
        """Append a file's lines, with the command that the manual gives."""
        subprocess.run([LOCAL_KAFKA, "produce", topic, path, "--port", str(self.port)], check=True)

    async def _produce(self, topic: str, values: list[bytes]) -> None:
        async with AIOKafkaProducer(
            bootstrap_servers=self.address,
            max_request_size=MAX_RECORD_BYTES,
            enable_idempotence=True,
        ) as producer:
            await producer.partitions_for(topic)
            await asyncio.gather(*[await producer.send(topic, value) for value in values])


def _what_is_missing() -> str | None:
    if not shutil.which("java"):
        return "Kafka needs Java 17 or later"
    if subprocess.run([LOCAL_KAFKA, "jars"], capture_output=True).returncode:
        return "Kafka's jars are missing: run `ops/kafka/local-kafka fetch`"
    return None


@pytest.fixture(scope="session")
def kafka_broker(tmp_path_factory: pytest.TempPathFactory) -> Iterator[KafkaBroker]:
    if reason := _what_is_missing():
        if os.environ.get("CI"):
            pytest.fail(reason)
        pytest.skip(reason)
    broker = KafkaBroker(tmp_path_factory.mktemp("kafka"))
    try:
        broker.start()
        yield broker
    finally:
        broker.stop()
