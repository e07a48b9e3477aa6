"""`formgrove domain`: show a domain's terms, common fields and typical sources."""

import click

from formgrove.daemon.answers.domains import DomainDetail
from formgrove.daemon.cli import options
from formgrove.daemon.cli.asker import Asker, with_asker
from formgrove.daemon.cli.output import print_json, print_table


@click.command()
@click.argument("domain_id", type=options.ID, metavar="ID")
@with_asker
def domain(asker: Asker, domain_id: int, as_json: bool) -> None:
    """Show a domain's or other topic's terms, common fields and typical sources.

    Example: formgrove domain 3
    """
    found = asker.ask(
        "/v1/domains/{domain_id}", "topics.domains:domain_detail", DomainDetail, domain_id=domain_id
    )
    if as_json:
        print_json(found)
        return
    print_table(
        [
            ("domain", f"{found.id}" + f" (successor of {domain_id})" * (found.id != domain_id)),
            ("label", found.label),
            ("within", found.parent),
            ("holds", ", ".join(map(str, found.children)) or None),
            ("sources", f"{found.size:,}"),
            (
                "languages",
                ", ".join(f"{code} {n:,}" for code, n in found.languages.items()) or None,
            ),
            ("terms", ", ".join(found.terms)),
            ("fields", ", ".join(found.field_labels)),
            *(
                ("typical", f"{source.url} (source {source.id})")
                for source in found.typical_sources
            ),
        ]
    )
