"""`formgrove drift`."""

import click

from formgrove.daemon.answers.drift import Drift, DriftEpisode, GenerationChange, Measure
from formgrove.daemon.cli.asker import Asker, with_asker
from formgrove.daemon.cli.output import print_json, print_table, printable

_EPISODES_SHOWN = 3
_MOVEMENTS_SHOWN = 3
_MEASURES: dict[Measure, str] = {
    "share_shift": "shift in domain shares",
    "unassigned_share": "unassigned on arrival",
    "similarity_fall": "fall in similarity",
    "rising_terms": "rise of a term",
}


@click.command()
@click.option("--crawl", metavar="NAME", help="Only this crawl's alarms.")
@with_asker
def drift(asker: Asker, crawl: str | None, as_json: bool) -> None:
    """Say whether the crawl is drifting and why, and what the last rebuild changed.

    Example: formgrove drift
    """
    found = asker.ask("/v1/drift", "topics.drift:drift_report", Drift, crawl=crawl)
    if as_json:
        print_json(found)
        return
    click.echo(printable(found.summary))
    for episode in found.episodes[:_EPISODES_SHOWN]:
        _print_episode(episode)
    if found.series:
        click.echo()
        print_table(
            ((_MEASURES[m.name], f"{m.value:.2f}", f"{m.evidence:.2f}") for m in found.measures),
            ("recent sources", "0 to 1", "evidence (1 is an alarm)"),
        )
    if found.last_rebuild:
        _print_rebuild(found.last_rebuild)
    if found.sites:
        click.echo()
        rows = ((site.site, site.new_pages, f"{site.fit:.0%}") for site in found.sites)
        print_table(rows, ("site", "new pages", "fit its sections"))


def _print_episode(episode: DriftEpisode) -> None:
    click.echo()
    if episode.ended_at:
        rebuilt = f", taken in by generation {episode.rebuilt_in}" * bool(episode.rebuilt_in)
        click.echo(printable(f"From {episode.started_at} to {episode.ended_at}{rebuilt}:"))
    for line in *episode.causes, *(f"Example: {url}" for url in episode.examples):
        click.echo(f"  {printable(line)}")


def _print_rebuild(change: GenerationChange) -> None:
    click.echo(f"\nThe last rebuild of the domains made generation {change.generation}.")
    if change.movements or change.churn:
        click.echo(f"  {change.churn:.1%} of the assigned sources left their domain.")
    for event in change.events:
        relation = "from" if event.change == "split" else "into"
        other = f" {relation} {event.other}" if event.other else ""
        click.echo(printable(f"  Domain {event.domain} ({event.label}): {event.change}{other}"))
    for moved in change.movements[:_MOVEMENTS_SHOWN]:
        click.echo(
            printable(
                f"  Domain {moved.domain} ({moved.label}): centroid moved {moved.movement:.2f}"
            )
        )
