import asyncio
import sys

from formgrove.daemon.processes import switching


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
