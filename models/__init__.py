"""Formgrove's models, usable as a library. These names are the public ones.

Each is imported on first use, so that parsing a page never loads scikit-learn.
"""

import importlib
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from formgrove.models.crawls import sources_of
    from formgrove.models.domains import CAFC, Domain, DomainModel, Match
    from formgrove.models.forms.field import Field
    from formgrove.models.forms.form import Form
    from formgrove.models.forms.training import FormFilter
    from formgrove.models.meaning.encoder import Encoder
    from formgrove.models.pages.extraction import extract
    from formgrove.models.pages.features import Link, LinkGroup, PageFeatures
    from formgrove.models.scores import entropy, f_measure
    from formgrove.models.sections import HSClus, Placement, Section, SectionModel
    from formgrove.models.sections.scores import hierarchical_f
    from formgrove.models.source import Source

__all__ = [
    "CAFC",
    "Domain",
    "DomainModel",
    "Encoder",
    "Field",
    "Form",
    "FormFilter",
    "HSClus",
    "Link",
    "LinkGroup",
    "Match",
    "PageFeatures",
    "Placement",
    "Section",
    "SectionModel",
    "Source",
    "entropy",
    "extract",
    "f_measure",
    "hierarchical_f",
    "sources_of",
]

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


def __getattr__(name: str) -> object:
    for module, names in _NAMES_BY_MODULE.items():
        if name in names:
            return getattr(importlib.import_module(f"{__name__}.{module}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


if __name__ == "models":  # In a checkout, that would load a second copy.
    raise ImportError("import this as formgrove.models")
