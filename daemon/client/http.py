"""Talking to a running daemon."""

import json
import logging
import random
import time
from collections.abc import Callable, Mapping
from http import HTTPStatus
from io import BytesIO
from typing import TypeAlias, TypeVar
from urllib.parse import urlencode

import msgspec
import urllib3

from formgrove.daemon.answers.assignments import Result, Results
from formgrove.daemon.answers.operations import Error
from formgrove.daemon.errors import UserError
from formgrove.daemon.settings import DEFAULT_PORT

logger = logging.getLogger(__name__)

T = TypeVar("T")
Say: TypeAlias = Callable[[str], None]

DEFAULT_URL = f"http://127.0.0.1:{DEFAULT_PORT}"
_CONNECT_SECONDS = 30.0
_PATIENCE_SECONDS = 60.0
# 502 and 504 are a proxy's words for 503.
_PASSING_FAULTS = (408, 502, 503, 504)


class ClientError(UserError):
    """A request failed. `http_status` is the daemon's, or 0 if no daemon answered."""

    http_status = 0


class Refused(ClientError):
    def __init__(self, message: str, status: int, retry_after: str) -> None:
        super().__init__(message)
        self.http_status = status
        self.seconds_to_wait = int(retry_after) if retry_after.isdecimal() else 1


class Client:
    """Makes requests, for the commands and `formgrove.Client`. A crawler's proxy is not used."""

    def __init__(self, url: str, token: str | None = None) -> None:
        self._url = (url if "://" in url else f"http://{url}").rstrip("/")
        self._authorization = {"Authorization": f"Bearer {token}"} if token else {}

    def post_pages(self, lines: bytes, say: Say, path: str = "/v1/pages") -> list[Result]:
        return self.call_patiently("POST", path, Results, body=lines, say=say).results

    def call_patiently(
        self,
        method: str,
        path: str,
        answer: type[T],
        query: Mapping[str, object] | None = None,
        body: bytes | Mapping[str, object] | None = None,
        say: Say = logger.warning,
    ) -> T:
        """As `call`, retrying for ever if the daemon is busy and for a minute if it fails."""
        deadline = None
        while True:
            try:
                return self.call(method, path, answer, query, body)
            except Refused as refusal:
                if refusal.http_status == HTTPStatus.TOO_MANY_REQUESTS:
                    deadline = None
                elif refusal.http_status not in _PASSING_FAULTS:
                    raise
                elif deadline is None:
                    deadline = time.monotonic() + _PATIENCE_SECONDS
                    say(f"{refusal}; trying again for {_PATIENCE_SECONDS:.0f} s")
                elif time.monotonic() > deadline:
                    raise
                # Senders that were refused together should not come back together.
                time.sleep(min(refusal.seconds_to_wait, _PATIENCE_SECONDS) + random.random() / 4)

    def call(
        self,
        method: str,
        path: str,
        answer: type[T],
        query: Mapping[str, object] | None = None,
        body: bytes | Mapping[str, object] | None = None,
    ) -> T:
        """Make a request and decode its answer. A `body` of bytes is sent as JSON lines."""
        if set(self._url) & set("@?#"):  # Said without the URL, since that part may be a secret.
            raise ClientError(
                "--url takes no user, password or query; a token goes in --token-file"
            )
        given = {name: value for name, value in (query or {}).items() if value is not None}
        path += f"?{urlencode(given, errors='surrogateescape')}" if given else ""
        media_type = "application/json" if isinstance(body, Mapping) else "application/x-ndjson"
        content = json.dumps(body).encode() if isinstance(body, Mapping) else body or b""
        headers = {"Content-Type": media_type} if content else {}
        headers |= {"Content-Length": str(len(content))} | self._authorization
        # A rebuild takes as long as it takes. A stream gets the time limit anew for each block.
        timeout = urllib3.Timeout(connect=_CONNECT_SECONDS, read=None)
        try:
            with urllib3.PoolManager(retries=False, timeout=timeout) as pool:
                response = pool.urlopen(
                    method, self._url + path, False, body=BytesIO(content), headers=headers
                )
        except (urllib3.exceptions.HTTPError, ValueError) as error:
            raise ClientError(
                f"no daemon answers at {self._url} ({error.__cause__ or error}); "
                "start one with `formgrove serve`, or give its address with --url"
            ) from error
        if response.status != HTTPStatus.OK:
            retry_after = response.headers.get("Retry-After", "")
            raise Refused(self._cause(response.status, response.data), response.status, retry_after)
        return self._decode(response.data, answer)

    def _cause(self, status: int, body: bytes) -> str:
        try:
            return self._decode(body, Error).error
        except UserError as error:
            return f"HTTP status {status}: {error}"

    def _decode(self, body: bytes, answer: type[T]) -> T:
        try:
            return msgspec.json.decode(body, type=answer)
        except msgspec.DecodeError:
            raise ClientError(
                f"what answers at {self._url} is not Formgrove; check --url"
            ) from None
