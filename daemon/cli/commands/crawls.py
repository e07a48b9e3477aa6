"""The commands that say how a crawl is going, and where it should go next."""

from urllib.parse import quote

import click

from formgrove.daemon.answers.crawls import Crawl, CrawlDetail, CrawlList
from formgrove.daemon.answers.domains import Seeds
from formgrove.daemon.answers.drift import Drift, DriftEpisode, GenerationChange, Measure
from formgrove.daemon.cli import options
from formgrove.daemon.cli.asker import Asker, with_asker
from formgrove.daemon.cli.output import Row, exit_if_json, print_table, say
from formgrove.daemon.cli.values import ID

_EPISODES_SHOWN = 3
_MOVEMENTS_SHOWN = 3
_MEASURES: dict[Measure, str] = {
    "share_shift": "shift in domain shares",
    "unassigned_share": "unassigned on arrival",
    "similarity_fall": "fall in similarity",
    "rising_terms": "rise of a term",
}


@click.command()
@click.argument("name", required=False)
@click.option(
    "--target",
    "new_target",
    metavar="WORDS|ID",
    help="Set NAME's target: a few words in any language, or a topic's id. Empty removes it.",
)
@with_asker
def crawls(asker: Asker, name: str | None, new_target: str | None) -> None:
    """List the crawls with their targets and harvests, or set one's target.

    Example: formgrove crawls kitchen --target "cooking recipes"
    """
    path = f"/v1/crawls/{quote(name or '', safe='', errors='replace')}"
    found: CrawlList | CrawlDetail
    if new_target is not None:
        if not name or asker.data:
            raise click.UsageError("--target needs a crawl's NAME, and a running daemon.")
        found = asker.client.call("PUT", path, CrawlDetail, body={"target": new_target or None})
    elif name:
        found = asker.ask("/v1/crawls/{}", "crawls:crawl_detail", CrawlDetail, name)
    else:
        found = asker.ask("/v1/crawls", "crawls:list_crawls", CrawlList)
    exit_if_json(found)
    print_table(
        map(_row, found.crawls if isinstance(found, CrawlList) else [found]),
        header=("crawl", "target", "harvest", "pages", "new sources", "lately"),
        if_empty="No record has named its crawl yet. `feed --crawl NAME` does that.",
    )


def _row(crawl: Crawl) -> Row:
    harvest = "-" if crawl.harvest is None else f"{crawl.harvest:.0%}"
    lately = ", ".join(f"{each.label} {each.share:.0%}" for each in crawl.recent_domains)
    if crawl.drifting_since:
        lately = f"drifting into {crawl.drifting_into} since {crawl.drifting_since}"
    return crawl.name, str(crawl.target or "-"), harvest, crawl.pages, crawl.new_sources, lately


@click.command()
@click.option("--crawl", metavar="NAME", help="Only this crawl's alarms.")
@with_asker
def drift(asker: Asker, crawl: str | None) -> None:
    """Say whether the crawl is drifting and why, and what the last rebuild changed.

    Example: formgrove drift
    """
    found = asker.ask("/v1/drift", "topics.drift:drift_report", Drift, crawl=crawl)
    exit_if_json(found)
    say(found.summary)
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
        say(f"From {episode.started_at} to {episode.ended_at}{rebuilt}:")
    for line in *episode.causes, *(f"Example: {url}" for url in episode.examples):
        say(f"  {line}")


def _print_rebuild(change: GenerationChange) -> None:
    click.echo(f"\nThe last rebuild of the domains made generation {change.generation}.")
    if change.movements or change.churn:
        click.echo(f"  {change.churn:.1%} of the assigned sources left their domain.")
    for event in change.events:
        relation = "from" if event.change == "split" else "into"
        other = f" {relation} {event.other}" if event.other else ""
        say(f"  Domain {event.domain} ({event.label}): {event.change}{other}")
    for moved in change.movements[:_MOVEMENTS_SHOWN]:
        say(f"  Domain {moved.domain} ({moved.label}): centroid moved {moved.movement:.2f}")


@click.command()
@click.option("--domain", type=ID, required=True, metavar="ID", help="The domain's id.")
@options.most("--hubs", "The most hubs.", default=20)
@options.most("--limit", "The most links.", default=1000, up_to=100_000)
@click.option("--new-only", is_flag=True, help="Leave out the hubs that are crawled already.")
@with_asker
def seeds(asker: Asker, domain: int, hubs: int, limit: int, new_only: bool) -> None:
    """Print where to crawl next: a domain's best hubs, then their links that are not yet crawled.

    Example: formgrove seeds --domain 3 > seeds.txt
    """
    query = "topics.seeds:find_seeds"
    found = asker.ask("/v1/domains/{}/seeds", query, Seeds, domain, hubs=hubs, limit=limit)
    click.echo(_explanation(found), err=True)
    if new_only:
        found.hubs = [hub for hub in found.hubs if not hub.crawled]
    exit_if_json(found)
    say(*dict.fromkeys([*(h.url for h in found.hubs), *(s.url for s in found.links)]))


def _explanation(found: Seeds) -> str:
    if not found.hubs:
        return (
            f"Domain {found.domain} has no hubs: no known page links to its sources on two or more "
            "other sites. Crawl pages that list such sites, or send `backlinks` with the records."
        )
    crawled = sum(hub.crawled for hub in found.hubs)
    return (
        f"Domain {found.domain}: {len(found.hubs)} hub(s), of which {crawled} crawled already, "
        f"and {len(found.links):,} link(s) on those that are not yet crawled."
    )
