"""The text of one JSON value, as a record."""

import json

from formgrove.streams.errors import Unreadable, quote
from formgrove.streams.limits import JSON_TOO_DEEP, MAX_JSON_DEPTH, MAX_RAW_BYTES
from formgrove.streams.native import from_native, native_url
from formgrove.streams.records import BadRecord, Record

# Not strict, because crawlers that build JSON by hand leave tabs and NULs in their strings.
# Data frames write a missing value as NaN.
_DECODER = json.JSONDecoder(
    strict=False, parse_constant=lambda name: None if name == "NaN" else float(name)
)


def decode_record(raw: bytearray, position: str) -> Record:
    fields: dict[str, object] = {}
    try:
        fields = _parse_object(raw)
        return from_native(fields, position)
    except Unreadable as error:
        return BadRecord(
            reason=str(error),
            position=position,
            url=native_url(fields),
            raw=bytes(raw.strip()) if len(raw) <= MAX_RAW_BYTES else b"",
        )


def _parse_object(raw: bytearray) -> dict[str, object]:
    try:
        value = _DECODER.decode(raw.decode("utf-8", "surrogatepass"))
    except UnicodeDecodeError as error:
        raise Unreadable(f"byte {error.start + 1} is not UTF-8; write JSON as UTF-8") from None
    except json.JSONDecodeError as error:
        raise Unreadable(_explain(error)) from None
    except ValueError:
        raise Unreadable("a number has too many digits") from None
    except RecursionError:
        raise Unreadable(JSON_TOO_DEEP) from None
    _check_depth(value)
    if not isinstance(value, dict):
        raise Unreadable(f'a record is a JSON object with "url" and "html", not {quote(value)}')
    return value


def _explain(error: json.JSONDecodeError) -> str:
    rest = error.doc[error.pos : error.pos + 20].strip()
    if not rest or error.msg.startswith("Unterminated"):
        return "not valid JSON: the record is cut short"
    if error.msg == "Extra data" and rest.startswith("{"):
        return f"a second record starts at character {error.pos + 1}; end each with a line feed"
    cause = error.msg.removesuffix(" at")
    return (
        f"not valid JSON: {cause[0].lower()}{cause[1:]} at character {error.pos + 1}, {quote(rest)}"
    )


def _check_depth(value: object) -> None:
    level = [value] if isinstance(value, dict | list) else []
    for _ in range(MAX_JSON_DEPTH):
        level = [
            child
            for parent in level
            for child in (parent.values() if isinstance(parent, dict) else parent)
            if isinstance(child, dict | list)
        ]
        if not level:
            return
    raise Unreadable(JSON_TOO_DEEP)
