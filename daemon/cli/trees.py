"""Commands that show how a site is laid out."""

from typing import get_args

import click

from formgrove.daemon.answers import Role, SectionDetail, SiteTree
from formgrove.daemon.cli.asker import Asker, with_asker
from formgrove.daemon.cli.output import print_json, print_table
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
    found = asker.ask("/v1/sites/{site}/tree", "trees:site_tree", SiteTree, site=site, depth=depth)
    (print_json if as_json else TreeDrawing(patterns, front_pages).print)(found)


@click.command()
@click.argument("section_id", type=click.IntRange(1, 2**53), metavar="ID")
@click.option(
    "--role", type=click.Choice(get_args(Role), case_sensitive=False), help="Only such pages."
)
@with_asker
def section(asker: Asker, section_id: int, role: Role | None, as_json: bool) -> None:
    """Show a section, and list its pages with their roles.

    Example: formgrove section 12 --role hub
    """
    found = ask_section(asker, section_id, role=role, limit=1000)
    while found.next_cursor:
        part = ask_section(asker, section_id, role=role, limit=1000, cursor=found.next_cursor)
        found.pages += part.pages
        found.next_cursor = part.next_cursor
    if as_json:
        print_json(found)
        return
    print_table(
        [
            (f"section {found.id}", " > ".join([found.site, *(s.label for s in found.path)])),
            ("pages", f"{found.size:,}"),
            ("front page", found.front_page),
            ("pattern", found.pattern),
        ]
    )
    click.echo()
    rows = ((p.section, p.role, ",".join(map(str, p.sources)) or None, p.url) for p in found.pages)
    print_table(rows, header=("section", "role", "sources", "url"))


def ask_section(asker: Asker, section_id: int, **query: object) -> SectionDetail:
    path = "/v1/sections/{section_id}"
    return asker.ask(path, "sections:section_detail", SectionDetail, section_id=section_id, **query)


COMMANDS = (tree, section)
