"""Lengths of time, as flags take them."""

import re
from typing import Any

import click

_UNITS = {
    1: "s sec second",
    60: "min minute",
    3600: "h hr hour",
    86_400: "d day",
    7 * 86_400: "w week",
    365 * 86_400: "y year",
}
_SECONDS = {name: seconds for seconds, names in _UNITS.items() for name in names.split()}


class Duration(click.ParamType):
    """A length of time with its unit, such as `30d`.

    A bare number is refused, and so is `m`: read in the wrong unit, either deletes pages.
    """

    name = "duration"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        written = re.fullmatch(r"\s*(\d{1,9}(?:\.\d+)?)\s*([a-z]+)\s*", str(value).lower())
        number, unit = written.groups() if written else (0, "")
        seconds = float(number) * _SECONDS.get(unit.removesuffix("s") if unit[2:] else unit, 0)
        if not seconds:
            advice = "give a number above 0 and a unit: s, min, h, d, w or y, as in 90d."
            self.fail(f"{value!r} is not a duration; {advice}", param, ctx)
        return seconds
