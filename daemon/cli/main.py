"""The `formgrove` command."""

import logging
import sqlite3
from typing import Any

import click

from formgrove.daemon.cli import asking, exporting, loading, running
from formgrove.daemon.cli.config import config_option
from formgrove.daemon.cli.output import printable
from formgrove.daemon.errors import UserError


class _Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except click.UsageError as error:
            command = (error.ctx or ctx).command_path
            mistake = click.ClickException(f"{error.format_message()} See `{command} --help`.")
            mistake.exit_code = error.exit_code
            raise mistake from error
        except BrokenPipeError:
            raise
        except (UserError, OSError, sqlite3.DatabaseError) as error:
            raise click.ClickException(printable(_one_line(error))) from error

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)


def _one_line(error: Exception) -> str:
    if isinstance(error, OSError) and error.filename:
        return f"{error.filename}: {error.strerror}"
    return f"the store failed: {error}" if isinstance(error, sqlite3.Error) else str(error)


@click.group("formgrove", cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="formgrove")
def main() -> None:
    """Group a crawl's searchable forms into domains, and each site's pages into sections.

    Start with `formgrove demo`.
    """
    logging.basicConfig(format="%(asctime)s %(levelname)s %(message)s", datefmt="%F %T")
    logging.getLogger("formgrove").setLevel(logging.INFO)


for _command in (*running.COMMANDS, *loading.COMMANDS, *asking.COMMANDS, *exporting.COMMANDS):
    main.add_command(config_option(_command))
