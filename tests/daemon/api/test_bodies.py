"""The real application, in this process, so that its limits can be made small."""

import asyncio
import gzip
import threading
from contextlib import asynccontextmanager
from types import SimpleNamespace
from unittest.mock import AsyncMock

import pytest
from aiohttp.test_utils import TestClient, TestServer

from formgrove.daemon.api import bodies, budget
from formgrove.daemon.api.app import build_app
from formgrove.daemon.api.budget import MIB
from formgrove.daemon.api.pages import INTAKE
from formgrove.daemon.client.http import Client, Refused
from formgrove.daemon.settings import Settings
from tests.daemon_process import json_lines


def lines(count, size, field="html"):
    return json_lines([{"url": "https://a.example/", "html": "", field: "x" * size}] * count)


@pytest.fixture
def api(monkeypatch, tmp_path):
    """Its pipeline holds each request until `may_store` is set."""
    monkeypatch.setattr(budget, "BULK_BYTES", 4 * MIB)
    monkeypatch.setattr(bodies, "MAX_REQUEST_BYTES", 3 * MIB)

    @asynccontextmanager
    async def running():
        may_store, arrived = asyncio.Event(), asyncio.Queue()

        async def ingest(records, inlet):
            arrived.put_nowait(len(records))
            await may_store.wait()
            return []

        engine = SimpleNamespace(
            settings=Settings(data=tmp_path),
            pipeline=SimpleNamespace(ingest=ingest),
            changes=SimpleNamespace(release_readers=AsyncMock()),
        )
        app = build_app(engine)
        async with TestClient(TestServer(app)) as client:

            async def post(body, **options):
                response = await client.post("/v1/pages", data=body, **options)
                return response.status, response.headers, await response.text()

            try:
                yield SimpleNamespace(
                    post=post, may_store=may_store, arrived=arrived, port=client.port
                )
            finally:
                may_store.set()
        assert app[INTAKE].budget.held == 0

    return running


class NotingClient(Client):
    def __init__(self, url):
        super().__init__(url)
        self.was_refused = threading.Event()

    def call(self, *args, **options):
        try:
            return super().call(*args, **options)
        except Refused:
            self.was_refused.set()
            raise


async def in_chunks(body):
    yield body


def test_a_full_budget_refuses_bulk_however_it_is_packed_and_admits_a_small_post(api):
    async def scenario():
        async with api() as daemon:
            held = []
            for _ in range(2):
                held.append(asyncio.create_task(daemon.post(lines(1, 2_020_000))))
                await daemon.arrived.get()
            bulk = lines(1, 2 * MIB)
            for body in (bulk, in_chunks(bulk), gzip.compress(bulk), lines(500, 1)):
                status, headers, text = await daemon.post(body)
                assert (status, headers["Retry-After"]) == (429, "1") and "limit of" in text
            held.append(asyncio.create_task(daemon.post(lines(1, 500_000))))
            assert await daemon.arrived.get() == 1
            client = NotingClient(f"127.0.0.1:{daemon.port}")
            retrying = asyncio.create_task(asyncio.to_thread(client.post_pages, bulk, print))
            assert await asyncio.to_thread(client.was_refused.wait, 60)
            assert daemon.arrived.empty() and not retrying.done()
            daemon.may_store.set()
            assert [answer[0] for answer in await asyncio.gather(*held)] == [200] * 3
            assert await retrying == []

    asyncio.run(scenario())


@pytest.mark.parametrize("field", ["html", "backlinks", "ignored"])
def test_the_limit_counts_decompressed_bytes(api, field):
    async def scenario():
        async with api() as daemon:
            daemon.may_store.set()
            packed = gzip.compress(lines(4, MIB, field))
            for headers in ({}, {"Content-Encoding": "gzip"}):
                status, _, text = await daemon.post(packed, headers=headers)
                assert status == 413 and "once decompressed" in text

    asyncio.run(scenario())


@pytest.mark.parametrize("limit", ["STALL_SECONDS", "UPLOAD_SECONDS"])
def test_a_slow_upload_keeps_no_one_out_and_is_ended(api, monkeypatch, limit):
    async def scenario():
        async with api() as daemon:
            daemon.may_store.set()
            has_begun, receive = asyncio.Event(), bodies._receive

            async def note_and_receive(*args):
                has_begun.set()
                return await receive(*args)

            monkeypatch.setattr(bodies, "_receive", note_and_receive)
            # An upload's deadline is fixed as it begins, so only the slow one gets the short one.
            monkeypatch.setattr(
                bodies, "UPLOAD_SECONDS", 0.5 if limit == "UPLOAD_SECONDS" else 3600
            )
            monkeypatch.setattr(bodies, "STALL_SECONDS", 3600)
            reader, writer = await asyncio.open_connection("127.0.0.1", daemon.port)
            writer.write(
                b"POST /v1/pages HTTP/1.1\r\nHost: localhost\r\nContent-Length: 3000000\r\n\r\n "
            )
            await has_begun.wait()
            monkeypatch.setattr(bodies, "UPLOAD_SECONDS", 3600)
            assert (await daemon.post(lines(1, 2 * MIB)))[0] == 200
            answer = asyncio.create_task(reader.readline())
            if limit == "STALL_SECONDS":  # This limit is read again at each byte.
                monkeypatch.setattr(bodies, limit, 0.01)
                writer.write(b" ")
            while limit == "UPLOAD_SECONDS" and not answer.done():
                writer.write(b" ")
                await asyncio.wait([answer], timeout=0.02)
            assert b" 408 " in await answer
            writer.close()

    asyncio.run(scenario())
