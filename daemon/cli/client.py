"""Talking to a running daemon."""

import http.client
import json
from collections.abc import Mapping
from contextlib import closing
from typing import TypeVar
from urllib.parse import urlencode, urlsplit

import msgspec

from formgrove.daemon.answers import Error
from formgrove.daemon.errors import UserError

T = TypeVar("T")

_CONNECT_SECONDS = 10.0
_CONNECTIONS = {"http": http.client.HTTPConnection, "https": http.client.HTTPSConnection}


class Client:
    def __init__(self, url: str) -> None:
        self._url = (url if "://" in url else f"http://{url}").rstrip("/")

    def call(
        self,
        method: str,
        path: str,
        answer: type[T],
        query: Mapping[str, object] | None = None,
        body: bytes | Mapping[str, object] | None = None,
    ) -> T:
        """A `body` of bytes is JSON lines."""
        given = {name: value for name, value in (query or {}).items() if value is not None}
        path += f"?{urlencode(given, errors='surrogateescape')}" if given else ""
        headers = {"Content-Type": "application/x-ndjson"} if body else {}
        if isinstance(body, Mapping):
            body, headers = json.dumps(body).encode(), {"Content-Type": "application/json"}
        try:
            status, reply = self._exchange(method, path, body, headers)
        except (OSError, http.client.HTTPException, ValueError) as error:
            raise UserError(
                f"no daemon answers at {self._url} ({error}); "
                "start one with `formgrove serve`, or give its address with --url"
            ) from error
        if status != http.client.OK:
            raise UserError(self._decode(reply, Error).error)
        return self._decode(reply, answer)

    def _exchange(
        self, method: str, path: str, body: bytes | None, headers: dict[str, str]
    ) -> tuple[int, bytes]:
        """No proxy is used: one that is set on a crawler's machine is for the crawl."""
        url = urlsplit(self._url)
        if url.scheme not in _CONNECTIONS or not url.hostname:
            raise ValueError("it is not an HTTP address")
        with closing(_CONNECTIONS[url.scheme](url.netloc, timeout=_CONNECT_SECONDS)) as connection:
            connection.connect()
            connection.sock.settimeout(None)  # A rebuild takes as long as it takes.
            connection.request(method, url.path + path, body, headers)
            response = connection.getresponse()
            return response.status, response.read()

    def _decode(self, body: bytes, answer: type[T]) -> T:
        try:
            return msgspec.json.decode(body, type=answer)
        except msgspec.DecodeError:
            raise UserError(f"what answers at {self._url} is not Formgrove; check --url") from None
