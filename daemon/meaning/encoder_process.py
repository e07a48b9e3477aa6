"""Keeping the encoding process running, and asking it for meanings."""

import asyncio
import logging
from collections.abc import Awaitable, Callable

from formgrove.daemon.answers.operations import EncoderState
from formgrove.daemon.errors import Unavailable, UserError
from formgrove.daemon.meaning import encoding
from formgrove.daemon.meaning.encoding import Encode, Load, Reply
from formgrove.daemon.processes.children import Child, ChildLost, RequestFailed

logger = logging.getLogger(__name__)

# Far beyond what each step needs. They only free the daemon from a process that hangs.
_FETCH_SECONDS = 3 * 3600
_ANSWER_SECONDS = 300
_FIRST_RETRY_SECONDS, _LONGEST_RETRY_SECONDS = 2, 300
_POLL_SECONDS = 0.02


class EncoderProcess:
    """Loads `model` without holding anything up, and keeps trying while it can't be had.

    With no `model` its state is "off". `on_load` is awaited with the model's id, before it is used.
    `consequence` opens the message that says why there is no model.
    """

    def __init__(
        self,
        model: str | None,
        on_load: Callable[[str], Awaitable[None]],
        consequence: str = "working by words alone",
    ) -> None:
        self.model = model
        self.state: EncoderState = "starting" if model else "off"
        self.id: str | None = None
        self.problem: str | None = None
        """Why the state is "unavailable". It stays so during further tries."""
        self._on_load = on_load
        self._consequence = consequence
        self._child = Child(encoding.__name__, Reply)
        self._in_turn = asyncio.Lock()

    @property
    def is_working(self) -> bool:
        """Whether meanings are coming, now or once the model has loaded."""
        return self.state not in ("off", "unavailable")

    async def run(self) -> None:
        """Keep the model loaded until cancelled, if there is one."""
        if not self.model:
            return
        pause = _FIRST_RETRY_SECONDS
        try:
            while True:
                try:
                    await self._load(self.model)
                except (ChildLost, RequestFailed, Unavailable, OSError) as error:
                    self._fail(str(error))
                    pause = min(2 * pause, _LONGEST_RETRY_SECONDS)
                else:
                    await self._child.wait_for_exit()
                    self._fail("the encoder's process has ended")
                    pause = _FIRST_RETRY_SECONDS
                await self._stop_child()
                await asyncio.sleep(pause)
        finally:
            # No request is answered after this, and the child's end is not logged as a fault.
            self.state = "unavailable"
            await self._stop_child()

    async def encode(self, passages: list[str]) -> bytes:
        """Return the meaning of these passages together. Raises as `encode_each` does."""
        [meaning] = await self.encode_each([passages])
        return meaning

    async def encode_each(self, passages: list[list[str]]) -> list[bytes]:
        """Return a meaning for each list. Requests are answered in turn, so keep each short.

        Raises a UserError that says why, if the model is not loaded and not about to be.
        """
        while self.state == "starting":
            await asyncio.sleep(_POLL_SECONDS)
        # Abandoning a request would end the process.
        asking = asyncio.create_task(self._ask(passages))
        asking.add_done_callback(lambda done: done.cancelled() or done.exception())
        return await asyncio.shield(asking)

    async def _ask(self, passages: list[list[str]]) -> list[bytes]:
        async with self._in_turn:
            if self.state == "off":
                raise UserError("this daemon runs no model; start it without --model none")
            if self.state == "ready":
                try:
                    return (await self._child.ask(Encode(passages), _ANSWER_SECONDS)).meanings
                except (ChildLost, RequestFailed) as error:
                    self._fail(f"the encoder {error}")
                    await self._child.stop()
            raise Unavailable(self.problem or f"the model {self.model} is still being fetched")

    async def _stop_child(self) -> None:
        """A request in progress must fail first, as only one task can read from the child."""
        self._child.kill()
        async with self._in_turn:
            await self._child.stop()

    async def _load(self, model: str) -> None:
        reply = await self._child.ask(Load(model, may_fetch=False), _ANSWER_SECONDS)
        if reply.encoder_id is None:
            if self.state == "starting":
                self.state = "fetching"
                logger.info("fetching and preparing the model %s", model)
            await self._child.ask(Load(model, may_fetch=True), _FETCH_SECONDS)
            await self._child.stop()  # Preparing took memory that a fresh process won't.
            reply = await self._child.ask(Load(model, may_fetch=True), _ANSWER_SECONDS)
        assert reply.encoder_id
        await self._on_load(reply.encoder_id)
        self.id, self.state, self.problem = reply.encoder_id, "ready", None
        logger.info("the model %s is ready", model)

    def _fail(self, cause: str) -> None:
        problem = f"{self._consequence}, and trying again: {cause}"
        if self.state != "unavailable":
            logger.warning(problem)
        self.state, self.problem = "unavailable", problem
