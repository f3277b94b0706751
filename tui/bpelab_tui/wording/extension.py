"""What an extension adds and saves, in words."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from bpelab.support.display import plural

if TYPE_CHECKING:
    from bpelab.analysis.savings import Savings
    from bpelab.schemes.pipeline.definition import Pipeline
    from bpelab.training.extension import ExtensionStart


def letters(count: int, base: "Pipeline") -> str:
    """A number of the letters that a tokeniser lacked."""
    return plural(count, "missing byte" if base.is_byte_level else "missing character")


def added(start: "ExtensionStart", extended: "Pipeline") -> str:
    """The new tokens, and their ids."""
    first, size = start.base.vocab_size, extended.vocab_size
    what = plural(size - first - len(start.letters), "merge")
    if start.letters:
        what = f"{letters(len(start.letters), start.base)} and {what}"
    if size == first:
        return f"added nothing: the vocabulary's size stays {size:,}"
    ids = f"id {first:,}" if size == first + 1 else f"ids {first:,} to {size - 1:,}"
    return f"added {what} as {ids}: the vocabulary's size is now {size:,}"


def savings_table(texts: Sequence[tuple[str, "Savings"]]) -> list[tuple[str, ...]]:
    """A heading, and a row for each named text."""
    rows: list[tuple[str, ...]] = [("text", "tokens before", "after", "saved", "words changed")]
    for name, found in texts:
        tokens = f"{found.tokens_before:,}", f"{found.tokens_after:,}"
        changed = f"{found.changed_words:,} of {found.words:,}"
        rows.append((name, *tokens, f"{found.share_saved:.2%}", changed))
    return rows


def savings_remarks(texts: Sequence[tuple[str, "Savings"]]) -> Iterator[str]:
    """What the table's figures hide: text that had no tokens of its own."""
    for name, found in texts:
        if found.unknown_before:
            unknown = plural(found.unknown_before, "unknown token")
            yield f"{name}: {unknown} before, {found.unknown_after:,} after"
        if found.longer_words:
            yield (
                f"{name}: {found.longer_words:,} of its words grew, as characters that were "
                "unknown or dropped now have tokens"
            )
