"""Measure speed, memory and size, beside other tools in the same run. Linux only."""

import argparse
import importlib
import os
import platform
import re
import sqlite3
from importlib.metadata import version
from pathlib import Path

import psutil

_PARTS = "ingestion", "encoder", "latency", "growth", "rebuilds", "changed_sites", "soak"


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m ops.benchmarks.speed", description=__doc__)
    parser.add_argument("data", type=Path, help="a folder with forms/formtypes.jsonl.gz")
    parser.add_argument("--only", nargs="+", choices=_PARTS, default=_PARTS)
    parser.add_argument("--quick", action="store_true", help="smaller, and not for quoting")
    parser.add_argument(
        "--model", default="none", help="for the daemons and workers that it starts"
    )
    options = parser.parse_args()
    os.environ["FORMGROVE_MODEL"] = options.model
    print(_hardware(), flush=True)
    for part in options.only:
        importlib.import_module(f"ops.benchmarks.speed.{part}").report(options.data, options.quick)


def _hardware() -> str:
    model = re.search(r"model name\s*: (.+)", Path("/proc/cpuinfo").read_text())
    return (
        f"{len(os.sched_getaffinity(0))} cores of {model[1] if model else platform.machine()}, "
        f"{psutil.virtual_memory().total / 2**30:.0f} GiB, Python {platform.python_version()}, "
        f"lxml {version('lxml')}, SQLite {sqlite3.sqlite_version}"
    )


if __name__ == "__main__":
    main()
