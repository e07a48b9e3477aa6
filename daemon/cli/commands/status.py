"""The commands that show the daemon's work, or start some and wait for it."""

import threading
import time
from contextlib import suppress

import click

from formgrove.daemon.answers.operations import (
    JobStatus,
    MeaningStatus,
    RebuildAnswer,
    Reextraction,
    StoreStatus,
    WithheldPages,
)
from formgrove.daemon.cli import options
from formgrove.daemon.cli.asker import Asker, with_asker
from formgrove.daemon.cli.output import exit_if_json, print_table, say
from formgrove.daemon.cli.progress import Activity, RebuildProgress
from formgrove.daemon.client.http import Client, ClientError

_WITHHELD_SHOWN = 10
_ASK_EVERY_SECONDS = 0.3


@click.command()
@with_asker
def status(asker: Asker) -> None:
    """Show what the store holds, and anything that is wrong.

    Example: formgrove status --json
    """
    answer = asker.ask("/v1/status", "status:store_status", StoreStatus)
    if asker.data:
        from formgrove.daemon.store.file.damage import QUICK_LOOK_SECONDS, look_for_damage

        answer.problems += filter(None, [look_for_damage(asker.data, QUICK_LOOK_SECONDS)])
    exit_if_json(answer)
    built = f"{answer.generation}, built {answer.built_at}" if answer.built_at else "none yet"
    rows = [
        ("pages", f"{answer.pages:,}"),
        ("sites", f"{answer.sites:,}"),
        ("sources", f"{answer.sources:,}, of which {answer.unassigned:,} unassigned"),
        ("domains", answer.domains),
        ("generation", built + "; a rebuild is running" * answer.rebuilding),
        ("meaning", _meaning_in_words(answer.meaning)),
        *_reextraction_rows(answer.reextraction),
        *[("edits", f"{answer.dormant_edits:,} dormant; `formgrove edits` says which")]
        * bool(answer.dormant_edits),
        *(("trap", f"{site}: its further forms are not sources") for site in answer.traps),
        *map(_withheld_row, answer.withheld[:_WITHHELD_SHOWN]),
        *map(_job_row, answer.jobs),
        *(("problem", problem) for problem in answer.problems),
    ]
    print_table(rows)


def _job_row(job: JobStatus) -> tuple[str, str]:
    what = f"{job.description} ({job.reason}), {job.seconds:,.0f} s"
    return ("waiting", f"{what}, for {job.waits_for}") if job.waits_for else ("running", what)


def _withheld_row(pages: WithheldPages) -> tuple[str, str]:
    counts = {
        "gave a bot check or block page": pages.bot_check,
        "gave 403 or 429": pages.refused,
        "were truncated": pages.truncated,
        "gave the reply to a POST": pages.post_reply,
        "gave an error or maintenance page": pages.outage,
    }
    causes = "; ".join(f"{count:,} URL(s) {what}" for what, count in counts.items() if count)
    return "blocked" if pages.bot_check or pages.refused else "skipped", f"{pages.site}: {causes}"


def _reextraction_rows(due: Reextraction) -> list[tuple[str, str]]:
    counts = {"to extract again": due.queued, "await their next fetch": due.awaiting_fetch}
    return [("outdated", f"{count:,} page(s) {what}") for what, count in counts.items() if count]


def _meaning_in_words(meaning: MeaningStatus) -> str:
    if not meaning.model:
        return "no model; sources are compared by their words"
    return (
        f"{meaning.model}, {meaning.encoder}"
        + f"; {meaning.backlog:,} source(s) to encode" * bool(meaning.backlog)
        + "; not yet used by the domains" * (not meaning.in_use)
    )


@click.command()
@click.option("--afresh", is_flag=True, hidden=True, expose_value=False)
@options.daemon
@options.as_json
def rebuild(client: Client) -> None:
    """Have the daemon rebuild now, and wait until the result is serving.

    Example: formgrove rebuild
    """
    with RebuildProgress() as progress:
        threading.Thread(target=_follow, args=(client, progress), daemon=True).start()
        answer = client.call("POST", "/v1/rebuild", RebuildAnswer, {"wait": "true"})
    exit_if_json(answer)
    say(*answer.notes, f"Generation {answer.generation} is serving.")


def _follow(client: Client, progress: RebuildProgress) -> None:
    with suppress(ClientError):  # The request for the rebuild says what is wrong.
        while True:
            time.sleep(1)
            progress.show(client.call("GET", "/v1/status", StoreStatus))


@click.command()
@click.option("--site", help="Only this site's pages.")
@options.daemon
@options.as_json
def reextract(client: Client, site: str | None) -> None:
    """Have the daemon extract its stored HTML again, and wait. It goes on if you interrupt this.

    Example: formgrove reextract --site books.example
    """
    due = client.call("POST", "/v1/reextract", Reextraction, {"site": site})
    with Activity("Extracting") as activity:
        while due.queued:
            activity.report(f"{due.queued:,} pages to go")
            time.sleep(_ASK_EVERY_SECONDS)
            due = client.call("GET", "/v1/status", StoreStatus).reextraction
    exit_if_json(due)
    click.echo("Every page that has its HTML is up to date.")
    if due.awaiting_fetch:
        click.echo(f"{due.awaiting_fetch:,} page(s) await their next fetch.")
