"""Printing for people and for programs. Crawled text is never read as markup or control codes."""

import re
import sys
from collections.abc import Iterable, Sequence
from typing import TypeAlias

import click
import msgspec

from formgrove.daemon.answers.assignments import SourceAssignment
from formgrove.daemon.answers.domains import DomainList, TopicList

Row: TypeAlias = Sequence[object]

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: object) -> str:
    return _CONTROL.sub(" ", str(text))


def printable_json(answer: object) -> bytes:
    """Encode JSON with every control code escaped.

    JSON must escape only the first 32 control codes, and a terminal obeys others too.
    """
    text = msgspec.json.encode(answer).decode()
    return _CONTROL.sub(lambda code: f"\\u{ord(code[0]):04x}", text).encode()


def say(*lines: object, err: bool = False) -> None:
    """Print lines that may hold crawled text."""
    for line in lines:
        click.echo(printable(line), err=err)


def print_json(answer: object) -> None:
    click.echo(msgspec.json.format(printable_json(answer), indent=2))


def wants_json() -> bool:
    """Whether the running command was given `--json`."""
    return bool(click.get_current_context().meta["as_json"])


def exit_if_json(answer: object) -> None:
    """With `--json`, print the answer and end the command. Otherwise, do nothing."""
    if wants_json():
        print_json(answer)
        click.get_current_context().exit()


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


def print_table(rows: Iterable[Row], header: Sequence[str] = (), if_empty: str = "") -> None:
    """Print aligned columns, with whole numbers to the right. Nothing is cut or wrapped.

    With no rows, `if_empty` is printed in place of the header.
    """
    if (rows := list(rows)) or not if_empty:
        print_long_table([rows], header)
    else:
        say(if_empty)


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


def _cell(value: object) -> str:
    return "-" if value is None else printable(value)
