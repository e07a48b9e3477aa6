"""Child processes that answer requests: length-prefixed MessagePack over their standard streams.

A pool from the standard library breaks as a whole when one child dies, and can't stop one that
hangs. Here a failure costs one request.
"""

import asyncio
import contextlib
import os
import signal
import sys
import threading
import time
import traceback
from collections.abc import Callable
from pathlib import Path
from typing import Generic, TypeVar

import msgspec

Request = TypeVar("Request")
Reply = TypeVar("Reply")

_HEADER_BYTES = 8
_ONE_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1", "MKL_NUM_THREADS": "1"}
# Imports on a cold disk are slow, and must not count against the first request.
_START_SECONDS = 120
# Against a busy process this gets a quarter of a core, so a rebuild ends under any load.
_NICENESS = 5
_NICENESS_TRIES = 50


class RequestFailed(Exception):
    """The child could not answer this request, and can take the next."""


class ChildLost(Exception):
    """The child died or was killed. Its unanswered requests must be sent again."""


class Child(Generic[Reply]):
    """The parent's end. It takes one request at a time."""

    def __init__(self, module: str, reply_type: type[Reply]) -> None:
        self._module = module
        self._decoder = msgspec.msgpack.Decoder(reply_type)
        self._process: asyncio.subprocess.Process | None = None

    async def start(self) -> None:
        """Start the process, unless it is running."""
        if self._process and self._process.returncode is None:
            return
        self._process = await asyncio.create_subprocess_exec(
            *(sys.executable, "-P", "-m", self._module, str(os.getpid())),
            stdin=asyncio.subprocess.PIPE,
            stdout=asyncio.subprocess.PIPE,
            env=os.environ | _ONE_THREAD,
            limit=1 << 22,
            pipesize=1 << 19,  # Most pages are larger than the default.
            start_new_session=True,  # Ctrl-C is for the parent, which drains first.
        )
        await self._read(_START_SECONDS)

    async def ask(self, request: object, timeout: float) -> Reply:
        """Return the answer to a request, starting the process first if need be."""
        await self.start()
        assert self._process and self._process.stdin
        if not self._process.stdin.is_closing():
            self._process.stdin.write(_frame(request))
        failure, reply = await self._read(timeout)
        if failure:
            raise RequestFailed(failure)
        try:
            return self._decoder.decode(reply)
        except msgspec.DecodeError as error:
            raise RequestFailed(f"internal error: {error!r}") from error

    async def wait_for_exit(self) -> None:
        """Return once the process has ended, or has been stopped."""
        if self._process:
            await self._process.wait()

    def kill(self) -> None:
        """End the process. A task that awaits its reply gets `ChildLost`."""
        if self._process:
            with contextlib.suppress(ProcessLookupError):
                self._process.kill()

    async def stop(self) -> None:
        """End the process and wait for it, even if cancelled. No other task may await a reply."""
        self.kill()
        process, self._process = self._process, None
        if process:
            try:
                await process.communicate()
            except asyncio.CancelledError:
                # The end is a moment away, and the event loop must not close before it comes.
                await process.communicate()
                raise

    async def _read(self, timeout: float) -> tuple[str, msgspec.Raw]:
        assert self._process and self._process.stdout
        try:
            async with asyncio.timeout(timeout):
                header = await self._process.stdout.readexactly(_HEADER_BYTES)
                body = await self._process.stdout.readexactly(int.from_bytes(header))
        except asyncio.CancelledError:
            await self.stop()  # Or this answer would be taken for the next request's.
            raise
        except TimeoutError:
            await self.stop()
            raise ChildLost(f"took longer than the limit of {timeout:g} seconds") from None
        except asyncio.IncompleteReadError:
            status = await self._process.wait()
            await self.stop()
            raise ChildLost(f"crashed its process (exit status {status})") from None
        return msgspec.msgpack.decode(body, type=tuple[str, msgspec.Raw])


def answer_requests(request_type: type[Request], answer: Callable[[Request], object]) -> None:
    """The child's end. A ValueError is the request's fault, and needs no traceback."""
    # A service manager signals every process, and the parent still needs this one to drain.
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    threading.Thread(target=_exit_when_orphaned, args=[int(sys.argv[1])], daemon=True).start()
    requests, replies = sys.stdin.buffer, os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # A library's stray print must not land among the replies.
    reply = _frame(("", None))
    while True:
        replies.write(reply)
        replies.flush()
        size = int.from_bytes(requests.read(_HEADER_BYTES))
        if not size or len(request := requests.read(size)) < size:
            return
        try:
            reply = _frame(("", answer(msgspec.msgpack.decode(request, type=request_type))))
        except ValueError as error:
            reply = _frame((str(error) or repr(error), None))
        except Exception as error:
            traceback.print_exc()
            reply = _frame((f"internal error: {error!r}", None))


def lower_priority(by: int = _NICENESS) -> None:
    """In a child, let ingestion and queries have the processor first."""
    niceness = os.nice(by)
    # Linux shares the processor among sessions first, and a process's niceness counts only
    # within its own. Each child is alone in its session, so that must be made nice too.
    if os.getsid(0) != os.getpid():
        return
    with contextlib.suppress(OSError):  # No autogroups here, or none that may be changed.
        for _ in range(_NICENESS_TRIES):
            try:
                Path("/proc/self/autogroup").write_text(str(niceness))
                return
            except BlockingIOError:  # The kernel takes ten such writes a second, from everyone.
                time.sleep(0.1)


def _frame(message: object) -> bytes:
    body = msgspec.msgpack.encode(message)
    return len(body).to_bytes(_HEADER_BYTES) + body


def _exit_when_orphaned(parent: int) -> None:
    while os.getppid() == parent:
        time.sleep(0.2)
    os._exit(1)
