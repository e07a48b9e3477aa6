"""Each domain's stored attributes."""

import functools

import msgspec
from sqlite_utils import Database

from formgrove.models.attributes.schema import Attribute, Schema
from formgrove.models.forms.form import Form

_SERVING = "FROM attributes JOIN state USING (domain_set) WHERE domain_id = ?"


def store_schema(
    db: Database, domain_set: int, domain_id: int, schema: Schema, weights: dict[int, float]
) -> None:
    records = map(msgspec.msgpack.encode, (schema, weights))
    db.execute("INSERT INTO attributes VALUES (?, ?, ?, ?)", [domain_set, domain_id, *records])


def read_schema(db: Database, domain_id: int | None) -> Schema:
    """Return a serving domain's attributes. The result is shared, and must not be changed."""
    found = db.execute(f"SELECT schema {_SERVING}", [domain_id]).fetchone()
    return _decoded(found[0]) if found else Schema()


def read_weights(db: Database, domain_id: int) -> dict[int, float]:
    """Return the sources that a domain had at its rebuild, and how many each stands for."""
    found = db.execute(f"SELECT weights {_SERVING}", [domain_id]).fetchone()
    return msgspec.msgpack.decode(found[0], type=dict[int, float]) if found else {}


def language_of_fields(db: Database, source_id: int) -> str:
    [(language,)] = db.execute("SELECT language FROM sources WHERE id = ?", [source_id])
    return str(language or "en")


def attributes_of(db: Database, source_id: int, form: Form) -> dict[int, Attribute]:
    """Return the attributes of a source's fields in its domain, by the fields' positions."""
    query = "SELECT domain_id FROM assignments JOIN state USING (domain_set) WHERE source_id = ?"
    (domain_id,) = db.execute(query, [source_id]).fetchone() or [None]
    return read_schema(db, domain_id).match(form.fields, language_of_fields(db, source_id))


@functools.lru_cache(maxsize=128)
def _decoded(record: bytes) -> Schema:
    return msgspec.msgpack.decode(record, type=Schema)
