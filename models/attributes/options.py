"""Finding the option of a list that stands for a value."""

import math
import re
from collections.abc import Iterator, Sequence

from formgrove.models.attributes.ranges import AT_LEAST, AT_MOST
from formgrove.models.html.words import folded

_SHORTEST_PREFIX = 3
_NUMBER = re.compile(r"(\d+(?:[,. '’]\d{3}(?!\d))*)(?:[.,](\d+))?(k\b)?")
_AMOUNT = re.compile(rf"[^\w\s-]? ?{_NUMBER.pattern} ?[^\w\s+%]?")
_PARTS = re.compile(r" - |[/,(\[]")


def options_for(value: str, options: Sequence[tuple[str, str]]) -> list[int]:
    """Return the positions of the options that fit a value best. Several mean that it is unclear.

    >>> options_for("citroen", [("", "Any"), ("7", "Citroën (12)")])
    [1]
    >>> options_for("7500", [("a", "Under $5,000"), ("b", "$5,000 - $10,000")])
    [1]
    """
    for fitting in _fits(folded(value).strip(), options):
        # A list may repeat its most popular options at the top.
        if distinct := {options[at][0]: at for at in reversed(fitting)}:
            return sorted(distinct.values())
    return []


def _fits(value: str, options: Sequence[tuple[str, str]]) -> Iterator[list[int]]:
    """Yield the options that pass each test, from the strictest test to the loosest."""
    texts = [folded(text) for _, text in options]
    yield [at for at, text in enumerate(texts) if text == value][:1]
    if is_amount := bool(_AMOUNT.fullmatch(value)):
        yield _holding(_numbers_in(value)[0], texts)
    yield [at for at, (sent, _) in enumerate(options) if folded(sent) == value]
    if not is_amount and (plain := _plain(value)):
        plains = [*map(_plain, texts)]
        yield [at for at, text in enumerate(plains) if text == plain]
        yield [at for at, text in enumerate(texts) if plain in map(_plain, _PARTS.split(text))]
        if len(plain) >= _SHORTEST_PREFIX:
            yield [at for at, text in enumerate(plains) if text.startswith(plain)]


def _holding(number: float, texts: Sequence[str]) -> list[int]:
    """Return the option with the narrowest range that holds the number, if any."""
    numbers = [_numbers_in(re.sub(r"(?<=.)\(\d+\)$", "", text)) for text in texts]
    ends = [end for pair in numbers if len(pair) == 2 for end in pair]
    holding = []
    for at, (text, found) in enumerate(zip(texts, numbers, strict=True)):
        if len(found) in (1, 2):
            low, high = min(found), max(found)
            # In any language, a lone number beyond a list's ranges starts an open one.
            if len(found) == 1 and (AT_MOST.search(text) or (ends and high <= min(ends) and high)):
                low = -math.inf
            elif len(found) == 1 and (AT_LEAST.search(text) or (ends and low >= max(ends))):
                high = math.inf
            if low <= number <= high:
                holding.append((high - low, min(number - low, high - number), at))
    if exact := [at for width, _, at in holding if not width]:
        return exact
    return [min(holding)[2]] if holding else []


def _numbers_in(text: str) -> list[float]:
    return [
        float("".join(filter(str.isdecimal, whole)) + f".{fraction}") * (1000 if thousands else 1)
        for whole, fraction, thousands in _NUMBER.findall(text)
    ]


def _plain(text: str) -> str:
    return re.sub(r"[^\w+#]", "", text)
