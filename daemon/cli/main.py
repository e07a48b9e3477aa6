"""The `formgrove` command."""

import importlib
import pkgutil
import sqlite3
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from io import TextIOWrapper
from typing import Any

import click

from formgrove.daemon.cli import commands
from formgrove.daemon.cli.config import config_option
from formgrove.daemon.cli.logs import start_logging
from formgrove.daemon.cli.output import printable
from formgrove.daemon.errors import UserError
from formgrove.models.urls import without_credentials

# Every command, in the order of `--help` and of the reference.
_ORDER = (
    "demo serve worker feed cluster fetch-model "
    "status domains sources sites crawls lookup classify rebuild "
    "search similar tree section domain source fields query history edits drift "
    "name review pin merge declare reject block "
    "delete reextract dead-letters replay-dead-letters clear-dead-letters backup check recover "
    "export directory changes seeds evaluate"
)


class _Commands(click.Group):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        with _mistakes_as_one_line(ctx):
            return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        with _mistakes_as_one_line(ctx):
            return super().invoke(ctx)

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)


@contextmanager
def _mistakes_as_one_line(ctx: click.Context) -> Iterator[None]:
    try:
        yield
    except (BrokenPipeError, click.exceptions.NoArgsIsHelpError):
        raise
    except click.UsageError as error:
        advice = f"See `{(error.ctx or ctx).command_path} --help`."
        mistake = click.ClickException(_safe(f"{error.format_message()} {advice}"))
        mistake.exit_code = error.exit_code
        raise mistake from error
    except (UserError, OSError, sqlite3.DatabaseError) as error:
        raise click.ClickException(_safe(_one_line(error))) from error


def _safe(message: str) -> str:
    return printable(without_credentials(message))


def _one_line(error: Exception) -> str:
    if isinstance(error, OSError) and error.filename:
        return f"{error.filename}: {error.strerror}"
    if not isinstance(error, sqlite3.Error):
        return str(error)
    from formgrove.daemon.store.file.damage import describe_damage, is_damage

    return describe_damage(error) if is_damage(error) else f"the store failed: {error}"


@click.group("formgrove", cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="formgrove")
def main() -> None:
    """Group a crawl's searchable forms into domains, and each site's pages into sections.

    Start with `formgrove demo`.
    """
    if isinstance(sys.stdout, TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # Labels come in any script, and terminals don't.
    start_logging()


def _find_commands() -> Iterator[click.Command]:
    for file in pkgutil.iter_modules(commands.__path__):
        module = importlib.import_module(f"{commands.__name__}.{file.name}")
        yield from (each for each in vars(module).values() if isinstance(each, click.Command))


for _command in sorted(_find_commands(), key=lambda each: _ORDER.split().index(str(each.name))):
    main.add_command(config_option(_command))
