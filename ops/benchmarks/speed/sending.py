"""Senders that cost little, since they share the machine with the daemon."""

import http.client
import time
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from itertools import islice
from urllib.parse import urlsplit

from ops.benchmarks.daemons import Served

_PAGES_IN_A_POST = 64
_POSTS_AT_ONCE = 3


def call(daemon: Served, path: str, body: bytes | None = None) -> bytes:
    """With a body, it is a POST. Any answer but 200 is an error."""
    with closing(http.client.HTTPConnection(urlsplit(daemon.url).netloc)) as connection:
        connection.request("GET" if body is None else "POST", path, body)
        response = connection.getresponse()
        answer = response.read()
    if response.status != 200:
        raise RuntimeError(f"{path}: {response.status} {answer[:200]!r}")
    return answer


def as_posts(lines: Iterable[bytes], pages: int = _PAGES_IN_A_POST) -> list[bytes]:
    remaining = iter(lines)
    return list(iter(lambda: b"\n".join(islice(remaining, pages)), b""))


def post_all(daemon: Served, posts: Sequence[bytes], status: str = "stored") -> float:
    """Return the pages a second that get `status`, from the first byte sent to the last answer."""
    started = time.perf_counter()
    with ThreadPoolExecutor(_POSTS_AT_ONCE) as senders:
        answers = list(senders.map(lambda post: call(daemon, "/v1/pages", post), posts))
    seconds = time.perf_counter() - started
    return sum(answer.count(b'"status":"%b"' % status.encode()) for answer in answers) / seconds
