"""The command that scores the domains and sections against known answers."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

import click
import msgspec

from formgrove.daemon.cli import options
from formgrove.daemon.cli.config import F
from formgrove.daemon.cli.output import Row, print_json, print_table, say, wants_json
from formgrove.daemon.errors import UserError

if TYPE_CHECKING:
    from formgrove.daemon.evaluation.domain_scores import ClassScore, DomainScores
    from formgrove.daemon.evaluation.section_scores import SectionScores, SiteScore


def _field_option(name: str, contents: str) -> Callable[[F], F]:
    meaning = f"The field or column that holds {contents}."
    return click.option(
        f"--{name}-field", default=name, show_default=True, metavar="NAME", help=meaning
    )


@click.command()
@click.argument("answers", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@options.data
@_field_option("url", "a page's URL")
@_field_option("label", "its class")
@_field_option("path", "its sections, outermost first")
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
    if wants_json():
        print_json((msgspec.structs.asdict(domains) if domains else {}) | {"sections": sections})
    else:
        if domains:
            _print_domain_scores(domains)
        if domains and sections:
            click.echo()
        if sections:
            _print_section_scores(sections)
    say(*(f"Warning: {warning}" for warning in warnings), err=True)


def _print_domain_scores(scores: "DomainScores") -> None:
    facts = [
        ("F", f"{scores.f:.3f}"),
        ("entropy", f"{scores.entropy:.3f}"),
        ("tree F", f"{scores.tree_f:.3f}, with {scores.topics:,} topics"),
        ("answers", f"{scores.answers:,}"),
        ("matched", f"{scores.matched:,}, of which {scores.unassigned:,} unassigned"),
        ("missing", f"{scores.missing:,}"),
    ]
    print_table(facts)
    click.echo()
    header = ("class", "answers", "precision", "recall", "F", "best domain")
    print_table(map(_class_row, scores.classes), header)


def _class_row(c: "ClassScore") -> Row:
    shares = (f"{share:.3f}" for share in (c.precision, c.recall, c.f))
    return c.label, c.answers, *shares, c.domain and f"{c.domain} ({c.domain_label})"


def _print_section_scores(scores: "SectionScores") -> None:
    rows = [(site.site, f"{site.answers:,}", *_figures(site)) for site in scores.sites]
    header = ("site", "answers", "hierarchical F", "top AMI", "leaf AMI", "sections", "true")
    print_table([*rows, ("mean", None, *_figures(scores))], header)


def _figures(s: "SiteScore | SectionScores") -> list[str]:
    scores = [f"{score:.3f}" for score in (s.f, s.top_ami, s.leaf_ami)]
    return scores + [f"{round(count, 1):,g}" for count in (s.sections, s.true_sections)]
