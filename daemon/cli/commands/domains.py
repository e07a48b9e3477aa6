"""`formgrove domains`: list the domains, the largest first."""

import click

from formgrove.daemon.answers.domains import DomainList
from formgrove.daemon.cli import output
from formgrove.daemon.cli.asker import Asker, with_asker


@click.command()
@with_asker
def domains(asker: Asker, as_json: bool) -> None:
    """List the domains, the largest first.

    Example: formgrove domains --data crawl-store
    """
    answer = asker.ask("/v1/domains", "domains:list_domains", DomainList)
    (output.print_json if as_json else output.print_domains)(answer)
