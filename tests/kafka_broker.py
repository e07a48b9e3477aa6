"""A real Apache Kafka node on loopback, started through ops/kafka."""

import asyncio
import os
import shutil
import socket
import subprocess
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path

import pytest
from aiokafka import AIOKafkaConsumer, AIOKafkaProducer, TopicPartition
from aiokafka.admin import AIOKafkaAdminClient, NewTopic, RecordsToDelete

from formgrove.streams import MAX_RECORD_BYTES

LOCAL_KAFKA = Path(__file__).parents[1] / "ops" / "kafka" / "local-kafka"
USER, PASSWORD = "reader", "seven-green-herons"
_PROTOCOLS = ("PLAINTEXT", "SSL", "SASL_PLAINTEXT", "SASL_SSL")
_PROPERTIES = """\
listeners={listeners},CONTROLLER://127.0.0.1:{controller_port}
advertised.listeners={listeners}
listener.security.protocol.map={protocols},CONTROLLER:PLAINTEXT
ssl.keystore.type=PEM
ssl.keystore.location={folder}/broker.pem
ssl.truststore.type=PEM
ssl.truststore.location={folder}/ca.crt
listener.name.ssl.ssl.client.auth=required
sasl.enabled.mechanisms=PLAIN,SCRAM-SHA-256,SCRAM-SHA-512
listener.name.sasl_plaintext.sasl.enabled.mechanisms=PLAIN
listener.name.sasl_plaintext.plain.sasl.jaas.config={plain}
listener.name.sasl_ssl.plain.sasl.jaas.config={plain}
listener.name.sasl_ssl.scram-sha-256.sasl.jaas.config={scram}
listener.name.sasl_ssl.scram-sha-512.sasl.jaas.config={scram}
log.cleaner.backoff.ms=100
"""
_SECURITY = "org.apache.kafka.common.security"


def make_certificate(folder: Path, name: str, signer: str | None = None) -> None:
    """Write NAME.crt, NAME.key, and NAME.pem with both. With no signer, it is a CA."""
    command = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -noenc -days 2"
    command += f" -subj /CN={name} -keyout {name}.key -out {name}.crt"
    if signer:
        command += f" -CA {signer}.crt -CAkey {signer}.key"
        command += " -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=CA:FALSE"
    else:
        command += " -addext keyUsage=critical,keyCertSign"
    subprocess.run(command.split(), cwd=folder, check=True, capture_output=True)
    parts = [(folder / f"{name}.{kind}").read_text() for kind in ("key", "crt")]
    (folder / f"{name}.pem").write_text("".join(parts))


def free_ports(count: int) -> list[int]:
    with ExitStack() as stack:
        held = [stack.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(count)]
        return [listener.getsockname()[1] for listener in held]


class KafkaBroker:
    """One node, with a listener for each protocol. SSL demands a client certificate."""

    def __init__(self, folder: Path) -> None:
        self._controller_port, *ports = free_ports(5)
        self.port: int = ports[0]
        self.addresses = {
            protocol: f"127.0.0.1:{port}" for protocol, port in zip(_PROTOCOLS, ports, strict=True)
        }
        self.address = self.addresses["PLAINTEXT"]
        self.folder = folder
        self._process: subprocess.Popen[bytes] | None = None
        for name, signer in [("ca", None), ("other", None), ("broker", "ca"), ("client", "ca")]:
            make_certificate(folder, name, signer)
        (folder / "secure.properties").write_text(
            _PROPERTIES.format(
                listeners=",".join(map("://".join, self.addresses.items())),
                protocols=",".join(f"{name}:{name}" for name in _PROTOCOLS),
                controller_port=self._controller_port,
                folder=folder,
                plain=f'{_SECURITY}.plain.PlainLoginModule required user_{USER}="{PASSWORD}";',
                scram=f"{_SECURITY}.scram.ScramLoginModule required;",
            )
        )

    def start(self) -> None:
        """Start the node, with the topics that it had when it last stopped."""
        flags = ["--port", str(self.port), "--controller-port", str(self._controller_port)]
        flags += ["--properties", str(self.folder / "secure.properties")]
        for bits in (256, 512):
            flags += ["--add-scram", f"SCRAM-SHA-{bits}=[name={USER},password={PASSWORD}]"]
        log = self.folder / "kafka.log"
        with log.open("wb") as errors:
            self._process = subprocess.Popen(
                [LOCAL_KAFKA, "run", *flags, "--data", self.folder],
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

    def produce(self, topic: str, values: list[bytes | None], **message) -> None:
        """Append messages, making the topic if need be. From a coroutine, use `to_thread`."""
        asyncio.run(self._produce(topic, values, message))

    def create_topic(self, topic: str, partitions: int = 1, config=None) -> None:
        new = NewTopic(topic, partitions, 1, topic_configs=config)
        answer = self.ask(lambda admin: admin.create_topics([new]))
        assert [error[1] for error in answer.topic_errors] == [0], answer

    def delete_topic(self, topic: str) -> None:
        self.ask(lambda admin: admin.delete_topics([topic]))

    def drop_messages(self, topic: str, before: int) -> None:
        """Move the start of the first partition, as retention does."""
        records = {TopicPartition(topic, 0): RecordsToDelete(before)}
        self.ask(lambda admin: admin.delete_records(records))

    def commit(self, group: str, topic: str, offset: int) -> None:
        """Set the offset of a group that has no members, in the first partition."""

        async def commit():
            async with AIOKafkaConsumer(
                bootstrap_servers=self.address, group_id=group, enable_auto_commit=False
            ) as consumer:
                consumer.assign([TopicPartition(topic, 0)])
                await consumer.commit({TopicPartition(topic, 0): offset})

        asyncio.run(commit())

    def count_messages(self, topic: str) -> int:
        [about] = self.ask(lambda admin: admin.describe_topics([topic]))
        partitions = [TopicPartition(topic, entry["partition"]) for entry in about["partitions"]]

        async def ends():
            async with AIOKafkaConsumer(bootstrap_servers=self.address) as consumer:
                return await consumer.end_offsets(partitions)

        return sum(asyncio.run(ends()).values())

    def count_committed(self, group: str) -> int:
        offsets = self.ask(lambda admin: admin.list_consumer_group_offsets(group))
        return sum(max(0, entry.offset) for entry in offsets.values())

    def ask(self, question):
        """Await `question(admin_client)`."""

        async def ask():
            admin = AIOKafkaAdminClient(bootstrap_servers=self.address)
            await admin.start()
            try:
                return await question(admin)
            finally:
                await admin.close()

        return asyncio.run(ask())

    def produce_file(self, topic: str, path: Path) -> None:
        """Append a file's lines, with the command that the manual gives."""
        subprocess.run([LOCAL_KAFKA, "produce", topic, path, "--port", str(self.port)], check=True)

    async def _produce(self, topic: str, values: list[bytes | None], message) -> None:
        async with AIOKafkaProducer(
            bootstrap_servers=self.address,
            max_request_size=MAX_RECORD_BYTES,
            enable_idempotence=True,
        ) as producer:
            await producer.partitions_for(topic)
            await asyncio.gather(*[await producer.send(topic, v, **message) for v in values])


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
