import asyncio
import os

import pytest

from formgrove.daemon.processes.children import Child, ChildLost, RequestFailed

MODULE = """
import os, time
from formgrove.daemon.processes.children import answer_requests

def answer(request):
    print("a stray line")
    match request:
        case "refuse": raise ValueError("no good")
        case "fault": raise KeyError("bug")
        case "exit": os._exit(3)
        case "hang": time.sleep(60)
        case "unsendable": return object()
        case "mistyped": return 7
        case "who": return str(os.getpid())
    return request.upper()

answer_requests(str, answer)
"""


@pytest.fixture(autouse=True)
def shouting_module(tmp_path, monkeypatch):
    (tmp_path / "shouting.py").write_text(MODULE)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=":")


@pytest.mark.parametrize(
    ("message", "error", "cause"),
    [
        ("refuse", RequestFailed, "^no good$"),
        ("fault", RequestFailed, "internal error: KeyError"),
        ("unsendable", RequestFailed, "internal error: TypeError"),
        ("mistyped", RequestFailed, "internal error: ValidationError"),
        ("exit", ChildLost, "exit status 3"),
        ("hang", ChildLost, "longer than the limit of 0.1 seconds"),
    ],
)
def test_a_failure_costs_one_request(message, error, cause):
    async def scenario():
        child = Child("shouting", str)
        try:
            with pytest.raises(error, match=cause):
                await child.ask(message, 0.1 if message == "hang" else 30)
            assert await child.ask("a" * 5_000_000, 30) == "A" * 5_000_000
        finally:
            await child.stop()

    asyncio.run(scenario())


def test_a_stop_that_is_cancelled_still_waits_for_the_process():
    async def scenario():
        child = Child("shouting", str)
        pid = int(await child.ask("who", 30))
        stopping = asyncio.create_task(child.stop())
        await asyncio.sleep(0)
        stopping.cancel()
        with pytest.raises(asyncio.CancelledError):
            await stopping
        with pytest.raises(ProcessLookupError):
            os.kill(pid, 0)

    asyncio.run(scenario())
