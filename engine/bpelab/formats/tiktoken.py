"""`.tiktoken`: one `base64 rank` a line."""

from binascii import a2b_base64

from bpelab.codes import Codes, Convention, Dialect
from bpelab.errors import warn
from bpelab.formats.ranked_tokens import LONGEST_TOKEN, MAX_TOKENS, recover_merges
from bpelab.formats.rows import fields, is_count, read_blocks, rows_of, unexpected
from bpelab.io.stream import Stream
from bpelab.schemes import byte_level


def parse(stream: Stream) -> Codes:
    """Read the tokens, and recover the merge that makes each."""
    file = stream.name
    tokens = []
    for row in rows_of(read_blocks(stream, max_lines=MAX_TOKENS)):
        try:
            encoded, rank = fields(row.text)
            token = b"" if encoded == "=" else a2b_base64(encoded, strict_mode=True)
            if not is_count(rank) or len(token) > LONGEST_TOKEN:
                raise ValueError(row.text)
        except ValueError as error:
            raise unexpected(row, "a base64 token and its rank", file) from error
        tokens.append((int(rank), byte_level.from_bytes(token)))
    merges, unmade = recover_merges([token for _, token in sorted(tokens)], file)
    if unmade:
        warn(f"{file}: no merge makes {unmade:,} of its tokens, which are left out")
    return Codes(merges, Convention.TEXTBOOK, format="tiktoken", _dialect=Dialect("bytes"))
