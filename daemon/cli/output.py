"""Printing for people and for programs. Crawled text is never read as markup or control codes."""

import re
import sys
from collections.abc import Iterable, Sequence
from typing import TypeAlias

import click
import msgspec

from formgrove.daemon.answers.assignments import Assignment, SourceAssignment
from formgrove.daemon.answers.domains import DomainList, TopicList
from formgrove.daemon.answers.operations import (
    JobStatus,
    MeaningStatus,
    Reextraction,
    StoreStatus,
    WithheldPages,
)
from formgrove.daemon.answers.sources import NearDomain

Row: TypeAlias = Sequence[object]

_WITHHELD_SHOWN = 10
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: object) -> str:
    return _CONTROL.sub(" ", str(text))


def printable_json(answer: object) -> bytes:
    """Encode JSON with every control code escaped.

    JSON must escape only the first 32 control codes, and a terminal obeys others too.
    """
    text = msgspec.json.encode(answer).decode()
    return _CONTROL.sub(lambda code: f"\\u{ord(code[0]):04x}", text).encode()


def print_json(answer: object) -> None:
    click.echo(msgspec.json.format(printable_json(answer), indent=2))


def print_json_list(name: str, items: Iterable[object], **rest: object) -> None:
    """Print an object with a long list, an item a line, without holding the list in memory."""
    opening = b'{"%s": [' % name.encode()
    for item in items:
        sys.stdout.buffer.write((opening or b",") + b"\n" + printable_json(item))
        opening = b""
    click.echo(opening + b"\n]" + b"," * bool(rest) + printable_json(rest)[1:])


def print_json_lines(items: Iterable[object]) -> None:
    sys.stdout.buffer.writelines(printable_json(item) + b"\n" for item in items)
    sys.stdout.flush()


def print_table(rows: Iterable[Row], header: Sequence[str] = ()) -> None:
    """Print aligned columns, with whole numbers to the right. Nothing is cut or wrapped."""
    print_long_table([rows], header)


def print_long_table(parts: Iterable[Iterable[Row]], header: Sequence[str]) -> None:
    """Print a table as its parts come. A later part may widen a column."""
    widths: list[int] = []
    for part in parts:
        rows = [header, *part] if header and not widths else list(part)
        if not rows:
            continue
        needed = [max(len(_cell(cell)) for cell in column) for column in zip(*rows, strict=True)]
        widths = list(map(max, needed, widths or needed))
        is_numeric = [bool(header) and isinstance(cell, int) for cell in rows[-1]]
        for row in rows:
            cells = (
                _cell(cell).rjust(width) if to_right else _cell(cell).ljust(width)
                for cell, width, to_right in zip(row, widths, is_numeric, strict=True)
            )
            click.secho("  ".join(cells).rstrip(), bold=(row is header) or None)


def print_status(status: StoreStatus) -> None:
    built = f"{status.generation}, built {status.built_at}" if status.built_at else "none yet"
    print_table(
        [
            ("pages", f"{status.pages:,}"),
            ("sites", f"{status.sites:,}"),
            ("sources", f"{status.sources:,}, of which {status.unassigned:,} unassigned"),
            ("domains", status.domains),
            ("generation", built + "; a rebuild is running" * status.rebuilding),
            ("meaning", _meaning_in_words(status.meaning)),
            *_reextraction_rows(status.reextraction),
            *[("edits", f"{status.dormant_edits:,} dormant; `formgrove edits` says which")]
            * bool(status.dormant_edits),
            *(("trap", f"{site}: its further forms are not sources") for site in status.traps),
            *map(_withheld_row, status.withheld[:_WITHHELD_SHOWN]),
            *map(_job_row, status.jobs),
            *(("problem", problem) for problem in status.problems),
        ]
    )


def _job_row(job: JobStatus) -> tuple[str, str]:
    what = f"{job.description} ({job.reason}), {job.seconds:,.0f} s"
    return ("waiting", f"{what}, for {job.waits_for}") if job.waits_for else ("running", what)


def _withheld_row(pages: WithheldPages) -> tuple[str, str]:
    counts = {
        "gave a bot check or block page": pages.bot_check,
        "gave 403 or 429": pages.refused,
        "were truncated": pages.truncated,
        "gave the reply to a POST": pages.post_reply,
        "gave an error or maintenance page": pages.outage,
    }
    causes = "; ".join(f"{count:,} URL(s) {what}" for what, count in counts.items() if count)
    return "blocked" if pages.bot_check or pages.refused else "skipped", f"{pages.site}: {causes}"


def _reextraction_rows(due: Reextraction) -> list[tuple[str, str]]:
    counts = {"to extract again": due.queued, "await their next fetch": due.awaiting_fetch}
    return [("outdated", f"{count:,} page(s) {what}") for what, count in counts.items() if count]


def _meaning_in_words(meaning: MeaningStatus) -> str:
    if not meaning.model:
        return "no model; sources are compared by their words"
    return (
        f"{meaning.model}, {meaning.encoder}"
        + f"; {meaning.backlog:,} source(s) to encode" * bool(meaning.backlog)
        + "; not yet used by the domains" * (not meaning.in_use)
    )


def print_domains(answer: DomainList) -> None:
    if not answer.domains:
        click.echo(
            f"No domains yet, among {answer.unassigned:,} sources. "
            "They come with the first rebuild, once there are enough sources."
        )
        return
    print_table(
        ((d.id, d.size, d.label, ", ".join(d.field_labels[:4])) for d in answer.domains),
        header=("id", "sources", "label", "common fields"),
    )
    if answer.unassigned:
        click.echo(f"{answer.unassigned:,} source(s) fit no domain.")


def print_topics(answer: TopicList) -> None:
    """Draw the tree. Domains are bold, and marked."""
    by_id = {topic.id: topic for topic in answer.topics}

    def draw(ids: list[int], indent: str) -> None:
        for topic in map(by_id.__getitem__, ids):
            twig, stem = ("└── ", "    ") if topic.id == ids[-1] else ("├── ", "│   ")
            kind = "domain" if topic.level == "domain" else "topic"
            label = click.style(printable(topic.label), bold=kind == "domain")
            details = click.style(f"({topic.size:,} sources, {kind} {topic.id})", dim=True)
            click.echo(f"{indent}{twig}{label} {details}")
            draw(topic.children, indent + stem)

    if not by_id:
        print_domains(DomainList([], answer.unassigned, answer.generation))
        return
    draw([topic.id for topic in answer.topics if topic.parent is None], "")
    if answer.unassigned:
        click.echo(f"{answer.unassigned:,} source(s) fit no domain.")


def where_it_belongs(source: SourceAssignment) -> str:
    text = f"domain {source.domain} ({source.domain_label})" if source.domain else source.state
    if source.state == "pinned":
        return f"pinned to {text}"
    if source.score is not None:
        text += f", score {source.score:.2f}"
    if source.runner_up:
        text += f"; runner-up {source.runner_up}, score {source.runner_up_score:.2f}"
    return text + "; provisional" * source.provisional


def nearness(domain: NearDomain) -> str:
    return f"domain {domain.id} ({domain.label}), score {domain.score:.2f}"


def print_assignment(page: Assignment, section_labels: Sequence[str]) -> None:
    rows: list[tuple[str, object]] = [("url", page.url), ("site", page.site), ("state", page.state)]
    rows += [(f"source {source.id}", where_it_belongs(source)) for source in page.sources]
    if page.topics:
        rows.append(("topics", " > ".join(map(str, page.topics))))
    if page.terms:
        rows.append(("terms", ", ".join(page.terms)))
    if page.nearest_members:
        rows.append(("most like", ", ".join(f"source {id_}" for id_ in page.nearest_members)))
    if page.opensearch:
        rows.append(("opensearch", page.opensearch))
    rows += [("sections", " > ".join(section_labels) or None), ("generation", page.generation)]
    print_table(rows)


def _cell(value: object) -> str:
    return "-" if value is None else printable(value)
