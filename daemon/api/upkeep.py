"""Routes for deleting pages and sites, extracting them again, and for rejected records."""

from formgrove.daemon.answers.operations import (
    DeadLetterDetail,
    DeadLetterList,
    Deletion,
    Reextraction,
    Replay,
)
from formgrove.daemon.api.routing import Id, Limit, Routes
from formgrove.daemon.engine import Engine
from formgrove.daemon.queries.pages import dead_letters
from formgrove.daemon.queries.pages.assignments import checked_url
from formgrove.daemon.queries.sites.listing import site_name
from formgrove.daemon.store.pages.dead_letters import clear_letters
from formgrove.daemon.store.pages.outdated import count_outdated, queue_stored_html
from formgrove.daemon.upkeep import deleting
from formgrove.daemon.upkeep.replay import replay_letters

routes = Routes()


@routes.add("DELETE", "/v1/pages")
async def delete_page(engine: Engine, url: str) -> Deletion:
    """Delete the page that `GET` finds. Only a newer fetch brings it back."""
    await deleting.delete_page(engine.store, checked_url(url))
    return Deletion(1)


@routes.add("DELETE", "/v1/sites/{site}")
async def delete_site(engine: Engine, site: str) -> Deletion:
    """Delete each of a site's pages, while ingestion goes on. Answers once all are gone."""
    return Deletion(await deleting.delete_site(engine.store, site_name(site)))


@routes.add("POST", "/v1/reextract")
async def extract_again(engine: Engine, site: str | None = None) -> Reextraction:
    """Queue the stored HTML of every page, or of one site's, to be extracted again.
    `GET /v1/status` shows the progress."""
    await engine.store.write(queue_stored_html, site and site_name(site))
    return Reextraction(*await engine.store.read(count_outdated))


@routes.add("GET", "/v1/dead-letters")
async def list_dead_letters(
    engine: Engine, cursor: str | None = None, limit: Limit = 100
) -> DeadLetterList:
    """Rejected records with their causes, the oldest first, paged by cursor."""
    return await engine.store.read(dead_letters.list_dead_letters, cursor=cursor, limit=limit)


@routes.add("DELETE", "/v1/dead-letters")
async def clear_dead_letters(engine: Engine) -> Deletion:
    """Delete every dead letter."""
    return Deletion(await engine.store.write(clear_letters, None))


@routes.add("POST", "/v1/dead-letters/replay")
async def replay_dead_letters(engine: Engine) -> Replay:
    """Take every dead letter in again. Those that are rejected again stay."""
    return await replay_letters(engine.store, engine.pipeline, engine.settings.fields, None)


@routes.add("GET", "/v1/dead-letters/{id}")
async def get_dead_letter(engine: Engine, id: Id) -> DeadLetterDetail:
    """One dead letter, with its record."""
    return await engine.store.read(dead_letters.dead_letter_detail, id)


@routes.add("DELETE", "/v1/dead-letters/{id}")
async def clear_dead_letter(engine: Engine, id: Id) -> Deletion:
    """Delete one dead letter."""
    return Deletion(await engine.store.write(clear_letters, id))


@routes.add("POST", "/v1/dead-letters/{id}/replay")
async def replay_dead_letter(engine: Engine, id: Id) -> Replay:
    """Take one dead letter in again."""
    return await replay_letters(engine.store, engine.pipeline, engine.settings.fields, id)
