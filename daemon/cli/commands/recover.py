"""`formgrove recover`: copy what can be read of a damaged store."""

from pathlib import Path

import click

from formgrove.daemon.cli import options, output
from formgrove.daemon.cli.progress import Activity


@click.command()
@click.argument("target", type=click.Path(path_type=Path), metavar="NEW_DIR")
@options.data(required=True)
@options.as_json
def recover(target: Path, data: Path, as_json: bool) -> None:
    """Copy all that can be read of a damaged store to a new folder, and list what can't.

    Example: formgrove recover recovered-store --data crawl-store
    """
    from formgrove.daemon.upkeep.recovery import recover_store

    with Activity("Copying"):
        found = recover_store(data, target)
    if as_json:
        output.print_json(found)
        return
    lines = [f"lost page: {url}" for url in found.lost_pages]
    if found.unnamed_pages:
        lines.append(f"lost pages whose URLs are gone too: {found.unnamed_pages:,}")
    for table, contents in found.damaged_tables.items():
        loss = f"lost some of {contents}" if contents else "is made again"
        lines.append(f"damaged table: {table}, which {loss}")
    lines = lines or ["Nothing was lost."]
    lines.append(f"Copied {found.pages:,} pages and {found.sources:,} sources to {target}.")
    if found.lost_pages or "pages" in found.damaged_tables:
        lines.append("Serve it, and feed the crawl again. With Kafka, give a new --group.")
    click.echo("\n".join(map(output.printable, lines)))
