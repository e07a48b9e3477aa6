"""A site's hierarchy of sections (HSClus), and the placement of new pages in it."""

from formgrove.models.sections.hsclus import HSClus
from formgrove.models.sections.model import Placement, SectionModel
from formgrove.models.sections.scores import hierarchical_f
from formgrove.models.sections.section import Section

__all__ = ["HSClus", "Placement", "Section", "SectionModel", "hierarchical_f"]
