"""Drawing a site's hierarchy, with each source under the section where it lives."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import click

from formgrove.daemon.answers.sites import SectionNode, SiteTree
from formgrove.daemon.cli.output import printable


@dataclass(frozen=True)
class TreeDrawing:
    patterns: bool = False
    front_pages: bool = False

    def print(self, tree: SiteTree) -> None:
        click.secho(f"{printable(tree.site)} ({tree.pages:,} pages)", bold=True)
        notes = _source_lines(tree, tree.pages, tree.sections)
        for line in self._below(notes, tree.sections, ""):
            click.echo(line)
        if not tree.sections:
            click.echo("No sections: the site is too small to split, or awaits its first rebuild.")
        elif tree.unsectioned:
            click.secho(f"In no section: {tree.unsectioned:,} of its pages", dim=True)

    def _below(
        self, notes: list[str], sections: Sequence[SectionNode], indent: str
    ) -> Iterator[str]:
        for note in notes:
            yield f"{indent}{'│ ' if sections else '  '}{printable(note)}"
        for section in sections:
            twig, stem = ("└── ", "    ") if section is sections[-1] else ("├── ", "│   ")
            details = click.style(f"({section.size:,} pages, id {section.id})", dim=True)
            yield f"{indent}{twig}{printable(section.label)} {details}"
            yield from self._below(self._notes(section), section.children, indent + stem)

    def _notes(self, section: SectionNode) -> list[str]:
        return [
            *[f"front page: {section.front_page}"] * self.front_pages,
            *[f"pattern: {section.pattern or 'none fits'}"] * self.patterns,
            *_source_lines(section, section.size, section.children),
        ]


def _source_lines(
    holder: SiteTree | SectionNode, size: int, children: Sequence[SectionNode]
) -> list[str]:
    """Return a line for each source that lives in a section.

    Where the depth cuts the tree, a section stands in for those below it.
    """
    homes = ("here",) if children else ("here", "below")
    lines = [
        f"* source {source.id} on {source.pages:,} of {size:,} pages: {source.action}"
        + (f", domain {source.domain} ({source.domain_label})" if source.domain else "")
        for source in holder.sources
        if source.home in homes
    ]
    more = sum(getattr(holder.source_counts, home) for home in homes) - len(lines)
    return lines + [f"* and {more:,} more"] * bool(more)
