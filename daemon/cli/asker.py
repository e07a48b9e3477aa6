"""Putting one question to a daemon, or to a store."""

import functools
import pkgutil
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, TypeVar, cast
from urllib.parse import quote

from formgrove.daemon.cli import options
from formgrove.daemon.cli.config import outranks
from formgrove.daemon.client.http import Client
from formgrove.daemon.client.paging import P, in_parts
from formgrove.daemon.errors import UserError

T = TypeVar("T")


class Asker:
    """Puts a question to a daemon by its route, or to a store by the query behind that route."""

    def __init__(self, client: Client, data: Path | None) -> None:
        self.client = client
        self.data = data

    def ask(self, path: str, query: str, answer: type[T], *in_path: object, **named: Any) -> T:
        """`in_path` fills the path's `{}`, and is also the query's first argument."""
        try:
            "".join(map(str, [*in_path, *named.values()])).encode()
        except UnicodeEncodeError as error:
            raise UserError(f"{error.object!a} is not UTF-8; percent-encode it") from None
        if self.data:
            from formgrove.daemon.store.file.opening import open_snapshot

            function = pkgutil.resolve_name(f"formgrove.daemon.queries.{query}")
            with open_snapshot(self.data) as db:
                return cast(T, function(db, *in_path, **named))
        path = path.format(*(quote(str(value), safe="") for value in in_path))
        return self.client.call("GET", path, answer, named)

    def ask_in_parts(self, path: str, query: str, answer: type[P], **named: Any) -> Iterator[P]:
        """Read a list to its end. Each part is a read of its own, and holds no snapshot open."""
        return in_parts(functools.partial(self.ask, path, query, answer, **named))


def with_asker(command: Callable[..., None]) -> Callable[..., None]:
    @options.daemon_or_store
    @options.as_json
    @functools.wraps(command)
    def run(client: Client, data: Path | None, **arguments: Any) -> None:
        command(Asker(client, data if outranks("data", "url") else None), **arguments)

    return run
