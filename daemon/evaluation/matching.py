"""Finding each known answer's page in the store."""

from collections.abc import Iterable
from typing import NamedTuple

from sqlite_utils import Database

from formgrove.daemon.answers import Assignment
from formgrove.daemon.errors import NotFound, UserError
from formgrove.daemon.evaluation.known_answers import KnownAnswer
from formgrove.daemon.queries.assignments import lookup
from formgrove.models.urls import match_key


class AnsweredPage(NamedTuple):
    answer: KnownAnswer
    assignment: Assignment | None
    """None if the page is missing from the store."""


def match_answers(db: Database, answers: Iterable[KnownAnswer]) -> list[AnsweredPage]:
    """A page counts once, however many answers lead to it. They must agree."""
    pages: dict[str, AnsweredPage] = {}
    for answer in answers:
        try:
            assignment = lookup(db, answer.url)
        except NotFound:
            assignment = None
        key = (assignment and assignment.url) or match_key(answer.url)
        first = pages.setdefault(key, AnsweredPage(answer, assignment)).answer
        if first.label != answer.label:
            raise UserError(
                f"the answers on lines {first.line} and {answer.line} give one page two labels, "
                f"{first.label!r} and {answer.label!r}: {answer.url}"
            )
    return list(pages.values())
