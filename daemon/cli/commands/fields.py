"""`formgrove fields`: list a domain's attributes."""

import click

from formgrove.daemon.answers.attributes import AttributeList
from formgrove.daemon.cli import options
from formgrove.daemon.cli.asker import Asker, with_asker
from formgrove.daemon.cli.output import print_json, print_table

_TEXTS_SHOWN = 3
_LONGEST_SHOWN = 30


@click.command()
@click.argument("domain_id", type=options.ID, required=False, metavar="DOMAIN")
@click.option("--domain", type=options.ID, metavar="ID", help="Another way to give DOMAIN.")
@with_asker
def fields(asker: Asker, domain_id: int | None, domain: int | None, as_json: bool) -> None:
    """List a domain's attributes: what its sources' fields have in common.

    Example: formgrove fields 3
    """
    if len(given := {domain_id, domain} - {None}) != 1:
        raise click.UsageError("Give one domain's id; `formgrove domains` lists them.")
    path, query = "/v1/domains/{domain_id}/fields", "topics.attributes:domain_attributes"
    found = asker.ask(path, query, AttributeList, domain_id=given.pop())
    if as_json:
        print_json(found)
    elif found.attributes:
        print_table(
            ((a.id, a.sources, a.name, _some(a.labels), _some(a.values)) for a in found.attributes),
            header=("id", "sources", "attribute", "labels", "common values"),
        )
        if found.estimated:
            click.echo("The counts are estimated from a sample of the domain's sources.")
    else:
        click.echo(f"Domain {found.domain} has no attributes yet. A rebuild looks for them.")


def _some(texts: list[str]) -> str:
    cut = (t[:_LONGEST_SHOWN] + "…" * (len(t) > _LONGEST_SHOWN) for t in texts[:_TEXTS_SHOWN])
    return " | ".join(cut)
