"""Checks on the texts and counts that callers hand to `Codes` and `Vocabulary`.

A table can have 300,000 merges, so each check is a few passes that run in C.
"""

from collections.abc import Collection

from bpelab.errors import BpeError


def check_texts(texts: Collection[str], noun: str) -> None:
    """Refuse anything but non-empty strings that UTF-8 can spell."""
    try:
        "".join(texts).encode()
    except TypeError:
        wrong: object = next(text for text in texts if not isinstance(text, str))
        raise TypeError(f"a {noun} must be a string, not {type(wrong).__name__}") from None
    except UnicodeEncodeError as error:
        surrogate = ord(error.object[error.start])
        reason = f"a {noun} holds the lone surrogate U+{surrogate:04X}, which is not valid text"
        raise BpeError(reason) from None
    if not all(texts):
        raise BpeError(f"a {noun} cannot be empty")


def check_counts(counts: Collection[int], noun: str) -> None:
    """Refuse anything but whole numbers of 0 or more. NumPy's integers are whole numbers too."""
    for kind in set(map(type, counts)):
        if not hasattr(kind, "__index__"):
            raise TypeError(f"a {noun} must be a whole number, not {kind.__name__}")
    if (lowest := min(counts, default=0)) < 0:
        raise BpeError(f"a {noun} cannot be negative, as {lowest} is")
