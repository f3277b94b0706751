"""`.tiktoken`: one `base64 rank` a line. A token's rank is its id."""

from collections.abc import Iterable

from msgspec.structs import replace

from bpelab import kernels
from bpelab.codes import Codes, Dialect
from bpelab.errors import BpeError
from bpelab.formats.rows import (
    Block,
    fields,
    is_count,
    read_blocks,
    rows_of,
    unexpected,
)
from bpelab.formats.tokenizers.known_ranks import KnownRanks, recognise, recognise_extended
from bpelab.formats.tokenizers.ranked_codes import ranked_codes
from bpelab.formats.tokenizers.ranked_pipeline import ranked_pipeline, spelled_tokens
from bpelab.formats.tokenizers.ranked_tokens import LONGEST_TOKEN, MAX_TOKENS
from bpelab.io.stream import Stream
from bpelab.kernels.id_rules import MAX_ID
from bpelab.schemes.patterns import NAMED_PATTERNS
from bpelab.schemes.patterns.choice import chosen_pattern
from bpelab.schemes.pipeline.added_tokens import AddedToken
from bpelab.schemes.pipeline.definition import Pipeline
from bpelab.schemes.pipeline.normalizers import NFC
from bpelab.support.display import plural

NEEDS_PATTERN = (
    "these ranks are not a well-known tokenizer's, and the file doesn't say how text is split: "
    "name its pattern with --pattern"
)


def _checked_ids(blocks: Iterable[Block], file: str) -> dict[str, int]:
    """Read the file row by row, and refuse the first that is at fault."""
    tokens: dict[int, str] = {}
    line_of: dict[int | str, int] = {}  # each rank's and each token's
    for row in rows_of(blocks):
        try:
            encoded, digits = fields(row.text)
            [token] = spelled_tokens([encoded])
            if not is_count(digits):
                raise ValueError(row.text)
        except ValueError as error:
            raise unexpected(row, "a base64 token and its rank", file) from error
        rank = int(digits)
        if rank > MAX_ID:
            raise BpeError(f"the rank is above {MAX_ID:,}, the highest id", file, row.number)
        if token in line_of:
            raise BpeError(f"this token is on line {line_of[token]} too", file, row.number)
        if rank in line_of:
            raise BpeError(f"the rank {rank} is on line {line_of[rank]} too", file, row.number)
        line_of[token] = line_of[rank] = row.number
        tokens[rank] = token
    return {tokens[rank]: rank for rank in sorted(tokens)}


def _read_ids(stream: Stream) -> dict[str, int]:
    """Return each token's rank, lowest first."""
    blocks = list(read_blocks(stream, max_lines=MAX_TOKENS))
    data = "\n".join(block.text for block in blocks).encode()
    return kernels.active().clean_ranks(data, LONGEST_TOKEN) or _checked_ids(blocks, stream.name)


def _known_pipeline(ids: dict[str, int], known: KnownRanks, pattern: str | None) -> Pipeline:
    added_tokens = tuple(
        AddedToken(number, content, normalized=known.composes)
        for content, number in known.special_tokens().items()
    )
    regex = NAMED_PATTERNS[known.pattern] if pattern is None else chosen_pattern(pattern)
    steps = [f"the pattern {known.pattern}", plural(len(added_tokens), "special token")]
    if regex != NAMED_PATTERNS[known.pattern]:
        steps[0] = f"the given pattern in place of {known.pattern}"
    if known.composes:
        steps.insert(0, "NFC")
    notes = [f"recognised as {known.name}: {', '.join(steps)}"]
    if known.caveat:
        notes.append(known.caveat)
    return replace(
        ranked_pipeline(ids, regex),
        added_tokens=added_tokens,
        normalizers=(NFC(),) if known.composes else (),
        notes=tuple(notes),
    )


def _pipeline(ids: dict[str, int], pattern: str | None) -> Pipeline | None:
    """The whole tokeniser; None if its pattern is neither known nor given."""
    if known := recognise(ids):
        return _known_pipeline(ids, known, pattern)
    if extended := recognise_extended(ids):
        known, more = extended
        name = f"{known.name} with {plural(more, 'more token')}"
        return _known_pipeline(ids, known._replace(name=name), pattern)
    return None if pattern is None else ranked_pipeline(ids, chosen_pattern(pattern))


def parse_pipeline(stream: Stream, pattern: str | None = None) -> Pipeline:
    """Read the ranks as a whole tokeniser. `pattern` is needed unless the file is well known."""
    pipeline = _pipeline(_read_ids(stream), pattern)
    if pipeline is None:
        raise BpeError(NEEDS_PATTERN, stream.name)
    return pipeline


def parse(stream: Stream, pattern: str | None = None) -> Codes:
    """Read the tokens, and recover the merge that makes each."""
    ids = _read_ids(stream)
    pipeline = _pipeline(ids, pattern)
    dialect = Dialect("bytes", pipeline=pipeline, refusal="" if pipeline else NEEDS_PATTERN)
    return ranked_codes(list(ids), "tiktoken", dialect, stream.name)
