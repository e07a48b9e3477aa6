"""`formgrove domains`: list the domains, the largest first."""

import click

from formgrove.daemon.answers.domains import DomainList, TopicList
from formgrove.daemon.cli import output
from formgrove.daemon.cli.asker import Asker, with_asker


@click.command()
@click.option("--tree", is_flag=True, help="Draw every topic, above and below the domains too.")
@with_asker
def domains(asker: Asker, tree: bool, as_json: bool) -> None:
    """List the domains, the largest first.

    Example: formgrove domains --tree --data crawl-store
    """
    if tree:
        topics = asker.ask("/v1/topics", "topics.domains:list_topics", TopicList)
        (output.print_json if as_json else output.print_topics)(topics)
        return
    answer = asker.ask("/v1/domains", "topics.domains:list_domains", DomainList)
    (output.print_json if as_json else output.print_domains)(answer)
