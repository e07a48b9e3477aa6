"""Every kind of background job, and how the runner paces it. `due.py` says when each is due."""

from typing import NamedTuple

from formgrove.daemon.kinds import JobKind


class Job(NamedTuple):
    kind: JobKind
    subject: str = ""
    """For sections, the site."""

    def __str__(self) -> str:
        return f"{KINDS[self.kind].does} {self.subject}".rstrip()


class Pace(NamedTuple):
    does: str
    rest: float = 0
    """Seconds that it waits for each second of its work, beyond the first, unless asked for."""
    retry: float = 5
    """Seconds that it waits after a failure."""
    slots: int = 1
    """How many subjects may be worked on at once."""


KINDS: dict[JobKind, Pace] = {
    "topics": Pace("rebuilding the domains", rest=3, retry=300),
    # With two at once, a huge site holds up no other.
    "sections": Pace("rebuilding the site", rest=3, retry=300, slots=2),
    "publish": Pace("publishing what was rebuilt"),
    "sweep": Pace("looking for sites that have changed at all"),
    "encode": Pace("encoding sources"),
    "receive": Pace("storing workers' meanings"),
    "index": Pace("loading meanings for searches"),
    "extract": Pace("extracting stored pages again"),
    # In a lasting flood the detector gets 2% of a core, and so reads a sample.
    "drift": Pace("looking for drift", rest=50),
    "harvest": Pace("measuring the crawls' harvests", rest=20),
    "changes": Pace("entering changes in the feeds"),
    "forget": Pace("dropping the feeds' old removals"),
    "taxonomy": Pace("reading the taxonomy"),
    "retain": Pace("ageing out pages"),
    "erase": Pace("erasing deleted text"),
    "check": Pace("looking for damage", rest=200),
    "log": Pace("measuring the write-ahead log"),
    "probe": Pace("trying a write", retry=1),
    "note": Pace("recording problems in the store"),
}
