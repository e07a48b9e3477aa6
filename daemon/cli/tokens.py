"""The settings that give a token, as text or in a file. No message here repeats a value."""

import functools
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

from formgrove.daemon.cli.config import outranks, setting
from formgrove.daemon.errors import UserError

_TOKEN = re.compile(r"[!-~]{16,1024}")

Command = Callable[..., None]


def token_setting(flag: str, meaning: str) -> Callable[[Command], Command]:
    """Add `flag` and its `-file` twin. The command gets one argument: the token, or None."""
    name = flag.removeprefix("--").replace("-", "_")
    of_file = f"A file that holds `{flag}`, which keeps it out of the list of processes."

    def add(command: Command) -> Command:
        # A default that comes from the TOML file would be shown by --help.
        @setting(flag, meaning, metavar="TOKEN", show_default=False)
        @setting(f"{flag}-file", of_file, metavar="FILE", show_default=False)
        @functools.wraps(command)
        def run(**arguments: Any) -> None:
            token, file = arguments[name], arguments.pop(f"{name}_file")
            if file is not None and not outranks(name, f"{name}_file"):
                if token is not None and not outranks(f"{name}_file", name):
                    raise UserError(f"give {flag} or {flag}-file, not both")
                token = _read(file, f"{flag}-file")
            command(**arguments | {name: None if token is None else _checked(token, flag)})

        return run

    return add


def _read(file: str, flag: str) -> str:
    try:
        with Path(file).expanduser().open(encoding="utf-8-sig", errors="replace") as text:
            return text.read(4096)
    except OSError as error:  # The name may be the token itself, given to the wrong flag.
        raise UserError(f"the file given as {flag} can't be read: {error.strerror}") from None


def _checked(token: str, flag: str) -> str:
    if not _TOKEN.fullmatch(token.strip()):
        raise UserError(
            f"{flag} must be 16 to 1,024 ASCII characters with no spaces; "
            "`openssl rand -hex 32` makes one"
        )
    return token.strip()
