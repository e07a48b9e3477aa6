"""`formgrove source`: show a source's domain, and how to query it."""

import click

from formgrove.daemon.answers.sources import FormField, SourceDetail
from formgrove.daemon.cli import options
from formgrove.daemon.cli.asker import Asker, with_asker
from formgrove.daemon.cli.output import Row, nearness, print_json, print_table, where_it_belongs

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
@click.argument("source_id", type=options.ID, metavar="ID")
@with_asker
def source(asker: Asker, source_id: int, as_json: bool) -> None:
    """Show a source's domain, and how to query it.

    Example: formgrove source 41
    """
    found = asker.ask(
        "/v1/sources/{source_id}",
        "sources.summaries:source_detail",
        SourceDetail,
        source_id=source_id,
    )
    if as_json:
        print_json(found)
        return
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
        *(("near", nearness(domain)) for domain in found.nearest_domains),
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
    print_table(
        (_row(field, {}) for field in found.fields),
        header=("field", "type", "label", "attribute", "default", "first options"),
    )


def _row(field: FormField, attributes: dict[int | None, str]) -> Row:
    marks = field.type, "required" * field.required, "multiple" * field.multiple, _ROLES[field.role]
    default = ", ".join(option.value for option in field.options if option.selected) or field.value
    texts = [option.text or option.value for option in field.options[:_OPTIONS_SHOWN]]
    if (more := len(field.options) - _OPTIONS_SHOWN) > 0:
        texts.append(f"and {more:,} more")
    kind, attribute = ", ".join(filter(None, marks)), attributes.get(field.attribute, "")
    return field.name, kind, field.label, attribute, default, ", ".join(texts)
