"""List all that a program can rely on: routes, flags, settings and metrics.

    RELEASE/bin/python tests/released/surface.py > tests/released/surface_N.txt

Each line is one promise, so a later release may add lines but never lose one. The Python names
that are promised are those in the manual, whose examples `tests/docs/` runs.
"""

import sys
import tempfile
from pathlib import Path

import click
from prometheus_client.parser import text_string_to_metric_families

from formgrove.daemon.cli import main

sys.path.insert(0, str(Path(__file__).parents[2]))
from tests.daemon_process import Daemon


def surface():
    with tempfile.TemporaryDirectory() as folder, Daemon(Path(folder, "store")) as daemon:
        served = [*_routes(daemon.get("/openapi.json")), *_metrics(daemon.get("/metrics"))]
    return {*served, *_commands(main, "formgrove")}


def _routes(openapi):
    for path, operations in openapi["paths"].items():
        for method, operation in operations.items():
            yield f"route {method} {path}"
            for parameter in operation.get("parameters", ()):
                yield f"route {method} {path} takes {parameter['name']}"
    for shape, schema in openapi["components"]["schemas"].items():
        yield from (f"shape {shape} has {field}" for field in schema.get("properties", ()))


def _metrics(text):
    for family in text_string_to_metric_families(text):
        yield f"metric {family.name} is a {family.type}"
        for sample in family.samples:
            yield f"metric {sample.name} by {sorted(sample.labels)}"


def _commands(command, name):
    yield f"command {name}"
    for option in (p for p in command.params if isinstance(p, click.Option)):
        yield from (f"command {name} takes {flag}" for flag in option.opts + option.secondary_opts)
        if option.envvar:
            yield f"command {name} reads {option.envvar}"
    for word, inner in getattr(command, "commands", {}).items():
        yield from _commands(inner, f"{name} {word}")


if __name__ == "__main__":
    print(*sorted(surface()), sep="\n")
