"""Which jobs are due, and why. This reads nothing and changes nothing."""

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from formgrove.daemon.answers.operations import EncoderState
from formgrove.daemon.jobs.stored_facts import FEWEST_CHANGES, StoredFacts
from formgrove.daemon.jobs.table import Job
from formgrove.daemon.kinds import JobKind
from formgrove.daemon.settings import Recipe, Settings

DRIFT = "the crawl is drifting"
_FEWEST_SOURCES = 10
_DRIFT_REBUILDS_AN_HOUR, _SECONDS_BETWEEN_DRIFT_REBUILDS = 3, 60
# Finished parts wait this long for slower ones, so that one rebuild is usually one generation.
_PUBLISH_WITHIN_SECONDS = 20


class Facts(NamedTuple):
    """The state of the store and of the daemon. Times are on the clock that gives `now`."""

    settings: Settings
    stored: StoredFacts
    started_at: float = 0
    last_ended: Mapping[Job, float] = {}
    failed: Sequence[Job] = ()
    encoder: EncoderState = "off"
    is_flooded: bool = False
    is_building: bool = False
    has_unpublished: bool = False
    has_unrecorded_problem: bool = False
    is_writable: bool = True
    drift_rebuilds: Sequence[float] = ()


class Due(NamedTuple):
    """A job to run. If it `waits_for` something, it does so for at most `patience` seconds."""

    job: Job
    reason: str
    waits_for: str = ""
    patience: float = 0


def due(facts: Facts, now: float) -> Iterator[Due]:
    """Yield the jobs that are due. Of one kind, those that come first are started first."""
    settings, stored = facts.settings, facts.stored
    for kind, seconds in _intervals(settings).items():
        # What removes old data runs at each start too, as a daemon may be restarted often.
        first = -math.inf if kind in ("retain", "forget", "erase") else facts.started_at
        if now - facts.last_ended.get(Job(kind), first) >= seconds:
            yield Due(Job(kind), f"every {seconds:,.0f} s")
    if facts.has_unpublished:
        waits_for = "the other rebuilds" if facts.is_building else ""
        yield Due(Job("publish"), "a rebuild has ended", waits_for, _PUBLISH_WITHIN_SECONDS)
    if not facts.is_writable:
        yield Due(Job("probe"), "writes are failing", "a second to pass", 1)
    if facts.has_unrecorded_problem:
        yield Due(Job("note"), "a problem has come or gone")
    if stored.feeds_are_behind:
        yield Due(Job("changes"), "pages or sources have changed")
    if stored.drift_has_news:
        yield Due(Job("drift"), "sources are new, or an alarm is on")
    if stored.has_unmeasured_crawl:
        yield Due(Job("harvest"), "a crawl has new pages", "a moment to pass", 1)
    if stored.has_outdated_pages:
        yield Due(Job("extract"), "pages are queued")
    flood = "a pause in arriving pages" if facts.is_flooded else ""
    if stored.state.meaning_backlog and facts.encoder == "ready":
        yield Due(Job("encode"), "sources await their meanings", flood, 5)
    if settings.auto_rebuild:
        # A flood would soon outdate any rebuild, and one would slow it by a tenth or more.
        yield from _rebuilds(facts, now, flood, 30)


def _intervals(settings: Settings) -> dict[JobKind, float]:
    intervals: dict[JobKind, float] = {"log": 1, "check": 10, "erase": 120, "forget": 3600}
    if settings.auto_rebuild:
        intervals["sweep"] = settings.rebuild_every
    if settings.encoder_model:
        intervals["index"] = 5
    if settings.features_topic:
        intervals["receive"] = 5
    if settings.taxonomy:
        intervals["taxonomy"] = 2
    if settings.retain:
        intervals["retain"] = min(max(settings.retain / 10, 1), 3600)
    return intervals


def _rebuilds(facts: Facts, now: float, waits_for: str, patience: float) -> Iterator[Due]:
    for job in facts.failed:
        if job.kind in ("topics", "sections"):
            yield Due(job, "it failed when last tried")
    for site in facts.stored.sites:
        yield Due(Job("sections", site), "the site has changed", waits_for, patience)
    age = now - facts.last_ended.get(Job("topics"), facts.started_at)
    is_old = age >= facts.settings.rebuild_every
    reason = _why_topics_are_due(facts, 0 if is_old else facts.settings.rebuild_growth)
    if not reason and facts.stored.drift_awaits_rebuild:
        recent = [now - start for start in facts.drift_rebuilds if now - start < 3600]
        is_soon = min(recent, default=math.inf) < _SECONDS_BETWEEN_DRIFT_REBUILDS
        reason = "" if is_soon or len(recent) >= _DRIFT_REBUILDS_AN_HOUR else DRIFT
    is_encoding = facts.encoder == "ready" and facts.stored.state.meaning_backlog
    if is_encoding or facts.encoder in ("starting", "fetching"):
        # Topics that were found by words would soon be replaced.
        lacks_meanings = is_encoding and not facts.stored.has_enough_meanings
        waits_for, patience = "the encoder", math.inf if lacks_meanings else 60
    if reason:
        yield Due(Job("topics"), reason, waits_for, patience)


def _why_topics_are_due(facts: Facts, growth: float) -> str:
    """Say why the topics need a rebuild, or return "" if they don't.

    `growth` is the share of the sources that must have changed. With 0, any change will do.
    """
    state, built, recipe = facts.stored.state, facts.stored.built, Recipe.of(facts.settings)
    by_meaning = facts.encoder != "off" and facts.stored.has_enough_meanings
    if state.sources < (recipe.n_domains or 1):
        return ""
    if built is None:
        has_enough = not growth or state.sources >= (recipe.n_domains or _FEWEST_SOURCES)
        return "there are enough sources" if has_enough else ""
    # A restart with no settings serves what is there, whatever settings built it.
    if recipe not in (Recipe(), built.recipe):
        return "the settings have changed"
    if state.guidance > built.guidance:
        return "there is a new edit"
    if by_meaning and built.encoder_id != state.encoder_id:
        return "the sources have new meanings"
    newly_encoded = state.meanings - built.sources if by_meaning else 0
    if growth:
        changes = max(state.source_changes - built.source_changes, newly_encoded)
        has_changed = changes >= max(FEWEST_CHANGES, growth * built.sources)
    else:
        has_changed = state.page_changes > built.page_changes or newly_encoded > 0
    return "the sources have changed" if has_changed else ""
