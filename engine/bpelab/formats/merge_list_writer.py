"""Converting codes to the formats with one merge a line. Each writer is a `registry.Writer`."""

from dataclasses import replace

from bpelab.codes import Codes, Convention, select
from bpelab.encoding.reachability import can_fire
from bpelab.errors import BpeError, warn, warnings_to
from bpelab.formats import merge_list
from bpelab.formats.byte_level_guess import uses_end
from bpelab.formats.codes_files import parse_table_as
from bpelab.io.stream import Stream
from bpelab.tokenizer import Tokenizer


def _require_lines_hold(codes: Codes) -> None:
    """Refuse a merge that would not read back from a line."""
    for rank, (left, right) in enumerate(codes.merges, 1):
        if " " in left + right or "\n" in left + right or right.endswith("\r"):
            raise BpeError(
                f"merge {rank:,} has a space or a line end in a symbol: no line holds it"
            )


def as_learned(codes: Codes, characters: str) -> str:
    """Write the codes as `learn-bpe` does, under the header of their own convention."""
    _require_lines_hold(codes)
    return merge_list.render(codes)


def as_subword_nmt(codes: Codes, characters: str) -> str:
    """Write codes that subword-nmt reads."""
    _require_lines_hold(codes)
    if codes.convention is Convention.TEXTBOOK:
        warn("written as version 0.1, whose word-end symbol these merges simply never use")
        codes = replace(codes, convention=Convention.SEPARATE)
    return merge_list.render(codes)


def as_textbook(codes: Codes, characters: str) -> str:
    """Write codes with no word-end marker. Codes that rely on one are refused."""
    _require_lines_hold(codes)
    merges_separate_end = codes.convention is Convention.SEPARATE and uses_end(codes.merges)
    if codes.convention is Convention.ATTACHED or merges_separate_end:
        raise BpeError("the textbook format has no word-end marker, which these merges rely on")
    return merge_list.render(replace(codes, convention=Convention.TEXTBOOK))


def _is_recognised(text: str, codes: Codes) -> bool:
    """Whether reading the text, with no format named, gives these codes."""
    try:
        with warnings_to(lambda message: None):
            return parse_table_as(Stream.of(text.encode(), "the output"), None) == codes
    except BpeError:
        return False


def _one_merge_for_each_symbol(codes: Codes) -> Codes:
    """Of merges that make the same string, keep the one that can fire, or else the first."""
    fires = can_fire(Tokenizer.of(codes))
    rank_by_result: dict[str, int] = {}
    for rank, (left, right) in enumerate(codes.merges):
        if fires[rank] or left + right not in rank_by_result:
            rank_by_result[left + right] = rank
    return select(codes, sorted(rank_by_result.values()))


def as_fastbpe(codes: Codes, characters: str) -> str:
    """Write one merge a line with its frequency, or with 0 if that isn't known."""
    _require_lines_hold(codes)
    if codes.convention is not Convention.ATTACHED:
        raise BpeError("fastBPE attaches the word-end marker to the last letter; these codes don't")
    if not codes:
        warn(
            "there are no merges, and a fastBPE file has no header, so it is empty: "
            "to read it, add --codes-format fastbpe"
        )
        return ""
    kept = _one_merge_for_each_symbol(codes)  # fastBPE aborts on a second
    if dropped := len(codes) - len(kept):
        warn(f"fastBPE takes one merge for each symbol: left out {dropped:,} that can never fire")
    if not codes.frequencies:
        warn("the merges' frequencies aren't known, so each is written as 0")
    rows = zip(kept.merges, kept.frequencies or [0] * len(kept), strict=True)
    text = "".join(f"{left} {right} {count}\n" for (left, right), count in rows)
    if not _is_recognised(text, kept):
        warn("a fastBPE file has no header: to read this one, add --codes-format fastbpe")
    return text
