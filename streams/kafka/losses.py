"""Noticing the messages that Kafka's retention dropped before they were read."""

from collections.abc import Iterable
from typing import NamedTuple

from faust.types import Message

from formgrove.streams.kafka.progress import Progress


class Loss(NamedTuple):
    partition: int
    offsets: range


class LossFinder:
    """Compares how far each partition has been read with where it now begins.

    Compaction and transactions leave gaps between offsets too. So a gap is a loss only where the
    partition's beginning has moved into it.
    """

    def __init__(self) -> None:
        self._read_to: dict[int, int] = {}
        self._gaps: list[Loss] = []

    def note_read(self, messages: Iterable[Message]) -> None:
        for message in messages:
            expected = self._read_to.get(message.partition, message.offset)
            if expected < message.offset:
                self._gaps.append(Loss(message.partition, range(expected, message.offset)))
            self._read_to[message.partition] = message.offset + 1

    def find(self, progress: Progress) -> list[Loss]:
        """Return the losses since the last call."""
        gaps, self._gaps = self._gaps, []
        for number, partition in progress.items():
            known = self._read_to.get(number), partition.committed
            read_to = max((at for at in known if at is not None), default=partition.first)
            gaps.append(Loss(number, range(read_to, partition.first)))
            self._read_to[number] = max(read_to, partition.end - partition.lag)
        return [
            Loss(number, lost)
            for number, gap in gaps
            if number in progress
            and (lost := range(gap.start, min(gap.stop, progress[number].first)))
        ]
