"""Sources grouped into topic domains, by CAFC."""

from typing import TYPE_CHECKING

from formgrove.models.domains.model import DomainModel
from formgrove.models.domains.results import Domain, Match

if TYPE_CHECKING:
    from formgrove.models.domains.cafc import CAFC

__all__ = ["CAFC", "Domain", "DomainModel", "Match"]


def __getattr__(name: str) -> "type[CAFC]":
    # Live assignment needs only numpy, so it doesn't wait for scipy to load.
    if name == "CAFC":
        from formgrove.models.domains.cafc import CAFC

        return CAFC
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
