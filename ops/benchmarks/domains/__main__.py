"""Score domains, the form filter and steering against known answers."""

import argparse
import importlib
from pathlib import Path

_PARTS = {
    "commands": "domains.through_commands",
    "wide": "domains.wide",
    "constants": "domains.constants",
    "hubs": "domains.hubs_and_new_topics",
    "comparisons": "domains.comparisons",
    "form-filter": "form_filter",
    "kinds": "kinds",
    "steering": "steering",
}

parser = argparse.ArgumentParser(prog="python -m ops.benchmarks.domains", description=__doc__)
parser.add_argument("data", type=Path, help="a folder with forms/tel8.jsonl.gz and the other sets")
parser.add_argument("--only", nargs="+", choices=_PARTS, default=[*_PARTS])
given = parser.parse_args()
for part in given.only:
    importlib.import_module(f"ops.benchmarks.{_PARTS[part]}").report(given.data)
