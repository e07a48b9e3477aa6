"""Formgrove's models, usable as a library. These names are the public ones.

Each is imported on first use, so that parsing a page never loads scikit-learn.
"""

import importlib
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from formgrove.models.crawls import sources_of as sources_of
    from formgrove.models.domains import CAFC as CAFC
    from formgrove.models.domains import Domain as Domain
    from formgrove.models.domains import DomainModel as DomainModel
    from formgrove.models.domains import Match as Match
    from formgrove.models.forms.field import Field as Field
    from formgrove.models.forms.form import Form as Form
    from formgrove.models.forms.training import FormFilter as FormFilter
    from formgrove.models.meaning.encoder import Encoder as Encoder
    from formgrove.models.pages.extraction import extract as extract
    from formgrove.models.pages.features import Link as Link
    from formgrove.models.pages.features import LinkGroup as LinkGroup
    from formgrove.models.pages.features import PageFeatures as PageFeatures
    from formgrove.models.scores import entropy as entropy
    from formgrove.models.scores import f_measure as f_measure
    from formgrove.models.sections import HSClus as HSClus
    from formgrove.models.sections import Placement as Placement
    from formgrove.models.sections import Section as Section
    from formgrove.models.sections import SectionModel as SectionModel
    from formgrove.models.sections.scores import hierarchical_f as hierarchical_f
    from formgrove.models.source import Source as Source

_NAMES_BY_MODULE = {
    "crawls": ("sources_of",),
    "domains": ("CAFC", "Domain", "DomainModel", "Match"),
    "source": ("Source",),
    "forms.training": ("FormFilter",),
    "meaning.encoder": ("Encoder",),
    "pages.extraction": ("extract",),
    "forms.field": ("Field",),
    "forms.form": ("Form",),
    "pages.features": ("Link", "LinkGroup", "PageFeatures"),
    "scores": ("entropy", "f_measure"),
    "sections": ("HSClus", "Placement", "Section", "SectionModel"),
    "sections.scores": ("hierarchical_f",),
}
__all__ = sorted(name for names in _NAMES_BY_MODULE.values() for name in names)


def __getattr__(name: str) -> object:
    for module, names in _NAMES_BY_MODULE.items():
        if name in names:
            return getattr(importlib.import_module(f"{__name__}.{module}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


if __name__ == "models":  # In a checkout, that would load a second copy.
    raise ImportError("import this as formgrove.models")
