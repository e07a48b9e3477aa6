"""Progress on standard error: a moving line on a terminal, and a line now and then in a log."""

import sys
import threading
import time
from typing import Self

import click

from formgrove.daemon.cli.output import printable

_TERMINAL_SECONDS = 0.2
_LOG_SECONDS = 5.0
_CLEAR_LINE = "\r\x1b[K"


class Activity:
    """Shows a title, the time taken and `detail` while its block runs."""

    def __init__(self, title: str) -> None:
        self.detail = ""
        self._title = title
        self._on_terminal = sys.stderr.isatty()
        self._done = threading.Event()
        self._ticker = threading.Thread(target=self._tick, daemon=True)

    def __enter__(self) -> Self:
        self._ticker.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._done.set()
        self._ticker.join()
        click.echo(_CLEAR_LINE * self._on_terminal, err=True, nl=False)

    def say(self, message: str) -> None:
        """Print a line that stays."""
        click.echo(_CLEAR_LINE * self._on_terminal + printable(message), err=True)

    def _tick(self) -> None:
        started = time.monotonic()
        while not self._done.wait(_TERMINAL_SECONDS if self._on_terminal else _LOG_SECONDS):
            line = f"{self._title}, {time.monotonic() - started:.0f} s {self.detail}".rstrip()
            click.echo(_CLEAR_LINE * self._on_terminal + line, err=True, nl=not self._on_terminal)
