"""A program written against a release keeps working. `surface.py` says how each list was made."""

from pathlib import Path

from tests.released.surface import surface


def test_every_released_route_flag_and_metric_is_still_there():
    lists = Path(__file__).parent.glob("surface_*.txt")
    released = {line for path in lists for line in path.read_text().splitlines()}
    assert {line.split()[0] for line in released} == {"route", "shape", "metric", "command"}
    assert released - surface() == set()
