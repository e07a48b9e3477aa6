"""`formgrove tree`: draw a site's hierarchy of sections, and where its sources live."""

import click

from formgrove.daemon.answers.sites import SiteTree
from formgrove.daemon.cli.asker import Asker, with_asker
from formgrove.daemon.cli.output import print_json
from formgrove.daemon.cli.tree_drawing import TreeDrawing


@click.command()
@click.argument("site")
@click.option("--depth", type=click.IntRange(1, 1000), help="Give only this many levels.")
@click.option("--patterns", is_flag=True, help="Show each section's URL pattern.")
@click.option("--front-pages", is_flag=True, help="Show each section's front page.")
@with_asker
def tree(
    asker: Asker, site: str, depth: int | None, patterns: bool, front_pages: bool, as_json: bool
) -> None:
    """Draw a site's hierarchy of sections, and where its sources live.

    Example: formgrove tree example.org --depth 2 --patterns
    """
    found = asker.ask(
        "/v1/sites/{site}/tree", "sites.trees:site_tree", SiteTree, site=site, depth=depth
    )
    (print_json if as_json else TreeDrawing(patterns, front_pages).print)(found)
