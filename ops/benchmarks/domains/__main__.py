"""Score domains, the form filter and steering against known answers."""

import argparse
from pathlib import Path

from ops.benchmarks import form_filter, steering
from ops.benchmarks.domains import comparisons, targets

parser = argparse.ArgumentParser(prog="python -m ops.benchmarks.domains", description=__doc__)
parser.add_argument("data", type=Path, help="a folder with forms/tel8.jsonl.gz and the other sets")
folder = parser.parse_args().data
for benchmark in targets, comparisons, form_filter, steering:
    benchmark.report(folder)
