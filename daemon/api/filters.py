"""The filters of the lists of sources and pages, as query parameters."""

from typing import Annotated, get_args

from msgspec import Meta

from formgrove.daemon.api.routing import Id, Parameter
from formgrove.daemon.kinds import Access, Kind

_Score = Annotated[float, Meta(ge=0, le=1)]
_Time = Annotated[str, Meta(description="When first seen, as in 2025-01-31T09:30:00Z.")]
# The queries check text, in any letter case, so the choices here only document it.
FILTERS = [
    Parameter("domain", Id),
    Parameter("topic", Id),
    Parameter("site", str),
    Parameter("crawl", str),
    Parameter("kind", Annotated[str, Meta(extra_json_schema={"enum": list(get_args(Kind))})]),
    Parameter("access", Annotated[str, Meta(extra_json_schema={"enum": list(get_args(Access))})]),
    Parameter("language", Annotated[str, Meta(description="An ISO 639-1 code.")]),
    Parameter("min_score", _Score),
    Parameter("max_score", _Score),
    Parameter("since", _Time),
    Parameter("before", _Time),
    Parameter("seen_since", Annotated[str, Meta(description="Last seen then or later.")]),
]
