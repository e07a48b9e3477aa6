"""The `formgrove` command."""

import sqlite3
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from io import TextIOWrapper
from typing import Any

import click

from formgrove.daemon.cli.commands import (
    backup,
    changes,
    check,
    classify,
    cluster,
    crawls,
    dead_letters,
    declare,
    delete,
    demo,
    directory,
    domain,
    domains,
    drift,
    edits,
    evaluate,
    export,
    feed,
    fetch_model,
    fields,
    history,
    lookup,
    merge,
    name,
    pin,
    query,
    rebuild,
    recover,
    reextract,
    reject,
    review,
    search,
    section,
    seeds,
    serve,
    similar,
    sites,
    source,
    sources,
    status,
    tree,
    worker,
)
from formgrove.daemon.cli.config import config_option
from formgrove.daemon.cli.logs import start_logging
from formgrove.daemon.cli.output import printable
from formgrove.daemon.errors import UserError
from formgrove.models.urls import without_credentials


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


for _command in (
    demo.demo,
    serve.serve,
    worker.worker,
    feed.feed,
    cluster.cluster,
    fetch_model.fetch_model,
    status.status,
    domains.domains,
    sources.sources,
    sites.sites,
    crawls.crawls,
    lookup.lookup,
    classify.classify,
    rebuild.rebuild,
    search.search,
    similar.similar,
    tree.tree,
    section.section,
    domain.domain,
    source.source,
    fields.fields,
    query.query,
    history.history,
    edits.edits,
    drift.drift,
    name.name,
    review.review,
    pin.pin,
    merge.merge,
    declare.declare,
    reject.reject,
    reject.block,
    delete.delete,
    reextract.reextract,
    dead_letters.dead_letters,
    dead_letters.replay,
    dead_letters.clear,
    backup.backup,
    check.check,
    recover.recover,
    export.export,
    directory.directory,
    changes.changes,
    seeds.seeds,
    evaluate.evaluate,
):
    main.add_command(config_option(_command))
