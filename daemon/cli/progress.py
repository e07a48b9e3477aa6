"""Progress on standard error: a moving line on a terminal, and a line now and then in a log."""

import io
import sys
import threading
import time
from typing import Self

import click
from tqdm import tqdm

from formgrove.daemon.answers.operations import StoreStatus
from formgrove.daemon.cli.output import printable

_TERMINAL_SECONDS, _LOG_SECONDS = 0.2, 5.0
_OPEN_ENDED = "{desc}, {elapsed}{postfix}"
_MEASURED = "{desc}: {percentage:.0f}% |{bar:20}| {remaining} left{postfix}"
# What a rebuild takes on an ordinary core. It reports no progress of its own.
_SECONDS_TO_START, _SECONDS_TO_ASSIGN, _SECONDS_TO_CLUSTER = 3, 0.002, 0.005
_MOST_CLUSTERED = 5000


class Activity:
    """Shows a title and what `report` was last told, while its block runs."""

    def __init__(self, title: str) -> None:
        self._on_terminal = sys.stderr.isatty()
        file = sys.stderr if self._on_terminal else io.StringIO()
        self._bar = tqdm(desc=title, file=file, leave=False, smoothing=0, bar_format=_OPEN_ENDED)
        self._done = threading.Event()

    def __enter__(self) -> Self:
        threading.Thread(target=self._tick, daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self._done.set()
        self._bar.close()

    def say(self, message: str) -> None:
        """Print a line that stays."""
        tqdm.write(printable(message), sys.stderr)

    def report(self, what: str, done: float = 0, total: float = 0) -> None:
        """Say what is going on. With a `total`, the time left is shown too."""
        self._bar.n, self._bar.total, self._bar.postfix = done, total, what
        self._bar.bar_format = _MEASURED if 0 < done < total else _OPEN_ENDED

    def _tick(self) -> None:
        while not self._done.wait(_TERMINAL_SECONDS if self._on_terminal else _LOG_SECONDS):
            if self._on_terminal:
                self._bar.refresh()
            else:
                click.echo(str(self._bar), err=True)


class RebuildProgress(Activity):
    """Shows a rebuild: first the sources that it waits to have encoded, then its clustering."""

    def __init__(self) -> None:
        super().__init__("Rebuilding")
        self._most_awaited = 0
        self._started = self._clustering_since = time.monotonic()

    def show(self, status: StoreStatus) -> None:
        meaning, now = status.meaning, time.monotonic()
        if meaning.encoder == "fetching":
            self.report(f"fetching and preparing the model {meaning.model}")
        elif meaning.backlog and meaning.encoder != "unavailable":
            most = self._most_awaited = max(self._most_awaited, meaning.backlog)
            self.report(f"{meaning.backlog:,} sources to encode", most - meaning.backlog, most)
        else:
            usual = _SECONDS_TO_START + status.sources * _SECONDS_TO_ASSIGN
            usual += min(status.sources, _MOST_CLUSTERED) * _SECONDS_TO_CLUSTER
            ends_at = self._clustering_since + usual
            self.report("clustering", now - self._started, ends_at - self._started)
            return
        self._clustering_since = now
