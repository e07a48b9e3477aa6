"""Answers on running the daemon: its status, rebuilds, deletions and dead letters."""

from typing import Literal, TypeAlias

from msgspec import Struct, field

from formgrove.daemon.kinds import JobKind

EncoderState: TypeAlias = Literal["off", "starting", "fetching", "ready", "unavailable"]


class Deletion(Struct):
    deleted: int


class DeadLetter(Struct):
    """A rejected record. It is `replayable` if its bytes were kept."""

    id: int
    received_at: str
    inlet: str
    position: str
    url: str | None
    reason: str
    replayable: bool


class DeadLetterDetail(DeadLetter):
    """In `record`, a byte that is not UTF-8 shows as an escape."""

    record: str


class DeadLetterList(Struct):
    """`dropped` counts those that have ever gone to make room."""

    dead_letters: list[DeadLetter]
    total: int
    dropped: int
    next_cursor: str | None


class Replay(Struct):
    accepted: int = 0
    rejected: int = 0


class Recovery(Struct):
    """What a recovered store holds. `damaged_tables` says what each lost, if anything.

    `unnamed_pages` counts further lost pages, of which even the URL is gone.
    """

    pages: int
    sources: int
    lost_pages: list[str]
    damaged_tables: dict[str, str]
    unnamed_pages: int = 0


class RebuildAnswer(Struct):
    """`generation` is the one now serving. `notes` says what could not be built, and why."""

    generation: int
    rebuilding: bool
    notes: list[str]


class MeaningStatus(Struct):
    """`in_use` says whether the serving domains rest on the stored meanings."""

    encoder: EncoderState = "off"
    model: str | None = None
    backlog: int = 0
    in_use: bool = False


class Reextraction(Struct):
    """Pages that await a new reading: from their stored HTML, or else at their next fetch."""

    queued: int = 0
    awaiting_fetch: int = 0


class WithheldPages(Struct):
    """Counts of a site's URLs whose latest fetch gave something other than the page.

    `refused` is an HTTP status of 403 or 429. With `bot_check`, it shows a site that blocks the
    crawler.
    """

    site: str
    bot_check: int = 0
    refused: int = 0
    truncated: int = 0
    post_reply: int = 0
    outage: int = 0


class JobStatus(Struct):
    """A background job that is running, or else `waits_for` something. `reason` says why it is due.

    `seconds` counts from its start, or until then from when it fell due.
    """

    kind: JobKind
    subject: str
    description: str
    reason: str
    waits_for: str | None
    seconds: float


class StoreStatus(Struct, kw_only=True):
    """`traps` names up to 100 sites that have more forms than a site may have sources.

    `withheld` has the 20 sites with most URLs for each cause, those that block the crawler first.
    `jobs` has up to 20 of each kind.
    """

    pages: int
    sites: int
    sources: int
    domains: int
    unassigned: int
    generation: int
    built_at: str | None
    meaning: MeaningStatus = field(default_factory=MeaningStatus)
    rebuilding: bool = False
    problems: list[str] = []
    traps: list[str] = []
    withheld: list[WithheldPages] = []
    reextraction: Reextraction = field(default_factory=Reextraction)
    dormant_edits: int = 0
    jobs: list[JobStatus] = []


class Health(Struct):
    ok: bool
    problems: list[str]


class Error(Struct):
    error: str
