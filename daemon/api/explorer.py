"""The explorer's files. They hold nothing of the store, and are no part of the API's document."""

from pathlib import Path

from aiohttp import web

from formgrove.daemon.api.routing import Routes
from formgrove.daemon.engine import Engine

_FOLDER = Path(__file__).parent.with_name("explorer")
_TYPES = {
    ".html": "text/html",
    ".js": "text/javascript",
    ".css": "text/css",
    ".svg": "image/svg+xml",
}
# With Trusted Types required and no policy allowed, the browser refuses to parse text as HTML.
_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
    "require-trusted-types-for 'script'; trusted-types 'none'"
)

routes = Routes()


def _serve(address: str, file: Path) -> None:
    @routes.add("GET", address, access="open")
    async def get_file(engine: Engine) -> web.Response:
        return web.Response(
            body=file.read_bytes(),
            content_type=_TYPES[file.suffix],
            charset="utf-8",
            headers={"Content-Security-Policy": _POLICY},
        )


_serve("/", _FOLDER / "index.html")
for _file in _FOLDER.rglob("*"):
    if _file.suffix in _TYPES and _file.suffix != ".html":
        _serve(f"/explorer/{_file.relative_to(_FOLDER).as_posix()}", _file)
