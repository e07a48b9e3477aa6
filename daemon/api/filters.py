"""The filters of the lists of sources and pages, as query parameters."""

import inspect
from collections.abc import Callable
from typing import Annotated, get_args

from msgspec import Meta

from formgrove.daemon.api.routing import H, Id
from formgrove.daemon.kinds import Access, Kind

_Score = Annotated[float, Meta(ge=0, le=1)]
_Time = Annotated[str, Meta(description="When first seen, as in 2025-01-31T09:30:00Z.")]
# The queries check text, in any letter case, so the choices here only document it.
_PARAMETERS = {
    "domain": Id,
    "topic": Id,
    "site": str,
    "crawl": str,
    "kind": Annotated[str, Meta(extra_json_schema={"enum": list(get_args(Kind))})],
    "access": Annotated[str, Meta(extra_json_schema={"enum": list(get_args(Access))})],
    "language": Annotated[str, Meta(description="An ISO 639-1 code.")],
    "min_score": _Score,
    "max_score": _Score,
    "since": _Time,
    "before": _Time,
    "seen_since": Annotated[str, Meta(description="Last seen then or later.")],
}


def takes_filters(but: str | None = None) -> Callable[[H], H]:
    """Spell out a handler's `**filters` in its signature, from which its route is made."""
    types = {name: type_ for name, type_ in _PARAMETERS.items() if name != but}

    def spell_out(handler: H) -> H:
        *own, _ = inspect.signature(handler).parameters.values()
        added = [inspect.Parameter(n, inspect.Parameter.KEYWORD_ONLY, default=None) for n in types]
        vars(handler)["__signature__"] = inspect.Signature([*own, *added])
        handler.__annotations__ |= types
        return handler

    return spell_out
