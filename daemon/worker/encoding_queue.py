"""Which of the forms that a worker has published are worth encoding."""

from typing import NamedTuple

from formgrove.daemon.inlets.features.messages import Page
from formgrove.daemon.inlets.features.recent import Recent

_REMEMBERED_BYTES = 48 * 1024 * 1024
_QUEUED_BYTES = 48 * 1024 * 1024


class QueuedForm(NamedTuple):
    url: str
    features: bytes
    rank: int


class _FrontPage(NamedTuple):
    url: str
    page_digest: int
    passages_digest: int | None
    """Of what was last encoded at this URL."""


class EncodingQueue:
    """The forms whose page is, as far as this worker knows, a new or changed front page.

    A source's meaning comes from its front page, the one with the shortest URL. The newest form is
    taken first, because the daemon's own encoder starts from the oldest. When the queue is full,
    the oldest are left to the daemon.
    """

    def __init__(self) -> None:
        self._fronts = Recent[_FrontPage](_REMEMBERED_BYTES, lambda front: len(front.url))
        self._queued = Recent[QueuedForm](_QUEUED_BYTES, lambda f: len(f.url) + len(f.features))

    def __len__(self) -> int:
        return len(self._queued)

    def offer(self, url: str, page: Page) -> None:
        """Queue those of the page's forms that need it. This decodes nothing, so it is quick."""
        for rank, form in enumerate(page.forms):
            key = form.addressed_key if form.addressed_key in self._fronts else form.key
            known = front = self._fronts.get(key)
            if front is None or (len(url), url) < (len(front.url), front.url):
                front = _FrontPage(url, page.digest, None)
            elif url == front.url:
                front = front._replace(page_digest=page.digest)
            self._fronts.put(key, front)
            if front != known:
                self._queued.put(key, QueuedForm(url, page.features, rank))

    def take(self) -> tuple[str, QueuedForm]:
        """Return the newest form, with its key."""
        return self._queued.pop_newest()

    def note_passages(self, key: str, url: str, digest: int) -> bool:
        """Remember a taken form's passages. Return whether they need encoding."""
        front = self._fronts.get(key)
        if front is None:
            return True
        if front.url != url or front.passages_digest == digest:
            return False
        self._fronts.put(key, front._replace(passages_digest=digest))
        return True
