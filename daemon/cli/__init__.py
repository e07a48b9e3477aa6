"""The command line. Each command imports what it needs as it runs, so that all start quickly."""

from formgrove.daemon.cli.main import main

__all__ = ["main"]
