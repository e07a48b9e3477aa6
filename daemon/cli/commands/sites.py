"""The commands that show sites, their sections, and where one page belongs."""

from functools import partial
from typing import get_args

import click

from formgrove.daemon.answers.assignments import Assignment, Role
from formgrove.daemon.answers.sites import SectionDetail, SiteList, SiteTree
from formgrove.daemon.cli.asker import Asker, with_asker
from formgrove.daemon.cli.output import exit_if_json, print_table, where_it_belongs
from formgrove.daemon.cli.tree_drawing import TreeDrawing
from formgrove.daemon.cli.values import ID, one_of
from formgrove.daemon.client.paging import in_parts, joined

_SECTION = "/v1/sections/{}", "sites.sections:section_detail", SectionDetail


@click.command()
@click.option("--crawl", metavar="NAME", help="Only those that this crawl has fetched from.")
@with_asker
def sites(asker: Asker, crawl: str | None) -> None:
    """List the sites, by name.

    Example: formgrove sites
    """
    parts = asker.ask_in_parts("/v1/sites", "sites.listing:list_sites", SiteList, crawl=crawl)
    found = joined(parts, "sites")
    exit_if_json(found)
    rows = ((s.pages, s.sources, s.sections, s.site + " (a trap)" * s.trap) for s in found.sites)
    print_table(rows, header=("pages", "sources", "sections", "site"))


@click.command()
@click.argument("site")
@click.option("--depth", type=click.IntRange(1, 1000), help="Give only this many levels.")
@click.option("--patterns", is_flag=True, help="Show each section's URL pattern.")
@click.option("--front-pages", is_flag=True, help="Show each section's front page.")
@with_asker
def tree(asker: Asker, site: str, depth: int | None, patterns: bool, front_pages: bool) -> None:
    """Draw a site's hierarchy of sections, and where its sources live.

    Example: formgrove tree example.org --depth 2 --patterns
    """
    found = asker.ask("/v1/sites/{}/tree", "sites.trees:site_tree", SiteTree, site, depth=depth)
    exit_if_json(found)
    TreeDrawing(patterns, front_pages).print(found)


@click.command()
@click.argument("section_id", type=ID, metavar="ID")
@click.option("--role", type=one_of(*get_args(Role)), help="Only such pages.")
@with_asker
def section(asker: Asker, section_id: int, role: Role | None) -> None:
    """Show a section, and list its pages with their roles.

    Example: formgrove section 12 --role hub
    """
    found = joined(in_parts(partial(asker.ask, *_SECTION, section_id, role=role)), "pages")
    exit_if_json(found)
    ended = "" if found.id == section_id else f" (successor of {section_id})"
    facts = [
        (f"section {found.id}{ended}", " > ".join([found.site, *(s.label for s in found.path)])),
        ("pages", f"{found.size:,}"),
        ("front page", found.front_page),
        ("pattern", found.pattern),
        *(("subsection", f"{c.label} ({c.size:,} pages, id {c.id})") for c in found.children),
    ]
    print_table(facts)
    click.echo()
    rows = ((p.section, p.role, ",".join(map(str, p.sources)) or None, p.url) for p in found.pages)
    print_table(rows, header=("section", "role", "sources", "url"))


@click.command()
@click.argument("page_url", metavar="URL")
@with_asker
def lookup(asker: Asker, page_url: str) -> None:
    """Show one page's domain and sections.

    Example: formgrove lookup https://example.org/search
    """
    page = asker.ask("/v1/pages", "pages.assignments:lookup", Assignment, url=page_url)
    exit_if_json(page)
    rows: list[tuple[str, object]] = [("url", page.url), ("site", page.site), ("state", page.state)]
    rows += [(f"source {source.id}", where_it_belongs(source)) for source in page.sources]
    if page.topics:
        rows.append(("topics", " > ".join(map(str, page.topics))))
    if page.terms:
        rows.append(("terms", ", ".join(page.terms)))
    if page.nearest_members:
        rows.append(("most like", ", ".join(f"source {id_}" for id_ in page.nearest_members)))
    if page.opensearch:
        rows.append(("opensearch", page.opensearch))
    path = asker.ask(*_SECTION, page.sections[-1], limit=1).path if page.sections else []
    rows += [
        ("sections", " > ".join(s.label for s in path) or None),
        ("generation", page.generation),
    ]
    print_table(rows)
