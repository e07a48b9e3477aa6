import socket
import sys
import threading
import time

import pytest

from formgrove.daemon.client import http as client
from formgrove.daemon.errors import UserError


@pytest.fixture
def listener(monkeypatch):
    monkeypatch.setattr(client, "_CONNECT_SECONDS", 0.2)
    with socket.create_server(("127.0.0.1", 0), backlog=0) as listening:
        yield listening


def call(listener):
    return client.Client(f"127.0.0.1:{listener.getsockname()[1]}").call("GET", "/", int)


@pytest.mark.skipif(sys.platform != "linux", reason="needs a full backlog to drop connections")
def test_it_gives_up_on_a_connection_that_is_never_made(listener):
    with (
        socket.create_connection(listener.getsockname()),
        pytest.raises(UserError, match=r"no daemon answers .*timed out"),
    ):
        call(listener)


def test_it_waits_for_a_slow_answer(listener):
    def answer_slowly():
        with listener.accept()[0] as connection:
            connection.recv(65536)
            time.sleep(0.4)
            connection.sendall(b"HTTP/1.0 200 OK\r\n\r\n7")

    threading.Thread(target=answer_slowly).start()
    assert call(listener) == 7
