# Running the HTML parser that lxml has loaded, with C functions for its events.
#
# lxml's own interface makes Python objects for every event. Looking the functions up in lxml's
# library, and not linking to a libxml2, gives both listeners the very same parser.

from posix.dlfcn cimport RTLD_LAZY, dlopen, dlsym

import os

from lxml import etree

cdef extern from "libxml/HTMLparser.h":
    ctypedef struct xmlParserCtxt
    ctypedef struct xmlSAXHandler:
        void (*startElement)(void*, const unsigned char*, const unsigned char**) noexcept
        void (*endElement)(void*, const unsigned char*) noexcept
        void (*characters)(void*, const unsigned char*, int) noexcept
        void (*cdataBlock)(void*, const unsigned char*, int) noexcept
    int HTML_PARSE_COMPACT, HTML_PARSE_NOERROR, HTML_PARSE_NONET, HTML_PARSE_RECOVER, XML_PARSE_HUGE

ctypedef xmlParserCtxt* (*NewParser)(const xmlSAXHandler*, void*) noexcept
ctypedef void* (*ReadMemory)(
    xmlParserCtxt*, const char*, int, const char*, const char*, int
) noexcept
ctypedef void (*OnParser)(xmlParserCtxt*) noexcept


cdef void* _function(bytes name) except NULL:
    cdef bytes path = os.fsencode(etree.__file__)
    cdef void* library = dlopen(path, RTLD_LAZY)
    cdef void* function = dlsym(library, name) if library else NULL
    if not function:
        raise ImportError(f"this build of lxml does not export {name.decode()}")
    return function


cdef NewParser new_parser = <NewParser>_function(b"htmlNewSAXParserCtxt")
cdef ReadMemory read_memory = <ReadMemory>_function(b"htmlCtxtReadMemory")
cdef OnParser stop_parser = <OnParser>_function(b"xmlStopParser")
cdef OnParser free_parser = <OnParser>_function(b"htmlFreeParserCtxt")
# Those of `etree.HTMLParser(huge_tree=True)`, with no errors printed.
cdef int PARSER_OPTIONS = (
    HTML_PARSE_RECOVER | HTML_PARSE_NONET | HTML_PARSE_COMPACT | XML_PARSE_HUGE | HTML_PARSE_NOERROR
)
