"""A general list of what web sites are about.

It gives topics their labels, and tells a link that names a subject ("Recipes") from one that
doesn't ("Log in").
"""

import re
from functools import cache
from importlib import resources
from typing import NamedTuple


class Subject(NamedTuple):
    family: str
    """The broad subject that it lies within, or its own name if it is one."""
    wording: str
    """The words that a site on it uses."""
    passages: list[str]
    """What an encoder reads of it. A broad subject also means all that lies within it."""


@cache
def read_subjects() -> dict[str, Subject]:
    """Return the subjects by name.

    >>> read_subjects()["Baking"].family
    'Food and drink'
    """
    text = resources.files(__package__).joinpath("subjects.txt").read_text(encoding="utf-8")
    subjects = {}
    for family, rest in re.findall("^([^#:\\n]+): (.+)", text, re.MULTILINE):
        names = []
        for name, menu in re.findall(r"(\w[^,(]*)(?:\((.+?)\))?", rest):
            names.append(name := name.strip())
            passages = [menu.replace("/", "\n") or name.lower()]
            subjects[name] = Subject(family, menu or name, passages)
        subjects[family] = Subject(family, family, [family.lower(), "\n".join(names).lower()])
    return subjects
