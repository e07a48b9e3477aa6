"""Finding values in a JSON object whose writer chose the names."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Any, TypeAlias

Item: TypeAlias = dict[str, Any]

ABSENT: Any = object()
_WORD_BREAKS = re.compile(r"[\s_-]")


@lru_cache(maxsize=1024)
def _letters(name: str) -> str:
    return _WORD_BREAKS.sub("", name).lower()


def by_letters(value: object) -> Item:
    """An object keyed so that `fetched_at`, `fetchedAt` and `Fetched-At` are all `fetchedat`."""
    if not isinstance(value, dict):
        return {}
    # Of two spellings, the one in lower case comes last, and so wins.
    names = sorted((name for name in value if len(name) <= 100), key=str.islower)
    return {_letters(name): value[name] for name in names}


def single(value: object) -> object:
    """Unwrap a list of one value, as Scrapy's item loaders and most lists of headers give."""
    return value[0] if isinstance(value, list) and len(value) == 1 else value


def value_at(value: object, path: str) -> object:
    """What a path such as `page.bodies.0` or `page.bodies[0]` leads to, or ABSENT."""
    steps = re.sub(r"\[(\d+)\]", r".\1", path).removeprefix(".")
    while steps:
        if isinstance(value, dict) and steps in value:  # A name may hold dots of its own.
            return value[steps]
        step, _, steps = steps.partition(".")
        if isinstance(value, dict):
            value = value[step] if step in value else by_letters(value).get(_letters(step), ABSENT)
        elif isinstance(value, list) and step.isdecimal() and int(step) < len(value):
            value = value[int(step)]
        else:
            return ABSENT
    return value


def leaves(value: object, path: str = "") -> Iterator[tuple[str, object]]:
    """Each plain value with its path. The first object in a list stands for the rest."""
    if isinstance(value, dict) and (value or not path):
        for name, child in value.items():
            yield from leaves(child, f"{path}.{name[:100]}" if path else name[:100])
    elif isinstance(value, list) and value and isinstance(value[0], dict):
        yield from leaves(value[0], f"{path}.0")
    else:
        yield path, single(value)
