"""`formgrove evaluate`: score the domains and sections against known answers."""

from pathlib import Path
from typing import TYPE_CHECKING

import click
import msgspec

from formgrove.daemon.cli import options, output
from formgrove.daemon.errors import UserError

if TYPE_CHECKING:
    from formgrove.daemon.evaluation.domain_scores import DomainScores
    from formgrove.daemon.evaluation.section_scores import SectionScores, SiteScore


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
@click.option(
    "--path-field",
    default="path",
    show_default=True,
    metavar="NAME",
    help="The field or column that holds its sections, outermost first.",
)
@click.option(
    "--path-separator",
    show_default=">",
    metavar="TEXT",
    help="What stands between the sections of a path that is not a JSON list.",
)
@options.as_json
def evaluate(
    answers: Path,
    data: Path,
    url_field: str,
    label_field: str,
    path_field: str,
    path_separator: str | None,
    as_json: bool,
) -> None:
    """Score the domains and sections against known answers. The daemon may be running.

    ANSWERS is JSON lines or CSV, plain or gzipped, with each page's URL and its label or path.

    Example: formgrove evaluate answers.csv --data crawl-store
    """
    from formgrove.daemon.evaluation.known_answers import read_answers
    from formgrove.daemon.evaluation.matching import match_answers
    from formgrove.daemon.evaluation.report import score_store
    from formgrove.daemon.store.file.opening import open_snapshot

    known = read_answers(answers, url_field, label_field, path_field, path_separator)
    for default, field in (("label", label_field), ("path", path_field)):
        if field != default and all(getattr(answer, default) is None for answer in known):
            raise UserError(f"no answer in {answers} has {field!r}; check --{default}-field")
    with open_snapshot(data) as db:
        pages = match_answers(db, known)
        if not any(page.assignment for page in pages):
            raise UserError(
                f"none of the pages in {answers} is in the store in {data}; "
                f"the first is {known[0].url}"
            )
        domains, sections, warnings = score_store(db, pages)
    if as_json:
        output.print_json(
            (msgspec.structs.asdict(domains) if domains else {}) | {"sections": sections}
        )
    else:
        if domains:
            _print_domain_scores(domains)
        if domains and sections:
            click.echo()
        if sections:
            _print_section_scores(sections)
    for warning in warnings:
        _warn(warning)


def _print_domain_scores(scores: "DomainScores") -> None:
    output.print_table(
        [
            ("F", f"{scores.f:.3f}"),
            ("entropy", f"{scores.entropy:.3f}"),
            ("tree F", f"{scores.tree_f:.3f}, with {scores.topics:,} topics"),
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


def _print_section_scores(scores: "SectionScores") -> None:
    rows: list[tuple[str, str | None, SiteScore | SectionScores]] = [
        *((site.site, f"{site.answers:,}", site) for site in scores.sites),
        ("mean", None, scores),
    ]
    output.print_table(
        (
            (
                name,
                answers,
                *(f"{score:.3f}" for score in (s.f, s.top_ami, s.leaf_ami)),
                *(f"{round(count, 1):,g}" for count in (s.sections, s.true_sections)),
            )
            for name, answers, s in rows
        ),
        header=("site", "answers", "hierarchical F", "top AMI", "leaf AMI", "sections", "true"),
    )


def _warn(warning: str) -> None:
    click.echo(output.printable(f"Warning: {warning}"), err=True)
