"""Which jobs are due, as a table."""

import math
from pathlib import Path

import pytest

from formgrove.daemon.jobs.due import Facts, due
from formgrove.daemon.jobs.stored_facts import BuiltTopics, StoredFacts
from formgrove.daemon.jobs.table import Job
from formgrove.daemon.settings import Recipe, Settings
from formgrove.daemon.store.state import StoreState

BUILT = BuiltTopics(Recipe(), 0, sources=100, page_changes=100, source_changes=100, encoder_id=None)
STATE = StoreState(sources=100, page_changes=100, source_changes=100)
CHANGED = ("the sources have changed", "", 30)
FLOOD = "a pause in arriving pages"


def due_with(kind, now=1, **given):
    """Give any field of the settings, the state or the facts. A hundred sources are built."""

    def of(fields):
        return {name: given.pop(name) for name in [*given] if name in fields}

    settings = Settings(data=Path(), **of(Settings.__dataclass_fields__))
    stored = StoredFacts(STATE, BUILT)._replace(**of(StoredFacts._fields))
    stored = stored._replace(state=STATE._replace(**of(StoreState._fields)))
    return [each for each in due(Facts(settings, stored, **given), now) if each.job.kind == kind]


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ({}, None),
        ({"built": None, "sources": 9}, None),
        ({"built": None, "sources": 10}, ("there are enough sources", "", 30)),
        ({"built": None, "sources": 10, "domains": 11}, None),
        ({"source_changes": 109}, None),
        ({"source_changes": 110}, CHANGED),
        ({"source_changes": 110, "auto_rebuild": False}, None),
        ({"source_changes": 104, "rebuild_growth": 0.01}, None),
        ({"source_changes": 110, "is_flooded": True}, (CHANGED[0], FLOOD, 30)),
        ({"page_changes": 101, "now": 3599}, None),
        ({"page_changes": 101, "now": 3600}, CHANGED),
        ({"page_changes": 101, "now": 3600, "last_ended": {Job("topics"): 9}}, None),
        ({"now": 3600}, None),
        ({"guidance": 1}, ("there is a new edit", "", 30)),
        ({"domains": 3}, ("the settings have changed", "", 30)),
        ({"built": BUILT._replace(recipe=Recipe(3))}, None),
        ({"failed": [Job("topics")]}, ("it failed when last tried", "", 0)),
        (
            {"encoder": "ready", "encoder_id": "new", "has_enough_meanings": True},
            ("the sources have new meanings", "", 30),
        ),
        ({"encoder": "ready", "encoder_id": "new"}, None),
        ({"guidance": 1, "encoder": "fetching"}, ("there is a new edit", "the encoder", 60)),
        (
            {"guidance": 1, "encoder": "ready", "meaning_backlog": 50},
            ("there is a new edit", "the encoder", math.inf),
        ),
        ({"guidance": 1, "encoder": "unavailable"}, ("there is a new edit", "", 30)),
    ],
)
def test_topics(given, expected):
    assert [each[1:] for each in due_with("topics", **given)] == ([expected] if expected else [])


@pytest.mark.parametrize(
    ("kind", "given", "waits"),
    [
        ("sections", {"sites": ["a", "b"], "is_flooded": True}, [FLOOD, FLOOD]),
        ("publish", {"has_unpublished": True}, [""]),
        ("publish", {"has_unpublished": True, "is_building": True}, ["the other rebuilds"]),
        ("encode", {"meaning_backlog": 1, "encoder": "ready", "is_flooded": True}, [FLOOD]),
        ("extract", {"has_outdated_pages": True}, [""]),
        ("changes", {"feeds_are_behind": True}, [""]),
        ("drift", {"drift_has_news": True}, [""]),
        ("probe", {"is_writable": False}, ["a second to pass"]),
        ("sweep", {"now": 3600}, [""]),
        ("check", {"now": 10}, [""]),
        ("retain", {"retain": 86_400}, [""]),
    ],
)
def test_other_jobs_are_due_only_with_a_cause(kind, given, waits):
    assert [each.waits_for for each in due_with(kind, **given)] == waits
    assert not due_with(kind)


def test_endless_drift_starts_three_rebuilds_an_hour():
    starts = []
    for now in range(0, 7200, 10):
        if due_with("topics", now, drift_awaits_rebuild=True, drift_rebuilds=starts):
            starts.append(now)
    assert starts == [0, 60, 120, 3600, 3660, 3720]
