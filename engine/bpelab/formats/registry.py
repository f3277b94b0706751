"""The formats of merge tables, each with its reader and writer, which are imported when used."""

from collections.abc import Callable
from importlib import import_module
from typing import Any, NamedTuple

from bpelab.codes import Codes
from bpelab.formats.sniff import Kind
from bpelab.io.stream import Stream

Reader = Callable[[Stream], Codes]
# It takes the codes and the corpus's characters, which a format that lists its tokens needs.
Writer = Callable[[Codes, str], str]


class CodesFormat(NamedTuple):
    """A format of merge table. Its functions are named as "module.function", in this package."""

    name: str  # as --codes-format and --to take it
    kind: Kind | None  # what `sniff` calls such a file
    reader: str
    writer: str | None = None

    def load_reader(self) -> Reader:
        """Import the function that reads this format."""
        reader: Reader = _load(self.reader)
        return reader

    def load_writer(self) -> Writer | None:
        """Import the function that writes this format, if there is one."""
        return _load(self.writer) if self.writer else None


def _load(dotted_name: str) -> Any:
    module, function = dotted_name.rsplit(".", 1)
    return getattr(import_module(f"{__package__}.{module}"), function)


CODES_FORMATS = (
    CodesFormat(
        "subword-nmt",
        Kind.MERGE_LIST,
        "merge_list.parse_subword_nmt",
        "merge_list_writer.as_subword_nmt",
    ),
    CodesFormat(
        "textbook", Kind.MERGE_LIST, "merge_list.parse_textbook", "merge_list_writer.as_textbook"
    ),
    CodesFormat(
        "fastbpe", Kind.MERGE_LIST, "merge_list.parse_fastbpe", "merge_list_writer.as_fastbpe"
    ),
    CodesFormat("byte-level", Kind.MERGE_LIST, "merge_list.parse_byte_level"),
    CodesFormat(
        "huggingface",
        Kind.JSON,
        "tokenizers.json_tokenizers.parse",
        "tokenizers.huggingface_codes.write",
    ),
    CodesFormat("tiktoken", Kind.TIKTOKEN, "tokenizers.tiktoken.parse"),
    CodesFormat("sentencepiece", Kind.SENTENCEPIECE, "tokenizers.sentencepiece.parse"),
    CodesFormat("minbpe", Kind.MINBPE, "tokenizers.id_merges.parse_minbpe"),
    CodesFormat("youtokentome", Kind.YOUTOKENTOME, "tokenizers.id_merges.parse_youtokentome"),
)
FORMAT_BY_NAME = {format.name: format for format in CODES_FORMATS}
