"""Which gaps in a partition's offsets are messages that retention dropped."""

from types import SimpleNamespace

from formgrove.streams.kafka.losses import LossFinder
from formgrove.streams.kafka.progress import PartitionProgress


def lost(finder, *, read=(), committed=None, first=0, end=100):
    finder.note_read(SimpleNamespace(partition=0, offset=offset) for offset in read)
    progress = PartitionProgress(committed, end - max(committed or 0, first), first, end)
    return [offsets for _, offsets in finder.find({0: progress})]


def test_a_new_group_has_lost_nothing_until_the_start_moves_and_each_loss_counts_once():
    finder = LossFinder()
    assert lost(finder, first=10) == []
    assert lost(finder, first=15) == [range(10, 15)]
    assert lost(finder, first=15) == []


def test_a_loss_is_found_though_the_reader_has_already_committed_past_it():
    assert lost(LossFinder(), read=[4, 30, 31], committed=32, first=30) == [range(5, 30)]


def test_compaction_and_messages_read_but_uncommitted_are_no_loss():
    finder = LossFinder()
    assert lost(finder, read=[0, 9, 20], committed=1) == []
    assert lost(finder, committed=1, first=21) == []
