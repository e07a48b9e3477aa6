"""`formgrove demo`: serve a generated sample crawl, from a temporary store."""

import tempfile
from pathlib import Path

import click

from formgrove.daemon.cli import options
from formgrove.daemon.settings import Settings


@click.command()
@options.port
@options.model
def demo(port: int, model: str) -> None:
    """Serve a generated sample crawl, from a temporary store.

    Example: formgrove demo --port 8421
    """
    import asyncio

    from formgrove.daemon.cli.tour import give_tour

    with tempfile.TemporaryDirectory(prefix="formgrove-demo-") as folder:
        asyncio.run(give_tour(Settings(data=Path(folder), port=port, model=model)))
