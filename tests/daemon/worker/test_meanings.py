"""Meanings on their way from a worker to the store, with the real model."""

import asyncio
import json

from msgspec.structs import replace

from formgrove.daemon.engine import Engine
from formgrove.daemon.inlets.features.meaning_receiver import MeaningReceiver
from formgrove.daemon.inlets.features.messages import Encoded
from formgrove.daemon.processes.loops import in_background
from formgrove.daemon.settings import Settings
from formgrove.daemon.store.file.access import Store
from formgrove.daemon.store.file.opening import open_snapshot
from formgrove.daemon.store.sources.meanings import digest_of_passages, passages_on, read_backlog
from formgrove.models.meaning.encoder import Encoder
from formgrove.models.pages.features import PageFeatures
from formgrove.streams import CrawlRecord
from formgrove.streams.inlet import Batch
from tests.daemon.ingest.test_inlets import Listed
from tests.daemon.inlets.test_kafka import total
from tests.daemon.store.crawling import arrivals_of
from tests.daemon_process import WITH_MODEL, Daemon, wait_for
from tests.worker_process import Worker

SEARCH_BOX = '<form action="/find"><input type="search" name="q"><button>Search</button></form>'


def page(url, title, markup=""):
    html = f"<title>{title}</title>{SEARCH_BOX}{markup}"
    return json.dumps({"url": url, "html": html, "searchable": True}).encode()


def arrival(site, title, body=""):
    html = f"<title>{title}</title>{SEARCH_BOX}<p>{body}".encode()
    return arrivals_of([CrawlRecord(url=f"https://{site}.example/", html=html, searchable=True)])[0]


def entry_for(arrival, encoder):
    passages = passages_on(PageFeatures.from_bytes(arrival.fetch.page.features), 0)
    digest = digest_of_passages(passages)
    return Encoded(arrival.fetch.url, digest, encoder.id, encoder.encode(passages))


def stored_meanings(folder):
    with open_snapshot(folder) as db:
        query = """SELECT url, meaning FROM meanings JOIN sources ON sources.id = source_id
            JOIN pages ON pages.id = front_page"""
        return dict(db.execute(query).fetchall())


def test_a_worker_encodes_each_new_or_changed_source_once(kafka_broker, tmp_path):
    crawl, features = "meant-crawl", "meant-features"
    kafka_broker.create_topic(crawl)
    kafka_broker.create_topic(features, 2)
    flags = ["--kafka", kafka_broker.address, "--features-topic", features]
    working = ["--topic", crawl, "--worker-group", crawl]
    serving = ["--no-auto-rebuild", "--workers", 1, "--group", crawl]
    cakes, tyres = "https://cakes.example/", "https://tyres.example/"
    with (
        Worker(tmp_path / "worker", *flags, *working, env=WITH_MODEL) as worker,
        Daemon(tmp_path / "store", *flags, *serving, env=WITH_MODEL) as daemon,
    ):
        wait_for(lambda: total(worker, "encoder_up") and total(daemon, "encoder_up"))
        kafka_broker.produce(crawl, [page(cakes, "Cake recipes"), page(tyres, "Winter tyres")])
        wait_for(lambda: total(daemon, "worker_meanings_stored_total") == 2)
        before = stored_meanings(daemon.data)

        unchanging = [page(cakes + "lemon", "Cake recipes"), page(cakes, "Cake recipes", "<br>")]
        kafka_broker.produce(crawl, unchanging)
        wait_for(lambda: worker.published() == 4)
        kafka_broker.produce(crawl, [page(tyres, "Cheap flights")])
        wait_for(lambda: total(daemon, "worker_meanings_stored_total") == 3)
        assert total(worker, "encoded_sources_total") == total(daemon, "encoded_sources_total") == 3
        assert total(daemon, "dead_letters") == 0
        assert not daemon.get("/v1/pages", url=cakes)["provisional"]
        after = stored_meanings(daemon.data)
        assert after[cakes] == before[cakes] and after[tyres] != before[tyres]
        assert worker.stop() == 0
    assert "Traceback" not in worker.log + daemon.log


def test_the_daemon_stores_only_what_a_source_awaits_in_any_order(tmp_path, caplog):
    encoder, folder = Encoder(), tmp_path / "store"
    # More words than any passage takes.
    body = " ".join(f"{a}{b}x {a}{b}x" for a in "bcdfgh" for b in "aeiou")
    early, late, refused = arrival("a", "Cakes", body), arrival("b", "Tyres"), arrival("c", "Jobs")
    first, overtaking, sound = (entry_for(each, encoder) for each in (early, late, refused))
    faulty = [
        replace(sound, encoder_id="another"),
        replace(sound, encoder_id="another", url=late.fetch.url),
        replace(sound, meaning=sound.meaning[1:]),
        replace(sound, digest=0),
    ]

    async def receive_all(engine):
        receiver = MeaningReceiver(engine)

        async def receive(entries, arrivals):
            await engine.pipeline.take(Listed(Batch(arrivals)), "features", None)
            await receiver.receive(entries, [each.fetch for each in arrivals])

        await receive([first], [early])
        assert not stored_meanings(folder)
        async with in_background(engine.encoder.run):
            await engine.encoder.encode([])
            await receiver.store_due()
            assert stored_meanings(folder) == {first.url: first.meaning}
            await receive([overtaking, *faulty], [refused])
            await receive([], [late])
            recrawled = arrival("a", "Cakes", body + " rare")
            await receive([], [recrawled])
            assert recrawled.fetch.has_new_text
        return await engine.store.read(read_backlog, 10)

    with Store.open(folder) as store:
        [awaited] = asyncio.run(receive_all(Engine(Settings(data=folder), store)))
    assert digest_of_passages(awaited.passages) == sound.digest
    assert stored_meanings(folder) == {entry.url: entry.meaning for entry in (first, overtaking)}
    assert caplog.text.count("its model has the id 'another'") == 1
    assert caplog.text.count("their length is not the model's") == 1
