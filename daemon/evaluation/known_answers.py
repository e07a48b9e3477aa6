"""Known answers: the class that each URL should have."""

import unicodedata
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from formgrove.daemon.errors import UserError
from formgrove.daemon.evaluation.answer_files import read_rows
from formgrove.daemon.queries.assignments import checked_url
from formgrove.streams.text import valid_unicode


class KnownAnswer(NamedTuple):
    line: int
    url: str
    label: str


def read_answers(path: Path, url_field: str, label_field: str) -> list[KnownAnswer]:
    """Labels that differ only in case, width, spacing or a full stop are one class."""
    try:
        answers = list(_answers(path, url_field, label_field))
    except UserError as error:
        raise UserError(f"{path}: {error}") from error
    if not answers:
        raise UserError(f"{path} holds no answers")
    return answers


def _answers(path: Path, url_field: str, label_field: str) -> Iterator[KnownAnswer]:
    spellings: dict[str, str] = {}
    for line, (url, label) in read_rows(path, (url_field, label_field)):
        try:
            url = checked_url(_text(url, url_field, "--url-field"))
            label = " ".join(_text(label, label_field, "--label-field").split())
        except UserError as error:
            raise UserError(f"line {line}: {error}") from error
        key = unicodedata.normalize("NFKC", label).casefold().removesuffix(".")
        yield KnownAnswer(line, url, spellings.setdefault(key, label))


def _text(value: object, field: str, option: str) -> str:
    if not isinstance(value, str | int | None):
        raise UserError(f"{field!r} must be text or a whole number")
    if value is None or not str(value).strip():
        raise UserError(f"{field!r} is missing or empty; fill it in, or name another with {option}")
    return valid_unicode(str(value).strip())
