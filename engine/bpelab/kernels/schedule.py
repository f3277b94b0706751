"""The `Schedule`: how a model loses its tokens, step by step."""

from typing import NamedTuple

NEVER = (1 << 31) - 1
NO_ID = -1  # among a token's parts, a character that has no id


class Schedule(NamedTuple):
    """The step from which each token is lost, or NEVER: native 32-bit integers, by id.

    Steps count from 0. A token that is *removed* is neither made nor looked up, so its parts are
    free to join their other neighbours. One that is *split* is made as ever, and in the end is
    replaced by its parts. A token that a word starts with, such as a letter, is never lost.
    """

    removed_at: bytes
    split_at: bytes
