"""One load of files: their records, the progress so far, and the account at the end."""

import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import get_args

import click

from formgrove.daemon.answers.assignments import Result, Status
from formgrove.daemon.cli.output import printable
from formgrove.daemon.cli.progress import Activity
from formgrove.daemon.cli.sending import in_batches
from formgrove.daemon.errors import UserError
from formgrove.streams import CrawlRecord, FieldMapping, Record, list_files, read_files, read_stream

_STANDARD_INPUT = Path("-")
_REASONS_SHOWN = 8


class Load:
    def __init__(self, paths: Sequence[Path], fields: FieldMapping | None = None) -> None:
        if not paths and sys.stdin.isatty():
            raise UserError("name the files to read, or pipe records in")
        self.activity = Activity("Reading")
        self._paths = paths or [_STANDARD_INPUT]
        self._fields = fields
        files = list_files(path for path in self._paths if path != _STANDARD_INPUT)
        self._total_bytes = sum(file.stat().st_size for file in files)
        self._read_bytes = 0
        self._statuses = Counter(dict.fromkeys(get_args(Status), 0))
        self._reasons: Counter[tuple[str, str]] = Counter()

    def batches(self) -> Iterator[list[Record]]:
        return in_batches(self._records())

    def note(self, records: Sequence[Record], results: Sequence[Result]) -> None:
        for record, result in zip(records, results, strict=True):
            self._statuses[result.status] += 1
            if result.status == "rejected":
                self.activity.say(f"{record.position}: rejected: {result.reason}")
            elif result.reason:
                self._reasons[result.status, result.reason.partition(": ")[0]] += 1
            if isinstance(record, CrawlRecord) and record.warning:
                self.activity.say(f"{record.position}: warning: {record.warning}")
        done = f"{self._statuses.total():,} records"
        self.activity.report(done, self._read_bytes, self._total_bytes)

    @property
    def counts(self) -> dict[str, int]:
        return {"records": self._statuses.total(), **self._statuses}

    def print_account(self) -> None:
        counts = ", ".join(f"{count:,} {status}" for status, count in self._statuses.items())
        click.echo(f"{self._statuses.total():,} records: {counts}")
        for (status, reason), count in self._reasons.most_common(_REASONS_SHOWN):
            click.echo(f"  {count:,} {status}: {printable(reason)}")

    def require_a_readable_record(self) -> None:
        if not self._statuses.total():
            raise UserError("the input holds no records")
        if self._statuses["rejected"] == self._statuses.total():
            raise UserError("every record was rejected")

    def _records(self) -> Iterator[Record]:
        for path in self._paths:
            if path == _STANDARD_INPUT:
                # A reader of its own, since Python aborts if a thread holds sys.stdin at exit.
                with open(sys.stdin.fileno(), "rb", closefd=False) as stream:
                    yield from read_stream(stream, "standard input", fields=self._fields)
            else:
                yield from read_files([path], self._count_bytes, fields=self._fields)

    def _count_bytes(self, count: int) -> None:
        self._read_bytes += count
