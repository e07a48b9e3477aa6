"""The process that reads snapshots and submits them to Dask, so that the daemon does neither.

When it ends, however it ends, the scheduler cancels and forgets its tasks.
"""

import logging
import operator
import pkgutil
import threading
import time
import traceback
import warnings
from concurrent.futures import CancelledError
from importlib import metadata
from typing import Any

import dask.config
from dask.task_spec import Task
from dask.utils import parse_timedelta
from distributed import Client, KilledWorker
from msgspec import Struct

from formgrove.daemon.processes.children import answer_requests, lower_priority
from formgrove.daemon.rebuild.builder import pack
from formgrove.daemon.rebuild.orders import Order, Outcome, Progress, Round, TaskResult

# Sent by name and looked up on the worker, so that the scheduler needs no Formgrove.
_TASK = "formgrove.daemon.rebuild.dask_task:run"
_VERSION = metadata.version("formgrove")
_LONGEST_WAIT_SECONDS = 0.05
_COUNT_WORKERS_EVERY_SECONDS = 0.5


class _Outage(Exception):
    pass


class _Submitted(Struct):
    order: Order
    future: Any
    deadline: float


class Submitter:
    """Holds the Dask client. In each round it submits new jobs and collects finished ones."""

    def __init__(self) -> None:
        self._client: Any = None
        self._patience = 0.0
        self._open: dict[str, _Submitted] = {}
        self._finished = threading.Event()
        self._threads = 0
        self._counted_at = self._had_workers_at = 0.0

    def answer(self, request: Round) -> Progress:
        outcomes: list[Outcome] = []
        try:
            if self._client is None:
                self._connect(request.address)
            self._count_threads()
            outcomes += filter(None, map(self._submit, request.orders))
            if not request.orders:
                self._finished.wait(_LONGEST_WAIT_SECONDS)
            self._finished.clear()
            outcomes += filter(None, map(self._collect, list(self._open)))
        except _Outage as outage:
            return Progress(0, outcomes, str(outage))
        except (OSError, CancelledError):
            return Progress(0, outcomes, "its scheduler stopped answering, or was restarted")
        return Progress(self._threads, outcomes)

    def _connect(self, address: str) -> None:
        try:
            self._patience = parse_timedelta(dask.config.get("distributed.comm.timeouts.connect"))
            self._client = Client(address, name="formgrove")  # type: ignore[no-untyped-call]
        except Exception as error:  # Faults in the TLS configuration come as many types.
            cause = " ".join(str(error.__cause__ or error).split()) or "it gave no answer"
            raise _Outage(f"can't connect to its scheduler: {cause}") from error
        self._had_workers_at = time.monotonic()

    def _count_threads(self) -> None:
        if self._client.status != "running":
            raise ConnectionError
        if time.monotonic() < self._counted_at + _COUNT_WORKERS_EVERY_SECONDS:
            return
        self._threads = sum(self._client.nthreads(callback_timeout=self._patience).values())
        self._counted_at = time.monotonic()
        if self._threads:
            self._had_workers_at = self._counted_at
        elif self._counted_at > self._had_workers_at + self._patience:
            raise _Outage(f"it has had no workers for {self._patience:g} seconds")

    def _submit(self, order: Order) -> Outcome | None:
        try:
            shipment = pack(order.job)
        except Exception as error:
            traceback.print_exc()
            return Outcome(order.key, f"its snapshot can't be read: {error!r}")
        if self._client.status != "running":
            raise ConnectionError
        # Unlike scattered data, an argument outlives a worker, so Dask can run the task again.
        task = Task(None, pkgutil.resolve_name, _TASK)
        arguments = (_VERSION, order.key, order.timeout, shipment)
        future = self._client.submit(operator.call, task, *arguments, key=order.key)
        future.add_done_callback(lambda _: self._finished.set())
        self._open[order.key] = _Submitted(order, future, time.monotonic() + order.timeout)
        return None

    def _collect(self, key: str) -> Outcome | None:
        task = self._open[key]
        if task.future.done():
            outcome = self._outcome_of(key, task.future)
        elif time.monotonic() > task.deadline:
            limit = f"took longer than the limit of {task.order.timeout:g} seconds"
            outcome = Outcome(key, f"{limit} on the Dask cluster")
        else:
            return None
        self._open.pop(key).future.release()
        return outcome

    def _outcome_of(self, key: str, future: Any) -> Outcome:
        error = future.exception(self._patience) if future.status == "error" else None
        if isinstance(error, KilledWorker):
            last = error.last_worker.address
            return Outcome(key, f"each Dask worker that ran it died, the last being {last}")
        if isinstance(error, ImportError):
            raise _Outage(f"{self._worker_without_formgrove()} can't load Formgrove: {error}")
        if error:
            return Outcome(key, f"internal error on a Dask worker: {error!r}")
        result: TaskResult = future.result(self._patience)
        ending, cause, built = result
        if ending == "unfit":
            raise _Outage(f"{cause}; install {_VERSION} there, and restart it")
        return Outcome(key, cause, built)

    def _worker_without_formgrove(self) -> str:
        found = self._client.run(pkgutil.resolve_name, _TASK, on_error="return")
        lacking = (f"its worker {at}" for at, task in found.items() if isinstance(task, Exception))
        return next(lacking, "one of its workers")


if __name__ == "__main__":
    lower_priority()
    # Dask would fill the daemon's log with tracebacks of what is reported here in one line.
    logging.disable()
    warnings.simplefilter("ignore")
    answer_requests(Round, Submitter().answer)
