"""Routes as typed functions. One signature gives the parsing, the checks and the OpenAPI entry."""

import inspect
import re
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Annotated, Any, TypeAlias, TypeVar, get_type_hints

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


@dataclass(frozen=True)
class Parameter:
    name: str
    type: Any
    in_path: bool
    default: object

    @property
    def required(self) -> bool:
        return self.default is inspect.Parameter.empty


@dataclass(frozen=True)
class Route:
    """One method and path, with its handler.

    The handler takes the engine, then parameters by name. `request` gets aiohttp's own, and `body`
    the request's JSON.
    """

    method: str
    path: str
    handler: Handler
    parameters: list[Parameter]
    takes_request: bool
    body: Any
    answer: Any
    access: Access

    @property
    def pattern(self) -> str:
        """The path for aiohttp, where a word such as `replay` must not pass for an id."""
        return self.path.replace("{id}", "{id:[^/a-z]+}")

    @property
    def summary(self) -> str:
        return " ".join((self.handler.__doc__ or "").split())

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
    def add(
        self, method: str, path: str, answer: object = None, access: Access | None = None
    ) -> Callable[[H], H]:
        """Give `answer` when the handler builds its own response. Unless `access` says otherwise,
        a GET needs a token that reads, and any other method one that writes."""
        needed: Access = access or ("read" if method == "GET" else "write")

        def register(handler: H) -> H:
            hints = get_type_hints(handler, include_extras=True)
            in_path = re.findall(r"{(\w+)}", path)
            _, *signature = inspect.signature(handler).parameters.values()
            parameters = [
                Parameter(p.name, hints[p.name], p.name in in_path, p.default)
                for p in signature
                if p.name not in ("request", "body")
            ]
            returns, body = answer or hints["return"], hints.get("body")
            self.append(
                Route(method, path, handler, parameters, "request" in hints, body, returns, needed)
            )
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
