"""How much one record may hold, and the words that refuse more."""

_MIB = 1024 * 1024

MAX_PAGE_BYTES = 16 * _MIB
"""One page's HTML, once decompressed, as UTF-8."""

MAX_RECORD_BYTES = 4 * MAX_PAGE_BYTES
"""One record as its crawler wrote it. JSON's escapes can triple the size of a page."""

MAX_JSON_DEPTH = 64
"""Levels of objects and arrays in one record, itself included."""

MAX_HEADER_BYTES = _MIB
"""One block of WARC or HTTP headers."""

MAX_REDIRECTS = 100
"""The URLs in one record's `redirected_from`. Browsers and Scrapy give up after 20."""

MAX_BACKLINKS = 10_000
"""The URLs in one record's `backlinks`. Crawlers send one, and search engines up to 1,000."""

FEW_RECORDS = 4
"""A request of no more records waits for their meanings, and is let in when larger ones are not."""

MAX_RAW_BYTES = MAX_PAGE_BYTES
"""The largest input that a BadRecord keeps."""

MAX_DICTIONARY_BYTES = 8 * _MIB
"""A zstd dictionary. The specification of zstd WARCs asks readers for this much."""

MAX_WACZ_DEPTH = 3
"""Levels of WACZ inside WACZ, the outermost included."""

MAX_EXPANSION = 500
"""How many times its own size compressed input may give. HTML gives about 5 to 50."""

FREE_EXPANSION_BYTES = MAX_RECORD_BYTES
"""What compressed input may give however small it is."""

EXPANDS_TOO_FAR = (
    f"the compressed data expands past the limit of {MAX_EXPANSION} times its size, "
    "and the rest is not read; if it is a real crawl, decompress it first"
)
PAGE_TOO_LARGE = f"the HTML is over the limit of {MAX_PAGE_BYTES // _MIB} MiB for one page"
RECORD_TOO_LARGE = f"the record is over the limit of {MAX_RECORD_BYTES // _MIB} MiB for one record"
JSON_TOO_DEEP = f"the JSON is nested deeper than the limit of {MAX_JSON_DEPTH} levels"
DICTIONARY_TOO_LARGE = (
    f"the zstd dictionary is over the limit of {MAX_DICTIONARY_BYTES // _MIB} MiB"
)
WACZ_TOO_DEEP = f"the WACZ is nested deeper than the limit of {MAX_WACZ_DEPTH} levels"
HEADERS_TOO_LARGE = f"the headers are over the limit of {MAX_HEADER_BYTES // _MIB} MiB"
