"""The flags that narrow a list of sources or pages. The command gets them as `Filters`."""

from contextlib import suppress
from typing import get_args

import click

from formgrove.daemon.cli.config import options
from formgrove.daemon.cli.options import ID, Language
from formgrove.daemon.kinds import Access, Kind


def _score(text: str) -> float:
    with suppress(ValueError):
        if 0 <= (score := float(text.replace(",", "."))) <= 1:
            return score
    raise click.BadParameter(f"{text!r} is not a score from 0 to 1.")


def _time(text: str) -> str:
    from formgrove.streams.decoding.dates import parse_date
    from formgrove.streams.errors import Unreadable

    try:
        parse_date(text, "TIME")
    except Unreadable as error:
        raise click.BadParameter(f"{error}.".replace('"TIME"', "it", 1)) from None
    return text


def _site(text: str) -> str:
    if not text.strip():  # An unset shell variable must not list every site.
        raise click.BadParameter("the site's name is empty.")
    return text


filters = options(
    click.option("--domain", type=ID, metavar="ID", help="Only this domain's."),
    click.option("--topic", type=ID, metavar="ID", help="Only this topic's, at any level."),
    click.option("--site", type=_site, metavar="SITE", help="Only this site's."),
    click.option("--crawl", metavar="NAME", help="Only what this crawl has fetched."),
    click.option(
        "--kind",
        type=click.Choice(get_args(Kind), case_sensitive=False),
        help="Only keyword boxes, or only forms that narrow records by their attributes.",
    ),
    click.option(
        "--access",
        type=click.Choice(get_args(Access), case_sensitive=False),
        help="Only those that take a GET, a POST, a visit to their page first, or a browser.",
    ),
    click.option("--language", type=Language(), help="Only in this language, as in de."),
    click.option("--min-score", type=_score, metavar="SCORE", help="Only with this score or more."),
    click.option("--max-score", type=_score, metavar="SCORE", help="Only with this score or less."),
    click.option("--since", type=_time, metavar="TIME", help="Only if first seen then or later."),
    click.option("--before", type=_time, metavar="TIME", help="Only if first seen earlier."),
    click.option(
        "--seen-since", type=_time, metavar="TIME", help="Only if last seen then or later."
    ),
)
