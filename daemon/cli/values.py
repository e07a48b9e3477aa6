"""The kinds of value that flags take. Each is checked and converted before a command runs."""

import math
import os
import re
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import click

from formgrove.daemon.answers.filters import language_code
from formgrove.daemon.errors import UserError

_UNITS = {
    1: "s sec second",
    60: "min minute",
    3600: "h hr hour",
    86_400: "d day",
    7 * 86_400: "w week",
    365 * 86_400: "y year",
}
_SECONDS = {name: seconds for seconds, names in _UNITS.items() for name in names.split()}

ID = click.IntRange(1, 2**53)


def one_of(*choices: str) -> click.Choice[str]:
    return click.Choice(choices, case_sensitive=False)


class FiniteRange(click.FloatRange):
    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        number = super().convert(value, param, ctx)
        if not math.isfinite(number):
            self.fail(f"{value} is not a finite number.", param, ctx)
        return number


class NamedPath(click.Path):
    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        if value == "":  # An unset shell variable would put the store in the current folder.
            self.fail(f"the {'file' if self.file_okay else 'folder'}'s name is empty.", param, ctx)
        # No shell expands a `~` that comes from a file.
        return super().convert(os.path.expanduser(value), param, ctx)  # noqa: PTH111


class TaxonomyFile(NamedPath):
    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        from formgrove.daemon.edits.taxonomy_file import read_taxonomy

        path = super().convert(value, param, ctx)
        read_taxonomy(path)  # A mistake is reported before any store is made.
        return path


class Language(click.ParamType):
    name = "code"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        try:
            return language_code(value)
        except ValueError as error:
            self.fail(f"{error}.", param, ctx)


def duration(text: str) -> float:
    """Return the seconds in a length of time with its unit, such as `30d`.

    A bare number is refused, and so is `m`: read in the wrong unit, either deletes pages.
    """
    written = re.fullmatch(r"\s*(\d{1,9}(?:\.\d+)?)\s*([a-z]+)\s*", text.lower())
    number, unit = written.groups() if written else (0, "")
    seconds = float(number) * _SECONDS.get(unit.removesuffix("s") if unit[2:] else unit, 0)
    if not seconds:
        advice = "give a number above 0 and a unit: s, min, h, d, w or y, as in 90d."
        raise click.BadParameter(f"{text!r} is not a duration; {advice}")
    return seconds


def field_mapping(text: str) -> object:
    from formgrove.streams import parse_fields

    try:
        return parse_fields(text)
    except ValueError as error:
        raise click.BadParameter(f"{error}.") from None


def model(text: str) -> str:
    if not text.strip():
        raise click.BadParameter("it is empty; to work by words alone, give none.")
    # The store records the name, and may be read from another folder.
    folder = Path(os.path.expanduser(text))  # noqa: PTH111
    return str(folder.resolve()) if text.lower() != "none" and folder.is_dir() else text


def scheduler(text: str) -> str:
    address = re.fullmatch(r"(?:tcp://|tls://)?(?:[\w.-]+|\[[\da-fA-F:.]+\]):(\d{1,5})", text)
    if not address or not 0 < int(address[1]) < 65536:
        raise click.BadParameter(f"{text!r} is neither tcp://HOST:PORT nor tls://HOST:PORT.")
    if not find_spec("distributed"):
        raise UserError("--dask needs Dask; install Formgrove with its extra, formgrove[dask]")
    return text


def crawl(text: str) -> str:
    from formgrove.streams.records import crawl_name

    try:
        return crawl_name(text)
    except ValueError as error:
        raise click.BadParameter(f"{error}.") from None


def score(text: str) -> float:
    with suppress(ValueError):
        if 0 <= (score := float(text.replace(",", "."))) <= 1:
            return score
    raise click.BadParameter(f"{text!r} is not a score from 0 to 1.")


def time(text: str) -> str:
    from formgrove.streams.decoding.dates import parse_date
    from formgrove.streams.errors import Unreadable

    try:
        parse_date(text, "TIME")
    except Unreadable as error:
        raise click.BadParameter(f"{error}.".replace('"TIME"', "it", 1)) from None
    return text


def site(text: str) -> str:
    if not text.strip():  # An unset shell variable must not list every site.
        raise click.BadParameter("the site's name is empty.")
    return text
