"""The task that runs on a Dask worker.

It hands its shipment to the same kind of process as a local rebuild uses. A worker's own thread
could not be stopped, would share the interpreter's lock with the others, and would add numbers
up in an order that depends on the worker's numerical libraries' threads.
"""

import asyncio
from importlib import metadata
from typing import Any

from distributed import Reschedule, get_worker
from msgspec import Raw

from formgrove.daemon.processes.children import Child, ChildLost, RequestFailed
from formgrove.daemon.processes.loops import cancel
from formgrove.daemon.rebuild import builder
from formgrove.daemon.rebuild.orders import TaskResult

_LOADED_VERSION = metadata.version("formgrove")
_CHECK_EVERY_SECONDS = 0.2
# Starting a process takes longer than building most sites.
_KEEP_IDLE_SECONDS = 60

_idle: dict[Child[Raw], asyncio.Task[None]] = {}


def run(version: str, key: str, timeout: float, shipment: bytes) -> TaskResult:
    """Build one job on a Dask worker.

    Every version keeps this name and these arguments, so that it can refuse another version's job.
    """
    worker: Any = get_worker()
    # They differ after an upgrade with no restart.
    for found in (_LOADED_VERSION, metadata.version("formgrove")):
        if found != version:
            return "unfit", f"its worker {worker.address} has Formgrove {found}", b""
    building = _build(worker, key, timeout, shipment)
    return asyncio.run_coroutine_threadsafe(building, worker.loop.asyncio_loop).result()


async def _build(worker: Any, key: str, timeout: float, shipment: bytes) -> TaskResult:
    child = _take_child()
    asking = asyncio.create_task(child.ask(Raw(shipment), timeout))
    while not (await asyncio.wait([asking], timeout=_CHECK_EVERY_SECONDS))[0]:
        if not _is_wanted(worker, key):
            await cancel(asking)
            await child.stop()
            raise Reschedule  # Dask runs it elsewhere, or drops it if it was cancelled.
    _idle[child] = asyncio.create_task(_stop_unless_taken(child))
    try:
        return "built", "", bytes(asking.result())
    except (ChildLost, RequestFailed) as error:
        return "failed", f"{error}, on the Dask worker {worker.address}", b""


def _is_wanted(worker: Any, key: str) -> bool:
    task = worker.state.tasks.get(key)
    is_closing = worker.status.name in ("closing", "closed")
    return task is not None and task.state != "cancelled" and not is_closing


def _take_child() -> Child[Raw]:
    if not _idle:
        return Child(builder.__name__, Raw)
    child, stopping = _idle.popitem()
    stopping.cancel()
    return child


async def _stop_unless_taken(child: Child[Raw]) -> None:
    await asyncio.sleep(_KEEP_IDLE_SECONDS)
    del _idle[child]
    await child.stop()
