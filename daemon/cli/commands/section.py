"""`formgrove section`: show a section, and list its pages with their roles."""

from typing import get_args

import click

from formgrove.daemon.answers.assignments import Role
from formgrove.daemon.answers.sites import SectionDetail
from formgrove.daemon.cli.asker import Asker, with_asker
from formgrove.daemon.cli.output import print_json, print_table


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
    ended = "" if found.id == section_id else f" (successor of {section_id})"
    print_table(
        [
            (
                f"section {found.id}{ended}",
                " > ".join([found.site, *(s.label for s in found.path)]),
            ),
            ("pages", f"{found.size:,}"),
            ("front page", found.front_page),
            ("pattern", found.pattern),
            *(("subsection", f"{c.label} ({c.size:,} pages, id {c.id})") for c in found.children),
        ]
    )
    click.echo()
    rows = ((p.section, p.role, ",".join(map(str, p.sources)) or None, p.url) for p in found.pages)
    print_table(rows, header=("section", "role", "sources", "url"))


def ask_section(asker: Asker, section_id: int, **query: object) -> SectionDetail:
    path = "/v1/sections/{section_id}"
    return asker.ask(
        path, "sites.sections:section_detail", SectionDetail, section_id=section_id, **query
    )
