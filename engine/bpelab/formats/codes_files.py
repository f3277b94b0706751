"""Reading a merge table in any format, and writing one in each that can carry it."""

from dataclasses import replace

from bpelab.codes import Codes, Convention, ranks_of, select
from bpelab.errors import BpeError, warn, warnings_to
from bpelab.formats import merge_list
from bpelab.formats.byte_level_guess import uses_end
from bpelab.formats.rows import fields, is_count
from bpelab.formats.sniff import Kind, first_rows, sniff, wrong_content
from bpelab.io.atomic import write_text
from bpelab.io.stream import Path, Stream, open_stream
from bpelab.schemes.base import Task
from bpelab.support.display import enumerated
from bpelab.tokenizer import Tokenizer

TABLE_FORMATS = ("subword-nmt", "textbook", "fastbpe", "huggingface")
_KINDS = {
    **dict.fromkeys(merge_list.FORMATS, Kind.MERGE_LIST),
    "huggingface": Kind.JSON,
    "tiktoken": Kind.TIKTOKEN,
    "sentencepiece": Kind.SENTENCEPIECE,
    "minbpe": Kind.MINBPE,
    "youtokentome": Kind.YOUTOKENTOME,
}
READ_FORMATS = tuple(_KINDS)


def _refuse_unless_merges(stream: Stream, kind: Kind) -> None:
    """Let through only a list of merges that is too odd to be recognised unasked."""
    file = stream.name
    if kind is Kind.EMPTY:
        raise BpeError("the file is empty: even a table with no merges has a header line", file)
    rows = [fields(row) for row in first_rows(stream)]
    if kind is Kind.COUNTS:
        reason = "this is a vocabulary (units with their counts)"
        if all(is_count(field) for row in rows for field in row):
            reason += " or merges as pairs of token ids"
        raise BpeError(f"{reason}, not codes", file)
    merges = sum(len(row) == 2 or (len(row) == 3 and is_count(row[2])) for row in rows)
    if kind is not Kind.TEXT or 2 * merges < len(rows):
        raise wrong_content(stream, kind, "codes")


def parse_table(stream: Stream, kind: Kind) -> Codes:
    """Read a table of the kind that `sniff` found. Any other kind is refused by its name."""
    if kind is Kind.SENTENCEPIECE:
        from bpelab.formats import sentencepiece

        return sentencepiece.parse(stream)
    if kind is Kind.JSON:
        from bpelab.formats import huggingface
        from bpelab.io import json_text

        return huggingface.parse(json_text.read_json_text(stream), stream.name)
    if kind is Kind.TIKTOKEN:
        from bpelab.formats import tiktoken

        return tiktoken.parse(stream)
    if kind in (Kind.MINBPE, Kind.YOUTOKENTOME):
        from bpelab.formats.id_merges import parse_minbpe, parse_youtokentome

        return parse_minbpe(stream) if kind is Kind.MINBPE else parse_youtokentome(stream)
    if kind is not Kind.MERGE_LIST:
        _refuse_unless_merges(stream, kind)
    return merge_list.parse(stream)


def parse_table_as(stream: Stream, format: str | None) -> Codes:
    """Read a table in one of READ_FORMATS, or in the format that its content suggests."""
    if format is None:
        return parse_table(stream, sniff(stream))
    if format not in READ_FORMATS:
        raise BpeError(f"a merge table can be read as {', '.join(READ_FORMATS)}; not {format}")
    if format in merge_list.FORMATS:
        return merge_list.parse(stream, format)
    return parse_table(stream, _KINDS[format])


def read_codes(path: Path, *, format: str | None = None) -> Codes:
    """Read a merge table, compressed or not.

    Its format is told from its content, unless `format` names it: "subword-nmt", "textbook",
    "fastbpe", "byte-level", "huggingface", "tiktoken", "sentencepiece", "minbpe" or "youtokentome".
    """
    with open_stream(path) as stream:
        return parse_table_as(stream, format)


def _without_repeats(codes: Codes) -> Codes:
    return select(codes, sorted(ranks_of(codes).values()))


def _for_subword_nmt(codes: Codes) -> str:
    if codes.convention is Convention.TEXTBOOK:
        warn("written as version 0.1, whose word-end symbol these merges simply never use")
        codes = replace(codes, convention=Convention.SEPARATE)
    return merge_list.render(codes)


def _for_textbook(codes: Codes) -> str:
    if codes.convention is Convention.ATTACHED or (
        codes.convention is Convention.SEPARATE and uses_end(codes.merges)
    ):
        raise BpeError("the textbook format has no word-end marker, which these merges rely on")
    return merge_list.render(replace(codes, convention=Convention.TEXTBOOK))


def _is_recognised(text: str, codes: Codes) -> bool:
    """Whether reading the text, with no format named, gives these codes."""
    try:
        with warnings_to(lambda message: None):
            return parse_table_as(Stream.of(text.encode(), "the output"), None) == codes
    except BpeError:
        return False


def _for_fastbpe(codes: Codes) -> str:
    from bpelab.encoding.reachability import can_fire

    if codes.convention is not Convention.ATTACHED:
        raise BpeError("fastBPE attaches the word-end marker to the last letter; these codes don't")
    # fastBPE aborts on two merges that make one string. At most one of them can ever fire.
    fires, chosen = can_fire(Tokenizer.of(codes)), dict[str, int]()
    for rank, (left, right) in enumerate(codes.merges):
        if fires[rank] or left + right not in chosen:
            chosen[left + right] = rank
    if dropped := len(codes) - len(chosen):
        warn(f"fastBPE takes one merge for each symbol: left out {dropped:,} that can never fire")
    if not codes.frequencies:
        warn("the merges' frequencies aren't known, so each is written as 0")
    kept = select(codes, sorted(chosen.values()))
    text = merge_list.render_fastbpe(kept)
    if not _is_recognised(text, kept):
        warn("a fastBPE file has no header: to read this one, add --codes-format fastbpe")
    return text


def _for_huggingface(codes: Codes, characters: str) -> str:
    from bpelab.encoding.reachability import out_of_order
    from bpelab.formats import huggingface

    if codes.convention is Convention.SEPARATE:
        raise BpeError("tokenizer.json can't have the word-end marker as a symbol of its own")
    if early := out_of_order(Tokenizer.of(codes)):
        warn(
            f"merge {early[0] + 1:,} is listed before one of its parts ({len(early):,} in all), "
            "so tokenizers may segment some words differently"
        )
    note = "a vocabulary threshold, glossaries and dropout don't carry over to tokenizer.json"
    warn(note if characters else f"{note}, and a character that is in no merge becomes <unk>")
    distinct = _without_repeats(codes)
    if repeats := len(codes) - len(distinct):
        warn(f"tokenizer.json takes each merge once: left out {repeats:,} that repeat earlier ones")
    return huggingface.render(Tokenizer.of(distinct).numbered(characters))


def render_codes(codes: Codes, format: str | None = None, characters: str = "") -> str:
    """The table's text in a format, with a warning for whatever the format can't carry."""
    tokenizer = Tokenizer.of(codes)
    tokenizer.require(Task.WRITE)
    if format not in (None, *TABLE_FORMATS):
        raise BpeError(f"a merge table can be written as {', '.join(TABLE_FORMATS)}; not {format}")
    if steps := tokenizer.scheme.skipped_steps:
        warn(f"only the merges are written, without the tokenizer's {enumerated(steps)}")
    if format == "huggingface":
        return _for_huggingface(codes, characters)
    for rank, (left, right) in enumerate(codes.merges, 1):
        if " " in left + right or "\n" in left + right or right[-1] == "\r":
            raise BpeError(
                f"merge {rank:,} has a space or a line end in a symbol: no line holds it"
            )
    if format == "fastbpe":
        return _for_fastbpe(codes)
    if format is None:
        return merge_list.render(codes)
    return _for_textbook(codes) if format == "textbook" else _for_subword_nmt(codes)


def write_codes(codes: Codes, path: Path, format: str | None = None) -> None:
    """Write a table atomically, by default as `learn-bpe` does.

    `format` may be "subword-nmt", "textbook", "fastbpe" or "huggingface".
    """
    write_text(path, render_codes(codes, format))
