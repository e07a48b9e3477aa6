"""Progress on standard error: a moving line on a terminal, and a line now and then in a log."""

import sys
import threading
import time
from typing import Self

import click

from formgrove.daemon.answers.operations import StoreStatus
from formgrove.daemon.cli.output import printable

_TERMINAL_SECONDS = 0.2
_LOG_SECONDS = 5.0
_CLEAR_LINE = "\r\x1b[K"
# What a rebuild takes on an ordinary core. It reports no progress of its own.
_SECONDS_TO_START, _SECONDS_TO_ASSIGN, _SECONDS_TO_CLUSTER = 3, 0.002, 0.005
_MOST_CLUSTERED = 5000


class Activity:
    """Shows a title, the time taken and `detail` while its block runs."""

    def __init__(self, title: str) -> None:
        self.detail = ""
        self._title = title
        self._first_report: tuple[float, float] | None = None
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

    def report(self, done: float, total: float, what: str) -> None:
        """Show what has been done, and the time left at the pace since the first report."""
        now = time.monotonic()
        started, done_then = self._first_report = self._first_report or (now, done)
        self.detail = f"({what})"
        if done_then < done < total:
            seconds = (now - started) * (total - done) / (done - done_then)
            self.detail = f"({what}, {time_left(seconds)})"

    def _tick(self) -> None:
        started = time.monotonic()
        while not self._done.wait(_TERMINAL_SECONDS if self._on_terminal else _LOG_SECONDS):
            line = f"{self._title}, {time.monotonic() - started:.0f} s {self.detail}".rstrip()
            click.echo(_CLEAR_LINE * self._on_terminal + line, err=True, nl=not self._on_terminal)


def time_left(seconds: float) -> str:
    return f"about {seconds:.0f} s left" if seconds < 120 else f"about {seconds / 60:.0f} min left"


class RebuildProgress(Activity):
    """Shows a rebuild: first the sources that it waits to have encoded, then its clustering."""

    def __init__(self) -> None:
        super().__init__("Rebuilding")
        self._most_awaited = 0
        self._clustering_since = time.monotonic()

    def show(self, status: StoreStatus) -> None:
        meaning = status.meaning
        if meaning.encoder == "fetching":
            self.detail = f"(fetching and preparing the model {meaning.model})"
        elif meaning.backlog and meaning.encoder != "unavailable":
            most = self._most_awaited = max(self._most_awaited, meaning.backlog)
            self.report(-meaning.backlog, 0, f"{meaning.backlog:,} of {most:,} sources to encode")
        else:
            usual = _SECONDS_TO_START + status.sources * _SECONDS_TO_ASSIGN
            usual += min(status.sources, _MOST_CLUSTERED) * _SECONDS_TO_CLUSTER
            left = usual - (time.monotonic() - self._clustering_since)
            self.detail = f"(clustering, {time_left(left)})" if left > 0 else "(finishing)"
            return
        self._clustering_since = time.monotonic()
