"""`formgrove declare`: declare a domain by its name or from stored example pages, and rebuild."""

from collections.abc import Sequence

import click

from formgrove.daemon.answers.domains import DomainDetail
from formgrove.daemon.answers.history import Edits
from formgrove.daemon.cli import editing, options
from formgrove.daemon.cli.progress import Activity
from formgrove.daemon.client.http import Client


@click.command()
@click.argument("examples", nargs=-1, metavar="[URL]...")
@click.option("--name", "text", metavar="NAME", help="The new domain's name.")
@click.option("--description", default="", metavar="TEXT", help="More words for the same topic.")
@editing.undo
@options.daemon
def declare(
    client: Client, examples: Sequence[str], text: str | None, description: str, undo: bool
) -> None:
    """Declare a domain by its name or from stored example pages, and rebuild. To undo, give its id.

    Example: formgrove declare --name "Cooking recipes"
    """
    if undo and (len(examples) != 1 or not examples[0].isdecimal()):
        raise click.UsageError("With --undo, give the declared domain's id alone.")
    if not examples and text is None:
        raise click.UsageError("Give --name, or the URLs of example pages.")
    with Activity("Rebuilding"):
        if undo:
            client.call("DELETE", f"/v1/domains/{examples[0]}", Edits, {"wait": "true"})
        else:
            body = {"examples": examples, "name": text, "description": description}
            declared = client.call("POST", "/v1/domains", DomainDetail, {"wait": "true"}, body)
    if undo:
        click.echo(f"Domain {examples[0]} has ended.")
    else:
        editing.describe(declared)
