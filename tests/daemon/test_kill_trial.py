"""SIGKILL at seeded moments, while the inlets, rebuilds, re-extraction and the encoder are busy.

Two kills in three are also a simulated cut of power, which drops all or half of unsynced writes.
KILLS and KILL_SEED in the environment set the length and the seed. Run with -s to see each kill.
"""

import json
import os
import random
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from http.client import HTTPException

import psutil
import pytest
from aiokafka import TopicPartition

from formgrove.daemon.demo import sample_crawl, sample_topics
from formgrove.daemon.store.file.opening import open_snapshot
from tests.daemon.power_cut import build_shim, cut_power
from tests.daemon.store.crawling import column
from tests.daemon.store.soundness import sound_urls
from tests.daemon_process import Daemon, json_lines, wait_for
from tests.tiny_model import write_tiny_model

KILLS = int(os.environ.get("KILLS", 5))
SEED = int(os.environ.get("KILL_SEED", 1))
INLETS = ("http", "kafka", "file")
PARTITION = TopicPartition("kill-trial", 0)
BATCH = 10
PAGES_PER_SITE = 40
BAD_EVERY = 97
STAGED = "SELECT total(seq) FROM sqlite_sequence WHERE name IN ('trees', 'domain_sets')"
# A kill waits for a count to rise, then up to so many seconds more. All but the first are too
# brief for a kill by the clock alone to meet them often.
MOMENTS = [
    ("any time", "SELECT count(*) FROM pages", 2),
    ("staging a rebuild", STAGED, 0.1),
    ("storing from Kafka", "SELECT count(*) FROM pages WHERE url GLOB 'https://kafka*'", 0.01),
    ("after a swap", "SELECT generation FROM state", 0.03),
    ("encoding", "SELECT meanings FROM state", 0.01),
]


class Trial:
    def __init__(self, broker, folder):
        self.broker = broker
        self.watched = folder / "watched"
        self.watched.mkdir()
        write_tiny_model(folder / "model")
        model = {"FORMGROVE_MODEL": str(folder / "model"), "HF_HOME": str(folder / "cache")}
        self.daemon = Daemon(folder / "store", env=model | build_shim(folder))
        self.group = None
        self.sent = {inlet: [] for inlet in INLETS}
        self.acknowledged = set()
        self.unanswered = set()
        self.killed = threading.Event()
        topics = sample_topics()
        self._html = [record["html"] for record in sample_crawl() if record["url"] in topics]
        broker.create_topic(PARTITION.topic)

    def start(self, life):
        """Kafka holds a killed member's place for 15 s. Most lives skip that wait, in a new
        group that is given the old one's offset. Every tenth goes through it."""
        if life % 10 != 9:
            offset, self.group = self.committed(), f"kill-trial-{life}"
            self.broker.commit(self.group, PARTITION.topic, offset)
        self.daemon.flags = [
            *("--kafka", self.broker.address, "--topic", PARTITION.topic, "--group", self.group),
            *("--watch", str(self.watched), "--workers", "1", "--no-auto-rebuild"),
        ]
        self.daemon.start()
        wait_for(lambda: self.daemon.request("GET", "/readyz")[0] == 200)
        self.killed.clear()

    def committed(self):
        if not self.group:
            return 0
        offsets = self.broker.ask(lambda admin: admin.list_consumer_group_offsets(self.group))
        return offsets[PARTITION].offset

    def ask(self, sql):
        with open_snapshot(self.daemon.data) as db:
            return column(db, sql)[0]

    def stored(self, inlet):
        return self.ask(f"SELECT count(*) FROM pages WHERE url GLOB 'https://{inlet}*'")

    def pages(self, inlet, before=None):
        return {record["url"] for record in self.sent[inlet][:before] if "html" in record}

    def load(self, inlet):
        """Stay a few batches ahead of the daemon."""
        while not self.killed.wait(0.05):
            if inlet == "http":
                with suppress(OSError, HTTPException):
                    status, _, answer = self.daemon.request("POST", "/v1/pages", self._next(inlet))
                    assert status == 200, answer
                    stored = [r["url"] for r in answer["results"] if r["status"] == "stored"]
                    self.acknowledged.update(stored)
            elif len(self.pages(inlet)) - self.stored(inlet) > 4 * BATCH:
                continue
            elif inlet == "kafka":
                values = [json.dumps(record).encode() for record in self._next(inlet, 3 * BATCH)]
                self.broker.produce(PARTITION.topic, values)
            else:
                name = f"{len(self.sent[inlet]) // 500}.jsonl"
                with (self.watched / name).open("ab") as file:
                    file.write(json_lines(self._next(inlet)))

    def rebuild(self):
        with suppress(OSError, HTTPException):
            while not self.killed.is_set():
                self.daemon.rebuild()

    def extract_again(self):
        with suppress(OSError, HTTPException):
            while not self.killed.wait(0.2):
                if not self.ask("SELECT count(*) FROM outdated_pages"):
                    site = self.ask("SELECT name FROM sites WHERE pages ORDER BY id DESC")
                    self.daemon.call("POST", "/v1/reextract", site=site)

    def kill(self):
        """Return the children that the daemon had, each with its module."""
        try:
            children = psutil.Process(self.daemon.process.pid).children(recursive=True)
            return {child: module_of(child) for child in children}
        finally:
            self.daemon.process.kill()
            self.daemon.process.wait()
            self.killed.set()

    def _next(self, inlet, count=BATCH):
        sent = self.sent[inlet]
        for number in range(len(sent), len(sent) + count):
            site = number // PAGES_PER_SITE
            sent.append({"url": f"https://{inlet}{site}.example/{number % 2}/{number}"})
            if number % BAD_EVERY:
                sent[-1]["html"] = self._html[site % len(self._html)]
        return sent[-count:]


def module_of(process):
    with suppress(psutil.NoSuchProcess, IndexError):
        return process.cmdline()[-2]
    return ""


def is_alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


def live_and_die(trial, signal, delay, cut):
    """Return what was going on at the kill."""
    before = {inlet: trial.stored(inlet) for inlet in INLETS}
    with ThreadPoolExecutor(5) as threads:
        work = [threads.submit(trial.rebuild), *(threads.submit(trial.load, i) for i in INLETS)]
        try:
            wait_for(lambda: all(trial.stored(inlet) > before[inlet] for inlet in INLETS))
            work.append(threads.submit(trial.extract_again))
            level = trial.ask(signal)
            wait_for(lambda: trial.ask(signal) > level)
            time.sleep(delay)
            unstored = {inlet: trial.pages(inlet) for inlet in INLETS}
        finally:
            children = trial.kill()
        for thread in work:
            thread.result()
    assert children
    wait_for(lambda: not any(map(is_alive, children)), 20)
    assert "Traceback" not in trial.daemon.log
    dropped = cut(trial.daemon.data)
    urls, committed = sound_urls(trial.daemon.data), trial.committed()
    assert trial.acknowledged - urls == set()
    assert trial.pages("kafka", before=committed) - urls == set()
    unstored["kafka"] -= trial.pages("kafka", before=committed)
    return {
        "http in flight": bool(unstored["http"] - trial.acknowledged - trial.unanswered),
        "kafka uncommitted": bool(unstored["kafka"]),
        "kafka stored but uncommitted": bool(unstored["kafka"] & urls),
        "file unread": bool(unstored["file"] - urls),
        "rebuild process": any(module.endswith(".builder") for module in children.values()),
        "sources to encode": bool(trial.ask("SELECT meaning_backlog FROM state")),
        "pages to extract again": bool(trial.ask("SELECT count(*) FROM outdated_pages")),
        "writes dropped": bool(dropped),
    }


@pytest.mark.timeout(700 + 60 * KILLS)
def test_nothing_acknowledged_is_lost_to_sigkill(kafka_broker, tmp_path):
    chance, trial, seen = random.Random(SEED), Trial(kafka_broker, tmp_path), Counter()
    try:
        for life in range(KILLS):
            trial.start(life)
            moment, signal, longest = MOMENTS[life % len(MOMENTS)]
            trial.unanswered = trial.pages("http") - trial.acknowledged
            cut = partial(cut_power, chance=chance, share=(1, 0.5, 0)[life % 3])
            busy = live_and_die(trial, signal, chance.uniform(0, longest), cut)
            seen.update(busy)
            print(f"kill {life + 1}, {moment}:", ", ".join(k for k, v in busy.items() if v))

        trial.start(KILLS)
        for inlet in ("kafka", "file"):
            wait_for(lambda inlet=inlet: trial.stored(inlet) >= len(trial.pages(inlet)))
        wait_for(lambda: trial.committed() == len(trial.sent["kafka"]))
        waiting = "SELECT meaning_backlog + (SELECT count(*) FROM outdated_pages) FROM state"
        wait_for(lambda: not trial.ask(waiting))
        assert trial.daemon.stop() == 0
    finally:
        if trial.daemon.process:
            trial.daemon.process.kill()
    urls = sound_urls(trial.daemon.data)
    required = trial.acknowledged | trial.pages("kafka") | trial.pages("file")
    assert required <= urls <= required | trial.pages("http")
    bad = len(trial.sent["kafka"]) - len(trial.pages("kafka"))
    assert trial.ask("SELECT count(*) FROM dead_letters WHERE inlet = 'kafka'") == bad
    generations = trial.ask("SELECT generation FROM state")
    print(f"{len(urls)} pages, {generations} generations; kills with each: {dict(seen)}")
    assert seen["kafka uncommitted"] >= KILLS / 2 and seen["rebuild process"]
