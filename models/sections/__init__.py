"""A site's hierarchy of sections (HSClus), and the placement of new pages in it."""

from typing import TYPE_CHECKING

from formgrove.models.sections.model import Placement, SectionModel
from formgrove.models.sections.scores import hierarchical_f
from formgrove.models.sections.section import Section

if TYPE_CHECKING:
    from formgrove.models.sections.hsclus import HSClus

__all__ = ["HSClus", "Placement", "Section", "SectionModel", "hierarchical_f"]


def __getattr__(name: str) -> "type[HSClus]":
    # Imported on first use, so that placing a page doesn't wait for scikit-learn to load.
    if name == "HSClus":
        from formgrove.models.sections.hsclus import HSClus

        return HSClus
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
