"""Talking to a running daemon."""

import http.client
import json
import urllib.error
import urllib.request
from collections.abc import Mapping
from typing import TypeVar
from urllib.parse import urlencode

import msgspec

from formgrove.daemon.answers import Error
from formgrove.daemon.errors import UserError

T = TypeVar("T")


class Client:
    def __init__(self, url: str) -> None:
        self._url = (url if "://" in url else f"http://{url}").rstrip("/")
        # A crawler's machine often has a proxy set, which is for the crawl and not for this.
        self._opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))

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
        url = self._url + path + (f"?{urlencode(given, errors='surrogateescape')}" if given else "")
        headers = {"Content-Type": "application/x-ndjson"} if body else {}
        if isinstance(body, Mapping):
            body, headers = json.dumps(body).encode(), {"Content-Type": "application/json"}
        try:
            request = urllib.request.Request(url, body, headers, method=method)
            with self._opener.open(request) as response:
                return self._decode(response.read(), answer)
        except urllib.error.HTTPError as refusal:
            raise UserError(self._decode(refusal.read(), Error).error) from None
        except (OSError, http.client.HTTPException, ValueError) as error:
            raise UserError(
                f"no daemon answers at {self._url} ({getattr(error, 'reason', error)}); "
                "start one with `formgrove serve`, or give its address with --url"
            ) from error

    def _decode(self, body: bytes, answer: type[T]) -> T:
        try:
            return msgspec.json.decode(body, type=answer)
        except msgspec.DecodeError:
            raise UserError(f"what answers at {self._url} is not Formgrove; check --url") from None
