"""The daemon's memory, and a small post's wait, while senders ignore Retry-After. Linux only.

Run `python -m ops.benchmarks.flood [SECONDS]`. The pages are generated.
"""

import asyncio
import json
import re
import statistics
import sys
import tempfile
import time
from collections import Counter

import aiohttp

from ops.benchmarks.daemons import served

_SENDERS = 64
_PAGES_IN_A_POST = 128
_PARAGRAPHS = "".join(f"<p>Paragraph {n} <a href=/{n}>of a generated page</a>" for n in range(1250))


def _lines(count: int) -> bytes:
    pages = ({"url": f"https://flood.example/{n}", "html": _PARAGRAPHS} for n in range(count))
    return "\n".join(map(json.dumps, pages)).encode()


async def _flood(url: str, seconds: float) -> None:
    bulk, small = _lines(_PAGES_IN_A_POST), _lines(1)
    statuses: Counter[int] = Counter()
    async with aiohttp.ClientSession(url, connector=aiohttp.TCPConnector(limit=0)) as session:

        async def post(body: bytes) -> int:
            async def pieces():  # aiohttp would copy a whole body for each sender.
                for start in range(0, len(body), 1 << 16):
                    yield body[start : start + (1 << 16)]

            length = {"Content-Length": str(len(body))}
            async with session.post("/v1/pages", data=pieces(), headers=length) as response:
                await response.read()
                return response.status

        async def keep_sending() -> None:
            while True:
                status = await post(bulk)
                statuses[status] += 1
                await asyncio.sleep(0.5)

        async def resident_mib() -> float:
            async with session.get("/metrics") as response:
                text = await response.text()
            return float(re.findall(r"\nformgrove_process_resident\w+ (.+)", text)[0]) / 2**20

        await post(small)
        idle = await resident_mib()
        senders = [asyncio.create_task(keep_sending()) for _ in range(_SENDERS)]
        peaks, waits, small_statuses = [0.0] * 6, [], Counter[int]()
        started = time.monotonic()
        while (share := (time.monotonic() - started) / seconds) < 1:
            part = int(share * len(peaks))
            peaks[part] = max(peaks[part], await resident_mib())
            asked = time.monotonic()
            small_statuses[await post(small)] += 1
            waits.append(time.monotonic() - asked)
            await asyncio.sleep(0.25)
        for sender in senders:
            sender.cancel()
    print(f"{_SENDERS} senders, posts of {len(bulk) / 2**20:.1f} MiB: {dict(statuses)}")
    print(f"resident MiB: idle {idle:.0f}, peak in each sixth", *(f"{p:.0f}" for p in peaks))
    print(f"one-page posts: {dict(small_statuses)}, median {statistics.median(waits):.2f} s")


def main(seconds: float) -> None:
    with (
        tempfile.TemporaryDirectory() as folder,
        served(folder, "--workers", 1, "--no-auto-rebuild", "--model", "none") as daemon,
    ):
        asyncio.run(_flood(daemon.url, seconds))


if __name__ == "__main__":
    main(float(sys.argv[1]) if sys.argv[1:] else 120)
