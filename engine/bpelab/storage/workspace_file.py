"""A saved workspace as JSON text: writing the current version, and reading every version."""

import json
from itertools import islice

import msgspec

from bpelab.codes import Codes
from bpelab.errors import BpeError
from bpelab.formats.sniff import WORKSPACE_MARK
from bpelab.io.atomic import writing
from bpelab.io.encodings import decode_utf8
from bpelab.io.json_text import load_any_json, read_json_text
from bpelab.io.stream import MAX_TABLE_BYTES, Stream
from bpelab.storage import conversion, schema, schema_v1
from bpelab.workspace.model import Workspace

_SLICE = 5000  # items, which take a few milliseconds to write


class NewerFormat(BpeError):
    """The file is sound, but for a later release."""


class _Header(msgspec.Struct):
    format: str
    version: schema.Count


def _json(value: object) -> str:
    """Unlike msgspec's encoder, Python's can write a file name that isn't valid UTF-8."""
    return json.dumps(msgspec.to_builtins(value))


def _json_bytes(value: object) -> bytes:
    """msgspec's encoder is much the quicker, but refuses half of a surrogate pair."""
    try:
        return msgspec.json.encode(value)
    except UnicodeEncodeError:
        return json.dumps(value).encode()


def _json_in_slices(value: object) -> bytes:
    """Write plain data as JSON, in short calls, between which other threads run."""
    if isinstance(value, dict):
        pairs = iter(value.items())
        if len(value) <= _SLICE:
            items = (_json_bytes(key) + b":" + _json_in_slices(each) for key, each in pairs)
        else:
            slices = (dict(islice(pairs, _SLICE)) for _ in range(0, len(value), _SLICE))
            items = (_json_bytes(part)[1:-1] for part in slices)
        return b"{" + b",".join(items) + b"}"
    if isinstance(value, list | tuple):
        parts = (value[start : start + _SLICE] for start in range(0, len(value), _SLICE))
        return b"[" + b",".join(_json_bytes(part)[1:-1] for part in parts) + b"]"
    return _json_bytes(value)


def _table_json(codes: Codes) -> bytes:
    return _json_in_slices(msgspec.structs.asdict(conversion.saved_codes(codes)))


class WorkspaceWriter:
    """Renders workspaces. It keeps the text of their merge tables, which are large and change far
    less often than the rest."""

    def __init__(self) -> None:
        # By the table's id. The table is kept too, so that no other can get that id.
        self._rendered: dict[int, tuple[Codes, bytes]] = {}

    def _render_codes(self, tables: list[Codes]) -> list[bytes]:
        self._rendered = {
            id(codes): self._rendered.get(id(codes)) or (codes, _table_json(codes))
            for codes in tables
        }
        return [text for _, text in self._rendered.values()]

    def _pieces(self, workspace: Workspace) -> list[bytes]:
        """The file in pieces. The tables come last, and aren't copied: that holds the screen up."""
        parts = (_Header(WORKSPACE_MARK, schema.VERSION), conversion.document_of(workspace))
        values = {
            key: _json(value)
            for part in parts
            for key, value in msgspec.structs.asdict(part).items()
        }
        del values["codes"]
        lines = [f" {json.dumps(key)}: {text},\n" for key, text in values.items()]
        pieces = ["".join(["{\n", *lines, ' "codes": [']).encode()]
        for number, table in enumerate(self._render_codes(conversion.distinct_codes(workspace))):
            pieces += [b",\n  " if number else b"\n  ", table]
        return [*pieces, b"\n ]\n}\n"]

    def render(self, workspace: Workspace) -> str:
        """The workspace as a JSON object, one key a line."""
        return b"".join(self._pieces(workspace)).decode()

    def save(self, workspace: Workspace, path: str, private: bool = False) -> None:
        """Write that to a file, which is replaced only once it is whole."""
        pieces = self._pieces(workspace)
        with writing(path, private) as write:
            for piece in pieces:
                write(piece)


def _document(data: object, version: int) -> schema.Document:
    if version == 1:
        return schema_v1.migrate(msgspec.convert(data, schema_v1.Document))
    return msgspec.convert(data, schema.Document)


def read_workspace(stream: Stream) -> Workspace:
    """Read a workspace. Whatever we save opens, so only a compressed one has JSON's limits."""
    stream.peek(1)  # which finds out about compression
    if stream.compression:
        return parse_workspace(read_json_text(stream).encode(), stream.name)
    return parse_workspace(stream.read_all(max(stream.size or 0, MAX_TABLE_BYTES)), stream.name)


def parse_workspace(content: bytes, file: str) -> Workspace:
    """The workspace as it was saved: texts and vocabularies that have files are not yet read."""
    data = load_any_json(decode_utf8(content, file), file)
    try:
        header = msgspec.convert(data, _Header)
        if header.format != WORKSPACE_MARK:
            raise ValueError("it is another kind of file")
        if header.version <= schema.VERSION:
            return conversion.workspace_of(_document(data, header.version))
    except (msgspec.ValidationError, ValueError, BpeError) as error:
        raise BpeError(f"the workspace is damaged: {error}", file) from error
    raise NewerFormat(f"this workspace has format version {header.version}: upgrade bpelab", file)
