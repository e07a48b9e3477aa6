import asyncio
import sys

import aiohttp

from formgrove.daemon.processes import switching
from formgrove.daemon.server import serving
from formgrove.daemon.settings import Settings


def test_switching_is_quick_until_a_while_after_the_last_block(monkeypatch):
    monkeypatch.setattr(switching, "_LASTS_SECONDS", 0)
    usual, quick = sys.getswitchinterval(), switching.QuickSwitching()

    async def is_still_quick():
        await asyncio.sleep(0.01)
        return sys.getswitchinterval() < usual

    async def scenario():
        with quick.needed():
            pass
        assert sys.getswitchinterval() < usual
        with quick.needed():
            with quick.needed():
                assert await is_still_quick()
            assert await is_still_quick()
        assert not await is_still_quick()

    asyncio.run(scenario())


def test_a_server_that_stops_leaves_the_interval_as_it_found_it(tmp_path):
    async def scenario():
        settings = Settings(data=tmp_path, port=0, workers=1, model="none")
        async with serving(settings) as (_, url), aiohttp.request("GET", f"{url}/healthz"):
            return sys.getswitchinterval()

    usual = sys.getswitchinterval()
    assert asyncio.run(scenario()) < usual == sys.getswitchinterval()
