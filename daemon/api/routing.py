"""Routes as typed functions. One signature gives the parsing, the checks and the OpenAPI entry."""

import inspect
from collections.abc import Awaitable, Callable, Iterable
from typing import Annotated, Any, NamedTuple, TypeAlias, TypeVar, get_type_hints

import msgspec
from aiohttp import web

from formgrove.daemon.api.bodies import read_small_body
from formgrove.daemon.api.guard import Access
from formgrove.daemon.engine import Engine
from formgrove.daemon.errors import NotFound, UserError
from formgrove.models.urls import without_credentials

ENGINE = web.AppKey("engine", Engine)

Id: TypeAlias = Annotated[int, msgspec.Meta(ge=1, le=2**53)]
Limit: TypeAlias = Annotated[int, msgspec.Meta(ge=1, le=1000)]
Handler: TypeAlias = Callable[..., Awaitable[object]]
H = TypeVar("H", bound=Handler)


class Parameter(NamedTuple):
    name: str
    type: Any
    in_path: bool = False
    default: object = None

    @property
    def required(self) -> bool:
        return self.default is inspect.Parameter.empty


class Route:
    """One method and path, with its handler.

    The handler takes the engine, then parameters by name. `request` gets aiohttp's own, `body` the
    request's JSON, and `**filters` those of the `filters` that are given.

    Give `answer` when the handler builds its own response. Unless `access` says otherwise, a GET
    needs a token that reads, and any other method one that writes.
    """

    def __init__(
        self,
        method: str,
        path: str,
        handler: Handler,
        answer: object = None,
        access: Access | None = None,
        filters: Iterable[Parameter] = (),
    ) -> None:
        hints = get_type_hints(handler, include_extras=True)
        self.method, self.path, self.handler = method, path, handler
        self.access: Access = access or ("read" if method == "GET" else "write")
        self.answer: Any = answer or hints["return"]
        self.body: Any = hints.get("body")
        self.takes_request = "request" in hints
        self.parameters = [
            Parameter(name, hints[name], f"{{{name}}}" in path, parameter.default)
            for name, parameter in inspect.signature(handler).parameters.items()
            if name not in ("engine", "request", "body", "filters")
        ]
        self.parameters += filters
        # For aiohttp, where a word such as `replay` must not pass for an id.
        self.pattern = path.replace("{id}", "{id:[^/a-z]+}")

    async def respond(self, request: web.Request) -> web.StreamResponse:
        known = [parameter.name for parameter in self.parameters if not parameter.in_path]
        if self.path.startswith("/v1/") and (unknown := request.query.keys() - known):
            raise UserError(
                f"there is no query parameter {without_credentials(min(unknown))[:100]!a}; "
                f"this route takes {', '.join(known) or 'none'}"
            )
        arguments: dict[str, object] = {"request": request} if self.takes_request else {}
        for parameter in self.parameters:
            given = request.match_info if parameter.in_path else request.query
            if not parameter.in_path and len(request.query.getall(parameter.name, ())) > 1:
                raise UserError(f"the query parameter `{parameter.name}` is given more than once")
            if parameter.name in given:
                arguments[parameter.name] = _convert(parameter, given[parameter.name])
            elif parameter.required:
                raise UserError(f"the query parameter `{parameter.name}` is missing")
        if self.body:
            arguments["body"] = await _read_body(request, self.body)
        answer = await self.handler(request.app[ENGINE], **arguments)
        return answer if isinstance(answer, web.StreamResponse) else json_response(answer)


class Routes(list[Route]):
    def add(self, method: str, path: str, **options: Any) -> Callable[[H], H]:
        """Make the decorated function a `Route`'s handler."""

        def register(handler: H) -> H:
            self.append(Route(method, path, handler, **options))
            return handler

        return register


def json_response(answer: object, status: int = 200) -> web.Response:
    body = msgspec.json.encode(answer) + b"\n"
    return web.Response(body=body, status=status, content_type="application/json")


async def _read_body(request: web.Request, shape: Any) -> object:
    try:
        return msgspec.json.decode(await read_small_body(request), type=shape)
    except (ValueError, RecursionError) as error:
        raise UserError(f"the request's body can't be used: {error}") from None


def _convert(parameter: Parameter, text: str) -> object:
    try:
        text.encode()  # A bad percent escape arrives as a lone surrogate.
        if (value := msgspec.convert(text, parameter.type, strict=False)) is None:
            raise msgspec.ValidationError("leave it out instead")
        return value
    except (msgspec.ValidationError, UnicodeError) as error:
        fault = NotFound if parameter.in_path else UserError
        raise fault(
            f"`{parameter.name}` can't be {without_credentials(text)[:100]!a}: {error}"
        ) from None
