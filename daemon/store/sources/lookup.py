"""Finding the stored source that a form belongs to. `models/forms/source_key.py` has the rule."""

from collections.abc import Collection

from sqlite_utils import Database

from formgrove.daemon.errors import NotFound
from formgrove.daemon.store.pages.fetches import FormSighting
from formgrove.models.forms.form import Form
from formgrove.models.forms.source_key import FEWEST_TO_UNITE, OTHER_NAMES, is_address_family

_MEMBERS = """SELECT coalesce(successor, id) FROM source_families JOIN sources ON id = source_id
    WHERE family = ?"""


def find_source(db: Database, form: FormSighting | Form) -> int | None:
    """Return the id of the stored source that a form belongs to, if any."""
    return source_by_key(db, form) or min(relatives_of(db, form)[1], default=None)


def source_by_key(db: Database, form: FormSighting | Form) -> int | None:
    """Return the source that has one of the form's keys.

    A search box on its own results page counts as the box that the site's other pages show.
    """
    if is_address_family(form.key):
        query = f"{_MEMBERS} ORDER BY pages = 0 AND successor IS NULL, key LIMIT 1"
        if found := db.execute(query, [form.key]).fetchone():
            return int(found[0])
    for key in filter(None, (form.addressed_key, form.key)):
        query = "SELECT coalesce(successor, id) FROM sources WHERE key = ?"
        if found := db.execute(query, [key]).fetchone():
            return int(found[0])
    return None


def relatives_of(
    db: Database, form: FormSighting | Form, replaced: Collection[int] = ()
) -> tuple[str, set[int]]:
    """Return a family that an unknown form shows to be one source, and its members' ids.

    `replaced` are the sources that the form's page has just lost. One page that changes a field's
    name between two fetches is proof enough.
    """
    for family in form.families:
        if fewest := FEWEST_TO_UNITE.get(family[0]):
            members = [id_ for (id_,) in db.execute(f"{_MEMBERS} LIMIT {fewest}", [family])]
            is_renamed = family[0] == OTHER_NAMES and any(id_ in replaced for id_ in members)
            if len(members) + 1 >= fewest or is_renamed:
                return family, set(members)
    return "", set()


def current_id(db: Database, source_id: int) -> int:
    """Return the id that a source goes by now, which differs if it turned out to be another."""
    query = "SELECT coalesce(successor, id) FROM sources WHERE id = ?"
    if found := db.execute(query, [source_id]).fetchone():
        return int(found[0])
    raise NotFound(f"there is no source {source_id}")
