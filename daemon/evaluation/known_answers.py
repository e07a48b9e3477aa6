"""Known answers: the class that each URL should have, and its path of sections."""

import json
import re
import unicodedata
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from formgrove.daemon.errors import UserError
from formgrove.daemon.evaluation.answer_files import read_rows
from formgrove.daemon.queries.pages.assignments import checked_url
from formgrove.streams.decoding.text import valid_unicode

_SEPARATOR = ">"
_OTHER_SEPARATORS = re.compile(r"[/\\|;,›»→]|::")
_DEEPEST_PATH = 100


class KnownAnswer(NamedTuple):
    """One URL's expected class and path of sections.

    None is no answer. An empty path says that the page is in no section.
    """

    line: int
    url: str
    label: str | None
    path: tuple[str, ...] | None = None


def read_answers(
    file: Path,
    url_field: str,
    label_field: str,
    path_field: str = "path",
    separator: str | None = None,
) -> list[KnownAnswer]:
    """Read a file of known answers.

    Names that differ only in case, width, spacing or a full stop are the same.
    """
    try:
        answers = list(_answers(file, (url_field, label_field, path_field), separator))
    except UserError as error:
        raise UserError(f"{file}: {error}") from error
    if not answers:
        raise UserError(
            f"{file} holds no answers: no line has {label_field!r} or {path_field!r}; "
            "name another with --label-field or --path-field"
        )
    return answers


def _answers(
    file: Path, fields: tuple[str, str, str], separator: str | None
) -> Iterator[KnownAnswer]:
    url_field, label_field, path_field = fields
    spellings: dict[str, str] = {}
    path_texts: dict[int, str] = {}
    for line, (url, label, path) in read_rows(file, fields):
        if label is None and path is None and url is not None:
            continue  # In JSON, a null label says that nobody labelled the page.
        try:
            url = checked_url(_text(url, url_field, "--url-field"))
            sections = None if path is None else _path(path, path_field, separator or _SEPARATOR)
            if label is not None and str(label).strip():
                label = " ".join(_text(label, label_field, "--label-field").split())
                label = spellings.setdefault(_key(label), label)
            elif path is None:
                raise UserError(
                    f"{label_field!r} is missing or empty, and there is no {path_field!r}; "
                    "fill one in, or name another with --label-field or --path-field"
                )
            else:
                label = None
        except UserError as error:
            raise UserError(f"line {line}: {error}") from error
        if isinstance(path, str) and not _is_bracketed(path):
            path_texts[line] = path
        yield KnownAnswer(line, url, label, sections)
    if not separator:
        _refuse_other_separators(path_texts, path_field)


def _path(value: object, field: str, separator: str) -> tuple[str, ...]:
    if isinstance(value, str) and _is_bracketed(value):
        try:
            value = json.loads(value)
        except (ValueError, RecursionError):
            raise UserError(f'{field!r} is not a JSON list, such as ["a", "b"]') from None
    names = value.split(separator) if isinstance(value, str) else value
    names = names if isinstance(names, list) else [names]
    if not all(isinstance(name, str | int) for name in names):
        raise UserError(f"{field!r} must be a list of names, or names with {separator!r} between")
    if len(names) > _DEEPEST_PATH:
        raise UserError(f"{field!r} is past the limit of {_DEEPEST_PATH} levels")
    return tuple(_key(valid_unicode(str(name))) for name in names if str(name).strip())


def _refuse_other_separators(path_texts: dict[int, str], field: str) -> None:
    """Raise if the paths seem to use a separator other than the expected one.

    `a/b` may be two levels or one name, unless some other path shows the separator.
    """
    if any(_SEPARATOR in text for text in path_texts.values()):
        return
    for line, text in path_texts.items():
        if other := _OTHER_SEPARATORS.search(text):
            raise UserError(
                f"line {line}: {field!r} is {text[:100]!r}; give --path-separator '{other[0]}' if "
                f"that divides levels, or --path-separator '{_SEPARATOR}' if it is part of a name"
            )


def _is_bracketed(text: str) -> bool:
    return text.lstrip().startswith("[") and text.rstrip().endswith("]")


def _key(name: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", name).split()).casefold().removesuffix(".")


def _text(value: object, field: str, option: str) -> str:
    if not isinstance(value, str | int | None):
        raise UserError(f"{field!r} must be text or a whole number")
    if value is None or not str(value).strip():
        raise UserError(f"{field!r} is missing or empty; fill it in, or name another with {option}")
    return valid_unicode(str(value).strip())
