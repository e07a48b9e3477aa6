"""Reading a request's records, within limits, before any of them is stored."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from io import BytesIO

import msgspec
from aiohttp import web

from formgrove.daemon.errors import TooLarge, UserError
from formgrove.streams import BadRecord, CrawlRecord, Record, read_stream

_MIB = 1024 * 1024
MAX_REQUEST_BYTES = 128 * _MIB
MAX_REQUEST_RECORDS = 50_000
_BYTES_IN_FLIGHT = 256 * _MIB
_TOO_LARGE = (
    f"the request is over the limit of {MAX_REQUEST_BYTES // _MIB} MiB, once decompressed; "
    "send it in parts, as `formgrove feed` does"
)


class Intake:
    """Bounds the bytes that all requests together hold in memory."""

    def __init__(self) -> None:
        self._bytes = 0
        self._freed = asyncio.Condition()

    @asynccontextmanager
    async def records_of(self, request: web.Request) -> AsyncIterator[list[Record]]:
        if (request.content_length or 0) > MAX_REQUEST_BYTES:
            raise TooLarge(_TOO_LARGE)
        async with self._freed:
            await self._freed.wait_for(lambda: self._bytes < _BYTES_IN_FLIGHT)
        held = request.content_length or _MIB
        self._bytes += held
        try:
            body = BytesIO()
            async for chunk in request.content.iter_any():
                if body.tell() + len(chunk) > MAX_REQUEST_BYTES:
                    raise TooLarge(_TOO_LARGE)
                body.write(chunk)
                if body.tell() > held:  # A chunked or compressed body outgrows its stated length.
                    self._bytes += body.tell() - held
                    held = body.tell()
            records, size = await asyncio.to_thread(_decode, body, request.content_type)
            self._bytes += size - held
            held = size
            body.close()
            yield records
        finally:
            self._bytes -= held
            async with self._freed:
                self._freed.notify_all()


def _decode(body: BytesIO, content_type: str) -> tuple[list[Record], int]:
    body.seek(0)
    records: list[Record] = []
    size = 0
    for record in read_stream(body):
        records.append(record)
        size += len(record.html if isinstance(record, CrawlRecord) else record.raw)
        if size > MAX_REQUEST_BYTES:
            raise TooLarge(_TOO_LARGE)
        if len(records) > MAX_REQUEST_RECORDS:
            raise TooLarge(
                f"the request has more than the limit of {MAX_REQUEST_RECORDS:,} records"
            )
    if content_type == "application/json" and all(isinstance(r, BadRecord) for r in records):
        _require_json(body.getvalue(), records)
    return records, size


def _require_json(body: bytes, records: list[Record]) -> None:
    try:
        msgspec.json.decode(body, type=msgspec.Raw)
    except (msgspec.DecodeError, RecursionError):
        causes = [f"{r.position}: {r.reason}" for r in records if isinstance(r, BadRecord)]
        raise UserError(causes[0] if causes else "the request's body is empty") from None
