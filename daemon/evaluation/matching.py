"""Finding each known answer's page in the store."""

from collections.abc import Iterable
from typing import NamedTuple

from sqlite_utils import Database

from formgrove.daemon.answers.assignments import Assignment
from formgrove.daemon.errors import NotFound, UserError
from formgrove.daemon.evaluation.known_answers import KnownAnswer
from formgrove.daemon.queries.pages.assignments import lookup
from formgrove.models.urls import match_key


class AnsweredPage(NamedTuple):
    answer: KnownAnswer
    assignment: Assignment | None
    """None if the page is missing from the store."""


def match_answers(db: Database, answers: Iterable[KnownAnswer]) -> list[AnsweredPage]:
    """Pair each answer with its page's assignment, if the page is stored.

    A page counts once, however many answers lead to it. They must agree.
    """
    pages: dict[str, AnsweredPage] = {}
    for answer in answers:
        try:
            assignment = lookup(db, answer.url)
        except NotFound:
            assignment = None
        key = (assignment and assignment.url) or match_key(answer.url)
        first = pages.get(key, AnsweredPage(answer, assignment)).answer
        for what, old, new in (
            ("label", first.label, answer.label),
            ("path", first.path, answer.path),
        ):
            if None not in (old, new) and old != new:
                raise UserError(
                    f"the answers on lines {first.line} and {answer.line} give one page two "
                    f"{what}s, {old!r} and {new!r}: {answer.url}"
                )
        path = answer.path if first.path is None else first.path
        merged = first._replace(label=first.label or answer.label, path=path)
        pages[key] = AnsweredPage(merged, assignment)
    return list(pages.values())
