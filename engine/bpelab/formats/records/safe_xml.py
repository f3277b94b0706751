"""Parsing XML a chunk at a time, with no entities but XML's own and no access to other files."""

import re
from typing import NoReturn
from xml.parsers import expat

from bpelab.errors import BpeError
from bpelab.io.derived import InnerStream
from bpelab.io.stream import Stream

_DECLARED_ENCODING = rb"""<\?xml[^>]*\sencoding\s*=\s*["']([A-Za-z][\w.-]*)"""
_DECLARATION_BYTES = 200


def as_declared(stream: Stream) -> Stream:
    """Return the stream, decoded as its XML declaration says unless its encoding is known."""
    declared = re.match(_DECLARED_ENCODING, stream.peek(_DECLARATION_BYTES))
    if not declared or stream.named_encoding or stream.has_byte_order_mark:
        return stream
    encoding = declared[1].decode()
    if encoding.lower().startswith("utf"):  # it was legible as UTF-8, so that is what it is
        return stream
    return InnerStream(iter(stream.read, b""), stream.name, stream, encoding)


def new_parser(file: str) -> expat.XMLParserType:
    """Make a parser of UTF-8. It never opens a DTD, and refuses any entity that needs one."""
    parser = expat.ParserCreate("utf-8")
    parser.buffer_text = True

    def refuse_declaration(name: str, *_: object) -> NoReturn:
        reason = f"the XML declares the entity '{name}', and such entities are not expanded"
        raise BpeError(reason, file, parser.CurrentLineNumber)

    def refuse_reference(name: str, *_: object) -> NoReturn:
        raise BpeError(f"the entity &{name}; is not one of XML's", file, parser.CurrentLineNumber)

    parser.EntityDeclHandler = refuse_declaration
    parser.SkippedEntityHandler = refuse_reference
    return parser


def feed(parser: expat.XMLParserType, chunk: bytes, file: str) -> None:
    """Parse the next chunk, where an empty one is the end. A fault raises BpeError."""
    try:
        parser.Parse(chunk, not chunk)
    except expat.ExpatError as error:
        cause = expat.ErrorString(error.code)
        reason = f"the XML is cut off or garbled at column {error.offset + 1}: {cause}"
        raise BpeError(reason, file, error.lineno) from error
