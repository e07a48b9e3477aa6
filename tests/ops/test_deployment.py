"""What can be checked with no container engine: the files agree, and their commands run."""

import asyncio
import configparser
import json
import re
import shlex
import socket
import subprocess
import sys

import pytest
import yaml

from formgrove.daemon.demo import SAMPLE_SITE, sample_crawl, sample_topics
from formgrove.streams.kafka import KafkaConnection
from tests.daemon_process import WITH_MODEL, Daemon, environment, formgrove, wait_for
from tests.dask_cluster import Cluster
from tests.kafka_broker import LOCAL_KAFKA, free_ports
from tests.prometheus_server import OPS
from tests.worker_process import Worker

pytestmark = pytest.mark.slow

COMPOSE = yaml.safe_load((OPS / "containers/compose.yaml").read_text())
SERVICES = COMPOSE["services"]
DOCKERFILE = (OPS / "containers/Dockerfile").read_text()


def compose_command(folder):
    """The broker's address is left to fill in. The daemon must start though none answers."""
    for word in SERVICES["formgrove"]["command"]:
        yield re.sub("=/(run/secrets/)?", f"={folder}/", word).replace("kafka:19092", "{broker}")


def unit_settings():
    unit = configparser.ConfigParser(strict=False, interpolation=None)
    unit.read_string((OPS / "systemd/formgrove.service").read_text().replace("\\\n", ""))
    return unit["Service"]


def unit_command(folder):
    line = re.sub("%S|%d|/etc/formgrove", str(folder), unit_settings()["ExecStart"])
    return shlex.split(line)[1:]


def health_check(port):
    _, *arguments = json.loads(re.search(r'^ +CMD (\["python".*)', DOCKERFILE, re.MULTILINE)[1])
    variables = environment(FORMGROVE_PORT=str(port))
    return subprocess.run(
        [sys.executable, *arguments], env=variables, capture_output=True
    ).returncode


@pytest.mark.parametrize("command", [compose_command, unit_command])
def test_the_command_line_serves_with_both_tokens(tmp_path, command):
    for name in ("token", "read-token"):
        (tmp_path / name).write_text(f"the-secret-in-{name}\n")
    (tmp_path / "formgrove.toml").touch()
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        closed_port = closed.getsockname()[1]
        verb, *flags = (
            word.format(broker=f"127.0.0.1:{closed_port}") for word in command(tmp_path)
        )
        assert verb == "serve"
        with Daemon(tmp_path / "store", *flags, "--host=127.0.0.1", "--workers=1") as daemon:
            assert daemon.request("GET", "/metrics")[0] == 401
            for name, status in {"read-token": 403, "token": 200}.items():
                daemon.headers = {"Authorization": f"Bearer the-secret-in-{name}"}
                assert "formgrove_ready" in daemon.get("/metrics")
                assert daemon.request("POST", "/v1/rebuild")[0] == status
            assert health_check(daemon.url.rpartition(":")[2]) == 0
            assert health_check(closed_port) == 1
            assert daemon.stop() == 0


def test_the_image_s_model_serves_with_no_home_and_no_hub(tmp_path):
    [folder] = re.findall(r"^RUN \S+/formgrove fetch-model --to (\S+)$", DOCKERFILE, re.MULTILINE)
    assert f"COPY --from=build {folder} {folder}\n" in DOCKERFILE
    assert f" FORMGROVE_MODEL={folder}\n" in DOCKERFILE
    model, nowhere = tmp_path / "model", tmp_path / "nowhere"
    fetched = formgrove("fetch-model", "--to", model, env=WITH_MODEL)
    assert fetched.returncode == 0, fetched.stderr
    variables = {"HOME": str(nowhere), "HF_HOME": str(nowhere), "HF_HUB_OFFLINE": "1"}
    variables["FORMGROVE_MODEL"] = str(model)
    with Daemon(tmp_path / "store", "--workers=1", env=variables) as daemon:
        wait_for(lambda: daemon.get("/v1/status")["meaning"]["encoder"] != "starting")
        assert daemon.get("/v1/status")["meaning"]["encoder"] == "ready"
    assert not nowhere.exists()


def test_the_unit_keeps_the_model_where_it_may_write():
    unit = unit_settings()
    assert unit["Environment"] == f"HF_HOME=%C/{unit['CacheDirectory']}"


@pytest.mark.parametrize("service", SERVICES.values(), ids=list(SERVICES))
def test_a_service_is_pinned_on_loopback_and_has_what_it_reads(service):
    assert "build" in service or re.search(r":v?\d+\.\d+\.\d+$", service["image"])
    assert all(port.startswith("127.0.0.1:") for port in service.get("ports", []))
    assert set(re.findall(r"/run/secrets/([\w-]+)", str(service))) <= set(
        service.get("secrets", [])
    )
    for volume in service.get("volumes", []):
        source = volume.partition(":")[0]
        assert source in COMPOSE["volumes"] or (OPS / "containers" / source).is_dir()


def test_the_services_find_each_other():
    def address(name):
        [port] = SERVICES[name].get("ports") or SERVICES[name]["expose"]
        return f"{name}:{port.rpartition(':')[2]}"

    def load(path):
        return yaml.safe_load((OPS / path).read_text())

    [job] = load("prometheus/prometheus.yml")["scrape_configs"]
    assert job["static_configs"] == [{"targets": [address("formgrove")]}]
    [secret] = SERVICES["prometheus"]["secrets"]
    assert job["authorization"]["credentials_file"] == f"/run/secrets/{secret}"
    [source] = load("grafana/provisioning/datasources/prometheus.yaml")["datasources"]
    assert source["url"] == f"http://{address('prometheus')}"
    [provider] = load("grafana/provisioning/dashboards/formgrove.yaml")["providers"]
    assert (
        f"../grafana/dashboards:{provider['options']['path']}:ro" in SERVICES["grafana"]["volumes"]
    )
    flags = dict(word.split("=") for word in SERVICES["formgrove"]["command"][1:])
    assert flags["--kafka"] in SERVICES["kafka"]["environment"]["KAFKA_ADVERTISED_LISTENERS"]
    topics = re.search("for topic in (.*);", script_of("create-topics"))[1]
    assert re.findall(r"(\w+):", topics) == ["pages", flags["--features-topic"]]
    assert SERVICES["formgrove"]["environment"]["FORMGROVE_TOPIC"] == "${CRAWL_TOPIC-pages}"


def script_of(service):
    return SERVICES[service]["command"][-1].replace("$$", "$")


def test_compose_s_kafka_takes_only_the_login_that_its_services_have(tmp_path, kafka_broker):
    """The scripts and settings run on a local node, which stands in for the image."""
    (tmp_path / "kafka-password").write_text("a1b2c3\n")
    ports = dict(zip(("19092", "9092", "9093"), map(str, free_ports(3)), strict=True))

    def local(text):
        text = re.sub(
            r"(?:kafka|(?<=/)|127.0.0.1):(\d+)", lambda m: f"127.0.0.1:{ports[m[1]]}", text
        )
        return text.replace("/run/secrets", str(tmp_path))

    def run(service, image_s_program, ours):
        variables = {k: local(str(v)) for k, v in SERVICES[service]["environment"].items()}
        script = local(script_of(service)).replace(image_s_program, ours)
        return subprocess.check_output(["bash", "-ec", script], env=environment(**variables))

    variables = run("kafka", "/etc/kafka/docker/run", "env").decode()
    settings = re.findall(r"^KAFKA_(?!LOG_DIRS)(\w+)(=.*)", variables, re.MULTILINE)
    lines = [name.lower().replace("_", ".") + value for name, value in settings]
    (tmp_path / "properties").write_text("\n".join(lines))
    flags = ["--port", ports["9092"], "--controller-port", ports["9093"], "--data", tmp_path]
    command = [LOCAL_KAFKA, "run", *flags, "--properties", tmp_path / "properties"]
    jars = subprocess.check_output([LOCAL_KAFKA, "jars"], text=True).strip()
    with subprocess.Popen(command, stdout=subprocess.PIPE) as node:
        try:
            assert b"is listening" in node.stdout.readline()
            tool = f"java -cp '{jars}/*' org.apache.kafka.tools.TopicCommand"
            assert (
                run("create-topics", "/opt/kafka/bin/kafka-topics.sh", tool).count(b"Created") == 2
            )
            for port in ports["9092"], ports["19092"]:
                assert "a SASL login" in asyncio.run(
                    KafkaConnection(f"127.0.0.1:{port}").diagnose()
                )
            login = {k: local(v) for k, v in SERVICES["worker"]["environment"].items()}
            flags = "--kafka", f"127.0.0.1:{ports['19092']}", "--topic", "pages", "--workers", 1
            with Daemon(tmp_path / "store", *flags, env=login) as daemon:
                wait_for(lambda: daemon.request("GET", "/readyz")[0] == 200)
        finally:
            node.terminate()


def test_compose_s_commands_carry_a_crawl_through_kafka_a_worker_and_dask(kafka_broker, tmp_path):
    def flags_of(service):
        words = SERVICES[service]["command"][1:]
        wanted = [word for word in words if re.match("--(kafka|.*topic|.*group|forward)", word)]
        return [word.replace("kafka:19092", kafka_broker.address) for word in wanted]

    partitions = 4
    kafka_broker.create_topic("pages", partitions)
    kafka_broker.create_topic("features")

    def produce(records):
        for at in range(partitions):
            lines = [json.dumps(record).encode() for record in records[at::partitions]]
            kafka_broker.produce("pages", lines, partition=at)

    def probe():
        produce([{"url": "https://probe.example/", "html": "<p>"}] * partitions)

    cluster, crawl = Cluster(tmp_path), list(sample_crawl())
    cluster.start_scheduler()
    cluster.start_worker(1)
    serving = *flags_of("formgrove"), "--dask", cluster.address, "--no-auto-rebuild", "--workers=1"
    try:
        with (
            Daemon(tmp_path / "store", *serving) as daemon,
            Worker(tmp_path / "worker", *flags_of("worker")) as worker,
        ):
            wait_for(lambda: probe() or worker.published())
            before = worker.published()
            produce(crawl)
            wait_for(lambda: daemon.get("/v1/status")["pages"] == len(crawl) + 1)
            assert worker.published() > before
            cluster.connect().close()
            daemon.rebuild()
            domains = {daemon.get("/v1/pages", url=url)["domain"] for url in sample_topics()}
            assert len(domains - {None}) == len(set(sample_topics().values()))
            assert daemon.get(f"/v1/sites/{SAMPLE_SITE}/tree")["sections"]
    finally:
        cluster.kill()
