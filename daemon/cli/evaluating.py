"""Scoring a store against known answers."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from formgrove.daemon.cli import options, output
from formgrove.daemon.errors import UserError

if TYPE_CHECKING:
    from formgrove.daemon.evaluation.domain_scores import DomainScores


@click.command()
@click.argument("answers", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@options.data(required=True)
@click.option(
    "--url-field",
    default="url",
    show_default=True,
    metavar="NAME",
    help="The field or column that holds a page's URL.",
)
@click.option(
    "--label-field",
    default="label",
    show_default=True,
    metavar="NAME",
    help="The field or column that holds its class.",
)
@options.as_json
def evaluate(answers: Path, data: Path, url_field: str, label_field: str, as_json: bool) -> None:
    """Score the domains against known answers. The daemon may be running.

    ANSWERS is JSON lines or CSV, plain or gzipped, with a URL and a label for each page.

    Example: formgrove evaluate answers.csv --data crawl-store
    """
    from formgrove.daemon.evaluation.domain_scores import score_domains
    from formgrove.daemon.evaluation.known_answers import read_answers
    from formgrove.daemon.evaluation.matching import match_answers
    from formgrove.daemon.queries.domains import list_domains
    from formgrove.daemon.store.opening import open_snapshot

    known = read_answers(answers, url_field, label_field)
    with open_snapshot(data) as db:
        scores = score_domains(match_answers(db, known))
        if not scores.matched:
            raise UserError(
                f"none of the pages in {answers} is in the store in {data}; "
                f"the first is {scores.missing_urls[0]}"
            )
        if not list_domains(db).domains:
            raise UserError(f"the store in {data} has no domains yet; they come with a rebuild")
    if as_json:
        output.print_json(scores)
    else:
        _print_scores(scores)
    if scores.missing:
        warning = (
            f"Warning: {scores.missing:,} of {scores.answers:,} pages are missing from the store, "
            f"and are scored as unassigned. The first is {scores.missing_urls[0]}"
        )
        click.echo(output.printable(warning), err=True)


def _print_scores(scores: "DomainScores") -> None:
    output.print_table(
        [
            ("F", f"{scores.f:.3f}"),
            ("entropy", f"{scores.entropy:.3f}"),
            ("answers", f"{scores.answers:,}"),
            ("matched", f"{scores.matched:,}, of which {scores.unassigned:,} unassigned"),
            ("missing", f"{scores.missing:,}"),
        ]
    )
    click.echo()
    output.print_table(
        (
            (
                c.label,
                c.answers,
                *(f"{share:.3f}" for share in (c.precision, c.recall, c.f)),
                c.domain and f"{c.domain} ({c.domain_label})",
            )
            for c in scores.classes
        ),
        header=("class", "answers", "precision", "recall", "F", "best domain"),
    )


COMMANDS = (evaluate,)
