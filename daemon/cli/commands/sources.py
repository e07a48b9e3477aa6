"""The commands that list and show sources."""

from collections.abc import Iterator
from itertools import chain
from typing import Any

import click

from formgrove.daemon.answers.sources import (
    FormField,
    ListedSource,
    NearDomain,
    ReviewQueue,
    SimilarSources,
    SourceDetail,
    SourceList,
)
from formgrove.daemon.cli import options, output
from formgrove.daemon.cli.asker import Asker, with_asker
from formgrove.daemon.cli.output import exit_if_json, print_table, printable, where_it_belongs
from formgrove.daemon.cli.values import ID

_HEADER = ("id", "domain", "kind", "access", "language", "site", "template, or else page")
_OPTIONS_SHOWN = 5
_ACCESS = {
    "url": "url: a GET will do",
    "post": "post: a POST will do",
    "session": "session: load its page first, for a token or view state",
    "script": "script: only a browser can send it",
    None: "not known until its page is read again",
}
_ROLES = {"state": "page state", "trap": "spam trap", "other_box": "of another box", None: ""}


@click.command()
@options.filters
@with_asker
def sources(asker: Asker, **wanted: Any) -> None:
    """List the sources that pass every filter, by id.

    Example: formgrove sources --domain 3 --kind structured --access url
    """
    parts = ask_sources(asker, **wanted)
    first = next(parts)
    parts = chain([first], parts)
    if output.wants_json():
        found = chain.from_iterable(part.sources for part in parts)
        output.print_json_list("sources", found, next_cursor=None, generation=first.generation)
    elif first.sources:
        output.print_long_table((map(_row, part.sources) for part in parts), _HEADER)
    else:
        is_filtered = any(value is not None for value in wanted.values())
        click.echo("No source matches." if is_filtered else "No sources yet.")


def ask_sources(asker: Asker, **arguments: Any) -> Iterator[SourceList]:
    query = "sources.source_lists:list_sources"
    return asker.ask_in_parts("/v1/sources", query, SourceList, **arguments)


def _row(s: ListedSource) -> output.Row:
    return s.id, str(s.domain or "-"), s.kind, s.access, s.language, s.site, s.url_template or s.url


@click.command()
@click.argument("source_id", type=ID, metavar="ID")
@with_asker
def source(asker: Asker, source_id: int) -> None:
    """Show a source's domain, and how to query it.

    Example: formgrove source 41
    """
    found = asker.ask("/v1/sources/{}", "sources.summaries:source_detail", SourceDetail, source_id)
    exit_if_json(found)
    facts = [
        (f"source {found.id}", where_it_belongs(found)),
        ("name", found.name),
        ("description", found.description),
        ("also", f"source {source_id}, which turned out to be this one" * (found.id != source_id)),
        ("page", found.url + f", one of {found.page_count:,}" * (found.page_count > 1)),
        ("last seen", f"{found.last_seen}; its page last gave {found.last_status}"),
        ("language", found.language),
        *(("variant", f"{copy.action} ({copy.language or '?'})") for copy in found.variants),
        ("provider", found.provider),
        *(("most like", f"source {member}") for member in found.nearest_members),
        *(("near", _nearness(domain)) for domain in found.nearest_domains),
        ("kind", found.kind),
        ("origin", found.origin),
        ("access", _ACCESS[found.access]),
        ("form", f"{found.method.upper()} {found.action}"),
        ("template", found.url_template),
        ("enctype", found.enctype),
        ("charset", found.charset),
        ("opensearch", found.opensearch),
    ]
    print_table((name, value) for name, value in facts if value)
    click.echo()
    header = ("field", "type", "label", "attribute", "default", "first options")
    print_table(map(_field_row, found.fields), header)


def _field_row(field: FormField) -> output.Row:
    marks = field.type, "required" * field.required, "multiple" * field.multiple, _ROLES[field.role]
    default = ", ".join(option.value for option in field.options if option.selected) or field.value
    texts = [option.text or option.value for option in field.options[:_OPTIONS_SHOWN]]
    if (more := len(field.options) - _OPTIONS_SHOWN) > 0:
        texts.append(f"and {more:,} more")
    kind = ", ".join(filter(None, marks))
    return field.name, kind, field.label, field.attribute, default, ", ".join(texts)


@click.command()
@click.argument("source_id", type=ID, metavar="ID")
@options.most("--limit", "The most to show.", default=10)
@with_asker
def similar(asker: Asker, source_id: int, limit: int) -> None:
    """List the sources of other sites that are nearest to one in meaning.

    Example: formgrove similar 41
    """
    query = "sources.nearest:similar_sources"
    found = asker.ask("/v1/sources/{}/similar", query, SimilarSources, source_id, limit=limit)
    exit_if_json(found)
    print_table(
        ((s.id, f"{s.similarity:.2f}", s.language, s.url) for s in found.sources),
        header=("source", "similarity", "language", "page"),
        if_empty="None yet: this source, or every other site's, has no meaning so far.",
    )


@click.command()
@options.most("--limit", "The most to show.", default=20)
@with_asker
def review(asker: Asker, limit: int) -> None:
    """List the unassigned and the least certain sources, each with its three nearest domains.

    Example: formgrove review --limit 5
    """
    queue = asker.ask("/v1/review", "sources.review:review_queue", ReviewQueue, limit=limit)
    exit_if_json(queue)
    for source in queue.sources:
        lines = [f"source {source.id}: {source.title} {source.url}", where_it_belongs(source)]
        lines += (f"near {_nearness(domain)}" for domain in source.nearest_domains)
        click.echo("\n  ".join(map(printable, lines)))
    click.echo(
        f"{queue.unassigned:,} unassigned, and {queue.close_calls:,} close call(s)."
        + " Pick with `formgrove pin SOURCE DOMAIN`." * bool(queue.sources)
    )


def _nearness(domain: NearDomain) -> str:
    return f"domain {domain.id} ({domain.label}), score {domain.score:.2f}"
