"""Crawler formats and inlets: bytes in, crawl records out.

The Kafka inlet is in `formgrove.streams.kafka`, apart, because Faust is slow to import.
"""

from formgrove.streams.formats.detection import read_stream
from formgrove.streams.formats.files import list_files, read_file, read_files
from formgrove.streams.formats.json.mapping import FieldMapping, parse_fields
from formgrove.streams.formats.json.native import to_native
from formgrove.streams.limits import MAX_JSON_DEPTH, MAX_PAGE_BYTES, MAX_RECORD_BYTES
from formgrove.streams.records import BadRecord, CrawlRecord, Record

__all__ = [
    "MAX_JSON_DEPTH",
    "MAX_PAGE_BYTES",
    "MAX_RECORD_BYTES",
    "BadRecord",
    "CrawlRecord",
    "FieldMapping",
    "Record",
    "list_files",
    "parse_fields",
    "read_file",
    "read_files",
    "read_stream",
    "to_native",
]


if __name__ == "streams":  # In a checkout, that would load a second copy.
    raise ImportError("import this as formgrove.streams")
