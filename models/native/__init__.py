"""Compiled twins of the steps of parsing that take longest.

They are built at installation where there is a C++ compiler. Each gives the same result as the
Python function or class of the same name, in the file of the same name, which runs otherwise.
Their gain comes from making fewer objects: compiling the Python as it is, lxml's tree with XPath,
and remembering a site's repeated markup each gain under a tenth.
"""

import importlib
from collections.abc import Callable
from typing import TypeVar, cast

Function = TypeVar("Function", bound=Callable[..., object])

PYTHON_TWINS: dict[object, object] = {}
"""The Python function that each compiled one stands in for."""


def compiled_if_built(function: Function) -> Function:
    """Return a function's compiled twin, or the function itself if there is none here."""
    try:
        module = importlib.import_module(f"{__name__}.{function.__module__.rpartition('.')[2]}")
    except ImportError:
        return function
    twin = getattr(module, function.__name__)
    PYTHON_TWINS[twin] = function
    return cast(Function, twin)
