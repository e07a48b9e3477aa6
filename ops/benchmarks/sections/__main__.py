"""Score sections against the authors' own, and against those planted in generated sites."""

import argparse
from pathlib import Path

from ops.benchmarks.sections import comparisons, real_sites, scaling

parser = argparse.ArgumentParser(prog="python -m ops.benchmarks.sections", description=__doc__)
parser.add_argument("data", type=Path, help="a folder with sites/python.jsonl.gz and the others")
folder = parser.parse_args().data
real_sites.report(folder)
comparisons.report(folder)
scaling.report()
