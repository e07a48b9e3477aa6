"""A consumer who applies the change feed ends up equal to the export."""

import asyncio
import json
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest
from aiokafka import AIOKafkaConsumer, TopicPartition

from formgrove.daemon.demo import sample_crawl
from tests.daemon.inlets.test_kafka import wait_until_ready, wait_until_unready
from tests.daemon_process import FORMGROVE, Daemon, environment, formgrove, wait_for

QUICK = ("--no-auto-rebuild", "--workers", 1)
COMPARED = ("site", "searchable", "state", "source", "domain", "domain_label", "sections")


def essentials(page):
    sources = [(source["id"], source["state"], source["domain"]) for source in page["sources"]]
    return [page[name] for name in COMPARED], sources


def applied(changes):
    latest = {change["url"]: change for change in changes}
    return {url: essentials(change) for url, change in latest.items() if not change["removed"]}


def exported(daemon):
    lines = formgrove("export", "--data", daemon.data).stdout.splitlines()
    return {page["url"]: essentials(page) for page in map(json.loads, lines)}


def plain(name):
    return {"url": f"https://plain.example/{name}", "html": "<title>Plain</title>"}


def test_the_feed_follows_arrivals_rebuilds_edits_and_removals(daemon):
    received, cursor = [], ""

    def news():
        nonlocal cursor
        before, more = len(received), True
        while more:
            part = daemon.get("/v1/changes", cursor=cursor, limit=97)
            received.extend(part["changes"])
            cursor, more = part["next_cursor"], part["more"]
        assert applied(received) == exported(daemon)
        return received[before:]

    crawl = sample_crawl()
    daemon.post(crawl[::2])
    assert {change["state"] for change in news()} == {"awaiting_rebuild", "not_searchable"}
    daemon.rebuild()
    daemon.post(crawl)
    assert any(change["domain"] and change["sections"] for change in news())
    daemon.rebuild()
    assert news()
    daemon.post(crawl)
    daemon.rebuild()
    assert news() == []

    first, second, third, *_ = (domain["id"] for domain in daemon.get("/v1/domains")["domains"])
    pinned, lost, changed, *_ = daemon.get(f"/v1/domains/{first}/sources")["sources"]
    daemon.call("PUT", f"/v1/sources/{pinned['id']}/pin", {"domain": second})
    assert [change["state"] for change in news()] == ["pinned"] * pinned["page_count"]
    daemon.call("PUT", f"/v1/domains/{third}/merge", {"into": second})
    assert {change["domain"] for change in news()} == {second}
    daemon.call("PUT", f"/v1/domains/{first}/name", {"name": "Named"})
    assert {change["domain_label"] for change in news()} == {"Named"}

    daemon.post([{"url": lost["url"], "html": "", "status": 410}])
    daemon.post([{"url": changed["url"], "html": "<p>The form has gone", "searchable": False}])
    assert [(c["removed"], c["state"]) for c in news()] == [(True, None), (False, "not_searchable")]

    daemon.call("DELETE", f"/v1/domains/{first}/name")
    daemon.stop()
    daemon.start()
    assert news()
    whole = [json.loads(line) for line in daemon.run("changes").stdout.splitlines()]
    assert applied(whole) == applied(received)
    assert len(whole) == len({change["url"] for change in received})


def test_readers_wait_for_changes_but_do_not_delay_the_exit(daemon):
    daemon.post([plain("old")])
    start = daemon.get("/v1/changes")["next_cursor"]
    assert daemon.get("/v1/changes", cursor="now", wait=0.1)["changes"] == []
    assert daemon.request("GET", "/v1/changes", cursor="12")[0] == 400
    assert daemon.request("GET", "/v1/changes", cursor="1-1-abc")[0] == 410
    command = [FORMGROVE, "changes", "--follow", "--cursor", start, "--url", daemon.url]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(command, env=environment(), **pipes) as follower:
        try:
            for name in ("a", "b"):
                daemon.post([plain(name)])
                change = json.loads(follower.stdout.readline())
                assert change["url"] == plain(name)["url"]
            with ThreadPoolExecutor() as pool:
                poll = pool.submit(daemon.get, "/v1/changes", cursor=change["cursor"], wait=60)
                with pytest.raises(TimeoutError):
                    poll.result(0.5)
                assert daemon.stop() == 0
                assert poll.result()["changes"] == []
            assert b"no daemon answers" in follower.communicate(timeout=30)[1]
        finally:
            follower.kill()


def messages(broker, topic):
    async def read():
        async with AIOKafkaConsumer(bootstrap_servers=broker.address) as consumer:
            partition = TopicPartition(topic, 0)
            consumer.assign([partition])
            consumer.seek(partition, 0)
            end, found = (await consumer.end_offsets([partition]))[partition], []
            while len(found) < end:
                found.append(await consumer.getone())
            return found

    found = asyncio.run(read())
    changes = [json.loads(message.value) for message in found]
    assert [message.key.decode() for message in found] == [change["url"] for change in changes]
    return changes


def test_what_kafka_has_not_acknowledged_is_sent_after_a_kill(kafka_broker, tmp_path):
    topic = "changes"
    kafka_broker.create_topic(topic, config={"max.message.bytes": "100"})
    flags = (*QUICK, "--kafka", kafka_broker.address, "--changes-topic", topic)
    with Daemon(tmp_path / "store", *flags) as daemon:
        daemon.post([plain("a"), plain("b")])
        wait_until_unready(daemon, f"topic {topic}: [Error 10] MessageSizeTooLarge")
        assert daemon.post([plain("c")])[0]["status"] == "stored"
        daemon.process.kill()
        daemon.process.wait()
        kafka_broker.delete_topic(topic)
        kafka_broker.create_topic(topic)
        daemon.start()
        wait_until_ready(daemon)
        assert applied(messages(kafka_broker, topic)) == exported(daemon)

        daemon.stop()
        daemon.start()
        daemon.post([plain("a") | {"status": 404}])
        wait_for(lambda: len(messages(kafka_broker, topic)) > 3)
        changes = messages(kafka_broker, topic)
        assert [change["removed"] for change in changes] == [False, False, False, True]
        assert applied(changes) == exported(daemon)


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--changes-topic out", "needs --kafka"),
        ("--changes-topic in --topic in --kafka {broker}", "must differ from --topic"),
        ("--changes-topic a/b --kafka {broker}", "letters, digits"),
    ],
)
def test_a_topic_that_could_never_work_is_refused(kafka_broker, tmp_path, flags, cause):
    flags = flags.format(broker=kafka_broker.address).split()
    done = formgrove("serve", "--data", tmp_path, "--port", 0, *flags)
    assert done.returncode == 1
    assert cause in done.stderr.splitlines()[-1]
