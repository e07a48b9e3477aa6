"""Reading a request's body, within limits, before any of it is stored."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, closing
from io import BytesIO

import msgspec
from aiohttp import web

from formgrove.daemon.api.budget import MIB, SMALL_BYTES, Budget, Claim, size_of
from formgrove.daemon.errors import TooLarge, TooSlow, UserError
from formgrove.streams import BadRecord, FieldMapping, Record, read_stream

MAX_REQUEST_BYTES = 128 * MIB
MAX_REQUEST_RECORDS = 50_000
STALL_SECONDS = 30.0
UPLOAD_SECONDS = 300.0
_EMPTY = "the request's body is empty"
_TOO_LARGE = (
    f"the request is over the limit of {MAX_REQUEST_BYTES // MIB} MiB, once decompressed; "
    "send it in parts, as `formgrove feed` does"
)


class Intake:
    """Admits requests of records while the budget has room for them."""

    def __init__(self, fields: FieldMapping | None = None) -> None:
        self.budget = Budget()
        self._fields = fields
        # A request is in memory twice while it is decoded, so they take turns. Small ones have
        # a queue of their own.
        self._turn = {is_small: asyncio.Lock() for is_small in (True, False)}

    @asynccontextmanager
    async def records_of(self, request: web.Request) -> AsyncIterator[list[Record]]:
        stated = request.content_length or 0
        _require_within_limit(stated)
        with closing(Claim(self.budget)) as claim:
            claim.check(stated)

            def count(size: int) -> None:
                """Claim only the bytes received so far, so a stalled upload keeps no one out."""
                _require_within_limit(size)
                claim.grow(size)

            count(0)
            with await _receive(request, count) as body:
                if not body.tell():
                    raise UserError(_EMPTY)
                async with self._turn[body.tell() <= SMALL_BYTES]:
                    records = await asyncio.to_thread(
                        self._decode, body, request.content_type, claim
                    )
            yield records

    def _decode(self, body: BytesIO, content_type: str, claim: Claim) -> list[Record]:
        body.seek(0)
        records: list[Record] = []
        size = 0
        try:
            for record in read_stream(body, fields=self._fields, on_growth=_require_within_limit):
                records.append(record)
                size += size_of(record)
                _require_within_limit(size)
                if len(records) > MAX_REQUEST_RECORDS:
                    raise TooLarge(
                        f"the request has more than the limit of {MAX_REQUEST_RECORDS:,} records"
                    )
                claim.grow(size, len(records))
            is_unread = all(isinstance(record, BadRecord) for record in records)
            if is_unread and content_type == "application/json":
                _require_json(body.getvalue(), records)
        except UserError:
            records.clear()  # The traceback would keep them until the next garbage collection.
            raise
        return records


async def read_small_body(request: web.Request) -> bytes:
    def count(size: int) -> None:
        if size > MIB:
            raise TooLarge("the request's body is over the limit of 1 MiB")

    return (await _receive(request, count)).getvalue()


async def _receive(request: web.Request, count: Callable[[int], None]) -> BytesIO:
    """Read a body within the time limits.

    `count` is told the size so far, before each piece is kept.
    """
    clock = asyncio.get_running_loop().time
    deadline = clock() + UPLOAD_SECONDS
    body = BytesIO()
    try:
        async with asyncio.timeout(STALL_SECONDS) as timeout:
            async for chunk in request.content.iter_any():
                count(body.tell() + len(chunk))
                body.write(chunk)
                timeout.reschedule(min(deadline, clock() + STALL_SECONDS))
    except TimeoutError:
        body.close()
        raise TooSlow(
            f"the upload passed the limit of {STALL_SECONDS:g} s with no data, "
            f"or of {UPLOAD_SECONDS:g} s in all"
        ) from None
    except BaseException:
        body.close()
        raise
    return body


def _require_within_limit(size: int) -> None:
    if size > MAX_REQUEST_BYTES:
        raise TooLarge(_TOO_LARGE)


def _require_json(body: bytes, records: list[Record]) -> None:
    try:
        msgspec.json.decode(body, type=msgspec.Raw)
    except (msgspec.DecodeError, RecursionError):
        causes = [f"{r.position}: {r.reason}" for r in records if isinstance(r, BadRecord)]
        raise UserError(causes[0] if causes else _EMPTY) from None
