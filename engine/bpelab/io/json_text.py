"""Reading JSON within limits, since a few bytes of it can become a large object in memory."""

import io
import json
import re
from typing import Any

from bpelab.errors import BpeError
from bpelab.io.encodings import decode_utf8
from bpelab.io.stream import Stream

# A tokenizer.json with 280,000 merges has about 300,000 brackets and 700,000 commas.
MAX_BRACKETS = 2_000_000
MAX_COMMAS = 6_000_000
_DEEP_NESTING = 200  # levels; only used to place the error when the parser gives up


def _check_size(brackets: int, commas: int, file: str) -> None:
    if brackets > MAX_BRACKETS:
        raise BpeError(f"more than {MAX_BRACKETS:,} lists and objects, the limit for JSON", file)
    if commas > MAX_COMMAS:
        raise BpeError(f"more than {MAX_COMMAS:,} values, the limit for JSON", file)


def read_json_text(stream: Stream) -> str:
    """Return the stream's text, or refuse it as soon as it passes a limit for JSON."""
    whole = io.BytesIO()
    brackets = commas = 0
    for chunk in stream.chunks():
        brackets += chunk.count(b"[") + chunk.count(b"{")
        commas += chunk.count(b",")
        _check_size(brackets, commas, stream.name)
        whole.write(chunk)
    return decode_utf8(whole.getvalue(), stream.name)


def load_json(text: str, file: str) -> Any:
    """Parse JSON. Text that is garbled or passes a limit raises BpeError."""
    _check_size(text.count("[") + text.count("{"), text.count(","), file)
    return load_any_json(text, file)


def load_any_json(text: str, file: str) -> Any:
    """Parse JSON of any size. Text that is garbled raises BpeError."""
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        fault = re.sub(r"(?: starting)? at$", "", error.msg)  # the place was to follow
        reason = f"the JSON is cut off or garbled at column {error.colno}: {fault}"
        raise BpeError(reason, file, error.lineno) from error
    except RecursionError as error:
        raise BpeError("the JSON is nested too deeply", file, _deep_line(text)) from error
    except ValueError as error:
        raise BpeError("the JSON holds a number that is too long", file) from error


def _deep_line(text: str) -> int:
    """Find the line on which the nesting first gets deep."""
    depth = 0
    for bracket in re.finditer(r"[\[{]|[\]}]+", text):
        depth += 1 if bracket[0] in ("[", "{") else -len(bracket[0])
        if depth > _DEEP_NESTING:
            return text.count("\n", 0, bracket.start()) + 1
    return 1
