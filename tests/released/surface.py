"""List all that a program can rely on: routes, flags, settings, metrics and Python names.

    RELEASE/bin/python tests/released/surface.py > tests/released/surface_N.txt

Each line is one promise, so a later release may add lines but never lose one.
"""

import importlib
import inspect
import sys
import tempfile
from pathlib import Path

import click
from prometheus_client.parser import text_string_to_metric_families

from formgrove.daemon.cli import main

sys.path.insert(0, str(Path(__file__).parents[2]))
from tests.daemon_process import Daemon

# The modules that the docs and examples have taught, with the names taught where they list none.
_MODULES = {
    "formgrove.models": (),
    "formgrove.models.domains": (),
    "formgrove.models.sections": (),
    "formgrove.models.pages.extraction": ("extract",),
    "formgrove.streams": (),
    "formgrove.streams.kafka": ("KafkaConnection",),
    "formgrove.streams.scrapy": (),
    "formgrove.daemon.demo": ("SAMPLE_SITE", "sample_crawl"),
}


def surface():
    with tempfile.TemporaryDirectory() as folder, Daemon(Path(folder, "store")) as daemon:
        served = [*_routes(daemon.get("/openapi.json")), *_metrics(daemon.get("/metrics"))]
    return {*served, *_commands(main, "formgrove"), *_python_names()}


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


def _python_names():
    for path, taught in _MODULES.items():
        module = importlib.import_module(path)
        for name in taught or module.__all__:
            yield from _described(f"{path}.{name}", getattr(module, name))


def _is_ours(value):
    return inspect.isclass(value) and value.__module__.startswith("formgrove")


def _described(name, value):
    yield f"python {name}"
    if inspect.isfunction(value) or inspect.ismethod(value) or _is_ours(value):
        # An argument's position counts only where it can be given by position.
        for at, parameter in enumerate(inspect.signature(value).parameters.values()):
            yield f"python {name} takes {parameter.name}"
            if parameter.kind != parameter.KEYWORD_ONLY:
                yield f"python {name} takes {parameter.name} at {at}"
            if parameter.default is not parameter.empty:
                yield f"python {name} can do without {parameter.name}"
    for member in dir(value) if _is_ours(value) else ():
        if not member.startswith("_"):
            yield from _described(f"{name}.{member}", getattr(value, member))


if __name__ == "__main__":
    print(*sorted(surface()), sep="\n")
