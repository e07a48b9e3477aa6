"""`formgrove source`: show a source's domain, and the form by which to query it."""

import click

from formgrove.daemon.answers.sources import SourceDetail
from formgrove.daemon.cli import options
from formgrove.daemon.cli.asker import Asker, with_asker
from formgrove.daemon.cli.output import print_json, print_table, where_it_belongs

_OPTIONS_SHOWN = 5


@click.command()
@click.argument("source_id", type=options.ID, metavar="ID")
@with_asker
def source(asker: Asker, source_id: int, as_json: bool) -> None:
    """Show a source's domain, and the form by which to query it.

    Example: formgrove source 41
    """
    found = asker.ask(
        "/v1/sources/{source_id}", "sources:source_detail", SourceDetail, source_id=source_id
    )
    if as_json:
        print_json(found)
        return
    print_table(
        [
            (f"source {found.id}", where_it_belongs(found)),
            ("page", found.url + f", one of {found.page_count:,}" * (found.page_count > 1)),
            ("language", found.language),
            *(("most like", f"source {member}") for member in found.nearest_members),
            ("form", f"{found.method.upper()} {found.action}"),
        ]
    )
    click.echo()
    rows = (
        (f.name, f.type, f.label, ", ".join(o.text for o in f.options[:_OPTIONS_SHOWN]) or f.value)
        for f in found.fields
    )
    print_table(rows, header=("field", "type", "label", "first options, or value"))
