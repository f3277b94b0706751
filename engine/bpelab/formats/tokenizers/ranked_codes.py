"""The `Codes` of a file that lists its tokens by rank, and no merges."""

from collections.abc import Sequence

from bpelab.codes import Codes, Convention, Dialect, relabelled, unchecked_codes
from bpelab.errors import warn
from bpelab.formats.tokenizers.ranked_tokens import recover_merges

# The formats whose merges are ours, and so never the fault of the file.
RANKED_FORMATS = ("tiktoken", "Tekken", "SentencePiece BPE")


def ranked_codes(tokens: Sequence[str], format: str, dialect: Dialect, file: str) -> Codes:
    """Recover the merge that makes each token. The dialect's pipeline keeps the other tokens."""
    merges, unmade = recover_merges(tokens, file)
    if unmade and dialect.pipeline is None:
        warn(f"{file}: no merge makes {unmade:,} of its tokens, which are left out")
    return relabelled(unchecked_codes(merges, ()), Convention.TEXTBOOK, format, dialect)
