"""Formgrove as a library: the daemon's client, and the names of `formgrove.models` and `.streams`.

Each is imported on first use, so `import formgrove` loads neither numpy nor scikit-learn.
"""

# ruff: noqa: F403, F405 (the two packages list their names, and `__all__` repeats them)

import importlib
from typing import TYPE_CHECKING

__all__ = [
    "CAFC",
    "MAX_JSON_DEPTH",
    "MAX_PAGE_BYTES",
    "MAX_RECORD_BYTES",
    "BadRecord",
    "Client",
    "ClientError",
    "CrawlRecord",
    "Domain",
    "DomainModel",
    "Encoder",
    "Field",
    "FieldMapping",
    "Form",
    "FormFilter",
    "HSClus",
    "Link",
    "LinkGroup",
    "Match",
    "PageFeatures",
    "Placement",
    "Record",
    "Section",
    "SectionModel",
    "Source",
    "__version__",
    "complete_request",
    "entropy",
    "extract",
    "f_measure",
    "hierarchical_f",
    "list_files",
    "parse_fields",
    "read_file",
    "read_files",
    "read_stream",
    "sources_of",
    "to_native",
]
_OF_THE_CLIENT = {
    "Client": "formgrove.daemon.client.public",
    "ClientError": "formgrove.daemon.client.http",
    "complete_request": "formgrove.daemon.client.sessions",
}

if TYPE_CHECKING:
    from formgrove.daemon.client.http import ClientError
    from formgrove.daemon.client.public import Client
    from formgrove.daemon.client.sessions import complete_request
    from formgrove.models import *
    from formgrove.streams import *

    __version__: str
else:
    # Hidden from type checkers, which would otherwise accept any misspelt name.
    def __getattr__(name: str) -> object:
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        if name == "__version__":
            return importlib.import_module("importlib.metadata").version(__name__)
        if name in _OF_THE_CLIENT:
            return getattr(importlib.import_module(_OF_THE_CLIENT[name]), name)
        package = importlib.import_module("formgrove.models")
        if name not in package.__all__:
            package = importlib.import_module("formgrove.streams")
        return getattr(package, name)


def __dir__() -> list[str]:
    return __all__
