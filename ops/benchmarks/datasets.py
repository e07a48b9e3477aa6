"""Pages with known answers: gzipped JSON lines under a data folder's `forms/` and `sites/`."""

import gzip
import json
from pathlib import Path
from typing import Any


def read_dataset(folder: Path, name: str) -> list[dict[str, Any]]:
    """`name` is such as "forms/tel8" or "sites/python"."""
    path = folder / f"{name}.jsonl.gz"
    if not path.is_file():
        raise SystemExit(f"{path} is missing")
    with gzip.open(path) as lines:
        return [json.loads(line) for line in lines]
