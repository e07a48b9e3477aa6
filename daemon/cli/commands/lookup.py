"""`formgrove lookup`: show one page's domain and sections."""

import click

from formgrove.daemon.answers.assignments import Assignment
from formgrove.daemon.cli import output
from formgrove.daemon.cli.asker import Asker, with_asker
from formgrove.daemon.cli.commands.section import ask_section


@click.command()
@click.argument("page", metavar="URL")
@with_asker
def lookup(asker: Asker, page: str, as_json: bool) -> None:
    """Show one page's domain and sections.

    Example: formgrove lookup https://example.org/search
    """
    answer = asker.ask("/v1/pages", "pages.assignments:lookup", Assignment, url=page)
    if as_json:
        output.print_json(answer)
    else:
        path = ask_section(asker, answer.sections[-1], limit=1).path if answer.sections else []
        output.print_assignment(answer, [section.label for section in path])
