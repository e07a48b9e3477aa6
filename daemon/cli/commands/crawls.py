"""`formgrove crawls`: list the crawls, or set one's target."""

from urllib.parse import quote

import click

from formgrove.daemon.answers.crawls import Crawl, CrawlDetail, CrawlList
from formgrove.daemon.cli.asker import Asker, with_asker
from formgrove.daemon.cli.output import Row, print_json, print_table

_HEADER = "crawl", "target", "harvest", "pages", "new sources", "lately"


@click.command()
@click.argument("name", required=False)
@click.option(
    "--target",
    "new_target",
    metavar="WORDS|ID",
    help="Set NAME's target: a few words in any language, or a topic's id. Empty removes it.",
)
@with_asker
def crawls(asker: Asker, name: str | None, new_target: str | None, as_json: bool) -> None:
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
        found = asker.ask("/v1/crawls/{name}", "crawls:crawl_detail", CrawlDetail, name=name)
    else:
        found = asker.ask("/v1/crawls", "crawls:list_crawls", CrawlList)
    if as_json:
        print_json(found)
    elif listed := found.crawls if isinstance(found, CrawlList) else [found]:
        print_table(map(_row, listed), _HEADER)
    else:
        click.echo("No record has named its crawl yet. `feed --crawl NAME` does that.")


def _row(crawl: Crawl) -> Row:
    harvest = "-" if crawl.harvest is None else f"{crawl.harvest:.0%}"
    lately = ", ".join(f"{each.label} {each.share:.0%}" for each in crawl.recent_domains)
    if crawl.drifting_since:
        lately = f"drifting into {crawl.drifting_into} since {crawl.drifting_since}"
    return crawl.name, str(crawl.target or "-"), harvest, crawl.pages, crawl.new_sources, lately
