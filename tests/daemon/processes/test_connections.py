"""Connections that send no request, against a real server."""

import asyncio
import resource
import socket
from contextlib import ExitStack

import pytest
from aiohttp import web

from formgrove.daemon.processes import connections, loops
from tests.daemon_process import Daemon


@pytest.mark.parametrize("sent", [b"", b"GET / HT", b"GET / HTTP/1.1\r\nHost: a\r\n\r\n"])
def test_an_idle_connection_is_closed_but_a_slow_answer_is_not(monkeypatch, sent):
    monkeypatch.setattr(connections, "IDLE_SECONDS", 0.3)
    monkeypatch.setattr(loops, "_RESTART_AFTER_SECONDS", 0.05)

    async def slow(_):
        await asyncio.sleep(1)
        return web.Response(text="late")

    async def scenario():
        app, listener = web.Application(), socket.create_server(("127.0.0.1", 0))
        app.add_routes([web.get("/", slow)])
        async with connections.serving_http(app, listener, 1), asyncio.timeout(30):
            reader, writer = await asyncio.open_connection(*listener.getsockname())
            writer.write(sent)
            return await reader.read()

    assert asyncio.run(scenario()).endswith(b"late") == sent.endswith(b"\n")


def test_more_silent_connections_than_descriptors_stop_no_request(tmp_path):
    limits = resource.getrlimit(resource.RLIMIT_NOFILE)
    with ExitStack() as stack:
        resource.setrlimit(resource.RLIMIT_NOFILE, (200, limits[1]))
        try:
            daemon = stack.enter_context(Daemon(tmp_path / "store", "--workers", 1))
        finally:
            resource.setrlimit(resource.RLIMIT_NOFILE, limits)
        address = "127.0.0.1", int(daemon.url.rpartition(":")[2])
        for _ in range(400):
            stack.enter_context(socket.create_connection(address))
        [result] = daemon.post([{"url": "https://a.example/", "html": "<p>"}])
        assert result["status"] == "stored"
    assert daemon.log.count("make room") == 1 and "Traceback" not in daemon.log
